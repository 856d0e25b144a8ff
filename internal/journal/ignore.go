package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// ignored keeps runtime files and tokens out of git status. The second pattern is for the temporary files of atomic writes.
const ignored = `/.gitignore
/.[A-Za-z]*[0-9]
/ALLOW_*
/STOP
/events.jsonl
/inbox/
/ledger.jsonl
/runs/
/state.json*
/unlanded/
`

// IgnoreRuntimeFiles adds to .leopold/.gitignore the lines that it lacks, and keeps any of the person's.
func IgnoreRuntimeFiles(p project.Project) error {
	path := filepath.Join(p.Dir(), ".gitignore")
	present, _ := os.ReadFile(path) // If it cannot be read, writing it says why.
	if strings.HasSuffix(string(present), ignored) {
		return nil
	}

	lines := strings.Fields(string(present))
	missing := slices.DeleteFunc(strings.Fields(ignored), func(line string) bool { return slices.Contains(lines, line) })
	if len(missing) == 0 {
		return nil
	}

	if len(present) > 0 && !strings.HasSuffix(string(present), "\n") {
		present = append(present, '\n')
	}
	return disk.Replace(path, append(present, strings.Join(missing, "\n")+"\n"...), 0o644)
}
