package furnish

import (
	_ "embed"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// WritePythonHook puts in dir what PythonEnv needs there.
//
// An environment outside the project, as conda's and Poetry's are, is not copied. If the project is installed in it
// as editable, Python would import the original's code in the copy. The hook turns those imports round.
// If the project is installed there from a copy, the hook points that install at the original.
func WritePythonHook(dir string) error {
	return disk.ReplaceUnsynced(filepath.Join(dir, "sitecustomize.py"), siteCustomize, 0o644)
}

// PythonEnv returns the variables that, after env, make every Python load the hook in dir and follow the redirect.
func (r Redirect) PythonEnv(env []string, dir string) []string {
	path := dir
	// A run in a worktree has a redirect already, and its lanes redirect both.
	var earlier string
	for _, entry := range env {
		switch name, value, _ := strings.Cut(entry, "="); {
		case name == "PYTHONPATH" && value != "":
			path = value + string(filepath.ListSeparator) + dir
		case name == originalsVariable && value != "":
			earlier = value + "\n"
		}
	}
	return []string{"PYTHONPATH=" + path, originalsVariable + "=" + earlier + r.from, copyVariable + "=" + r.to}
}

// The hook reads these. The first has one directory a line.
const (
	originalsVariable = "LEOPOLD_PYTHON_FROM"
	copyVariable      = "LEOPOLD_PYTHON_TO"
)
