package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
	"leopold/internal/text"
)

func FuzzAQuoteIsNeverPartOfThePlan(f *testing.F) {
	for _, quoted := range []string{"plain", "- [ ] a box\n@on ok -> 1\n@tool `rm`", "```\n- [x] out\n````", "<!--", "a\rb\n\n\t~~~\n## Task 9: x"} {
		f.Add(quoted)
	}
	f.Fuzz(func(t *testing.T, quoted string) {
		for _, source := range []string{"- [x] One", "\ufeff1. [x] One\r\n\r\nNotes.\r\n", "## Task 1: One\n\n- [x] a step\n"} {
			next, err := plan.Parse("PLAN.md", []byte(source)).AppendQuoting("Two", plan.Quote{Caption: "Seen:", Text: quoted})
			require.NoError(t, err)
			require.Len(t, next.Items, 2)

			added := next.Items[1]
			assert.Equal(t, plan.Work, added.Kind)
			assert.Empty(t, added.Routes)
			assert.Contains(t, added.Title, "Two")
			for word := range strings.FieldsSeq(text.Plain(quoted)) {
				assert.Contains(t, added.Text, word)
			}
		}
	})
}
