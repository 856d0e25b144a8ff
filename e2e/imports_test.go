package e2e

import (
	"go/build"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsRunOneWay(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	require.NoError(t, err)
	row := map[string]int{}
	for i, match := range regexp.MustCompile("(?m)^\\| ((?:`\\w+` )+)\\|").FindAllStringSubmatch(string(page), -1) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[1], "`", "")) {
			row[name] = i
		}
	}
	entries, err := os.ReadDir("../internal")
	require.NoError(t, err)
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, "test") {
			continue
		}
		require.Contains(t, row, name, "the package is not in docs/architecture.md")
		p, err := build.ImportDir("../internal/"+name, 0)
		require.NoError(t, err)
		for _, path := range p.Imports {
			if imported, listed := row[strings.TrimPrefix(path, "leopold/internal/")]; listed {
				assert.Greater(t, imported, row[name], "%s imports %s", name, path)
			}
		}
	}
}
