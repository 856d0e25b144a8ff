package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
	"leopold/internal/text"
)

func FuzzAShellReadsAShellWordBack(f *testing.F) {
	for _, word := range []string{"", "plain", "it's", `\'; echo out #`, "$(echo a) `echo b` $HOME !! * ~"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		word = strings.ReplaceAll(word, "\x00", "")
		out, err := proc.Output(t.Context(), proc.Command{Name: "sh", Args: []string{"-c", "printf %s. " + text.ShellWord(word)}})
		require.NoError(t, err)
		assert.Equal(t, word+".", string(out))
	})
}
