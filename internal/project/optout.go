package project

import (
	"fmt"
	"path/filepath"

	"leopold/internal/disk"
)

// OptOut asks formatters and linters to pass over one of Leopold's directories, with the files that they look for in
// each directory that they walk. That serves the person's own commands and hooks; a run's checks do not rely on it.
// A file that is there already stays as it is.
func OptOut(dir string) error {
	for name, content := range map[string]string{
		// Biome, Ruff, typos and other tools that walk as ripgrep does. Git does not read it.
		".ignore": "*\n",
		// Prettier then takes only files that ask for it. JSON cannot ask, and would always be taken.
		".prettierrc": `{
  "requirePragma": true,
  "overrides": [
    { "files": ["*.json", ".prettierrc"], "options": { "parser": "markdown" } }
  ]
}
`,
		".markdownlint.json": `{ "default": false }` + "\n",
	} {
		if err := disk.WriteIfMissing(filepath.Join(dir, name), []byte(content)); err != nil {
			return fmt.Errorf("keep formatters out of %s: %w", dir, err)
		}
	}
	return nil
}
