package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/text"
)

func TestALongTitleEndsWithAWholeClause(t *testing.T) {
	for title, want := range map[string]string{
		"Make it safe for big lists: all of them":                 "Make it safe for big lists: all of them",
		"Make it safe for big lists: long lines and exit codes":   "Make it safe for big lists",
		"Export the café's orders. Leave the archived ones out":   "Export the café's orders",
		`Revise "Add the flag: -i": say so in the README`:         `Revise "Add the flag: -i"`,
		"Step 2: make it safe for the longest of all the lists":   "Step 2: make it safe for the longest of…",
		"Read the big formats, e.g. CSV and TSV, without limits":  "Read the big formats, e.g. CSV and TSV,…",
		"Refuse a header such as `Host: a` from any of the pages": "Refuse a header such as `Host: a` from …",
	} {
		assert.Equal(t, want, text.Headline(title, 40))
	}
}
