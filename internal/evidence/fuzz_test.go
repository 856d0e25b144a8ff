package evidence

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"leopold/internal/workspace"
)

func FuzzProjectFiles(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/project.txtar")
	require.NoError(f, err)
	for _, file := range archive.Files {
		f.Add(file.Name, string(file.Data))
	}

	f.Fuzz(func(t *testing.T, name, content string) {
		for _, line := range testLinesOf(name, workspace.Content{ID: "1", Text: content}) {
			require.True(t, hasWords(line.text))
		}
		lost, gained := compareLines(settingsOf(name, content), settingsOf(name, content+"\n"))
		require.Empty(t, append(lost, gained...), "a last line feed changes no setting")

		called := newCalls()
		called.follow("make check; pnpm test; sh " + name)
		called.add(name, workspace.Content{ID: "1", Text: content})
		called.settle()
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add("export A_KEY='x$y\\n1234'\nURL=a://b:c1234567@d\nB: \"two\nlines\" # note\nC=\"")

	f.Fuzz(func(t *testing.T, content string) {
		for name, value := range parseEnv([]byte(content)) {
			for _, found := range secretsIn(name, value) {
				require.GreaterOrEqual(t, len(found.value), shortestSecret)
				require.False(t, strings.ContainsAny(found.before+found.value, "\n\x00"), "git takes one pattern a line")
			}
		}
	})
}
