package e2e

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsRunOneWay(t *testing.T) {
	row := packageRows(t)
	for _, name := range productPackages(t) {
		require.Contains(t, row, name, "the package is not in docs/architecture.md")

		p, err := build.ImportDir(filepath.Join("../internal", name), 0)
		require.NoError(t, err)
		for _, path := range p.Imports {
			if imported, listed := row[strings.TrimPrefix(path, "leopold/internal/")]; listed {
				assert.Greater(t, imported, row[name], "%s imports %s", name, path)
			}
		}
	}
}

// packageRows returns the row that each package has in the table of docs/architecture.md.
func packageRows(t *testing.T) map[string]int {
	page, err := os.ReadFile("../docs/architecture.md")
	require.NoError(t, err)

	rows := map[string]int{}
	for i, match := range regexp.MustCompile("(?m)^\\| ((?:`[\\w/]+` )+)\\|").FindAllStringSubmatch(string(page), -1) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[1], "`", "")) {
			rows[name] = i
		}
	}
	return rows
}

// productPackages returns the packages under internal, less those that only tests import.
func productPackages(t *testing.T) []string {
	var names []string
	err := fs.WalkDir(os.DirFS("../internal"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || strings.HasSuffix(path, "test") {
			return fs.SkipDir
		}
		if sources, _ := filepath.Glob(filepath.Join("../internal", path, "*.go")); len(sources) > 0 {
			names = append(names, path)
		}
		return nil
	})
	require.NoError(t, err)
	return names
}
