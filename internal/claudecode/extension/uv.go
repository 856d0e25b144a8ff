package extension

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
)

// python spans the versions that both packages run on, up to the one that Serena's makers recommend.
// Given a range, uv takes a Python that is on the machine before it fetches one.
const python = ">=3.11,<3.14"

// A uvTool is a Python package in an environment of its own, made by `uv tool`.
type uvTool struct{ name, dir string }

func (h host) uvTool(name string) uvTool {
	data := h.path("XDG_DATA_HOME", ".local", "share")
	tools := cmp.Or(os.Getenv("UV_TOOL_DIR"), filepath.Join(data, "uv", "tools"))
	return uvTool{name: name, dir: absolute(filepath.Join(tools, name))}
}

// program returns a full path, because uv's links are often in a directory that is not on PATH.
func (t uvTool) program(name string) string { return filepath.Join(t.dir, "bin", name) }

// version reads the version from the name of the package's .dist-info directory, which starts no process.
func (t uvTool) version() string {
	prefix := strings.ReplaceAll(t.name, "-", "_") + "-"
	pythons, _ := os.ReadDir(filepath.Join(t.dir, "lib")) // What cannot be read has no version.
	for _, lib := range pythons {
		packages, _ := os.ReadDir(filepath.Join(t.dir, "lib", lib.Name(), "site-packages"))
		for _, entry := range packages {
			if name, ok := strings.CutSuffix(entry.Name(), ".dist-info"); ok && strings.HasPrefix(name, prefix) {
				return name[len(prefix):]
			}
		}
	}
	return ""
}

// part is the package, which is there if its main program is.
func (t uvTool) part(main string) part {
	return part{
		name:    "the " + t.name + " package",
		present: func() bool { return disk.Exists(t.program(main)) },
		add:     []Step{uv.step("Install "+t.name+" from PyPI", "tool", "install", "--python", python, t.name)},
		drop:    []Step{uv.step("Uninstall "+t.name, "tool", "uninstall", t.name)},
	}
}

func (t uvTool) upgrade() Step { return uv.step("Upgrade "+t.name, "tool", "upgrade", t.name) }
