package workspace

import (
	"io/fs"
	"os"
	"slices"
	"syscall"

	"leopold/internal/project"
)

// An inventory has the state of a workspace's files and directories, tracked or not.
// It leaves out other repositories, and build output but for its empty directories.
type inventory map[string]fileState

// A fileState changes whenever its file does. That of a directory has only Mode and Empty.
type fileState struct {
	Mode       fs.FileMode
	Size, Time int64
	Inode      uint64
	Empty      bool
}

// inventory lists what can be read. The survey is of the same workspace.
func (w *Workspace) inventory(survey Survey) inventory {
	found := inventory{}
	found.addDirectory(w, "", setOf(slices.Concat(survey.BuildOutput, survey.Unlisted)))
	return found
}

// addDirectory lists what is in a directory, which is "" or ends in a slash, and reports whether that is nothing.
func (found inventory) addDirectory(w *Workspace, dir string, closed map[string]bool) (empty bool) {
	entries, err := os.ReadDir(w.abs(dir))
	if dir != "" && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		return false
	}

	for _, entry := range entries {
		name := dir + entry.Name()
		info, err := entry.Info()
		switch {
		case err != nil || entry.Name() == ".git" || entry.Name() == project.DirName:
		case closed[name]:
			if info.IsDir() && isEmptyDir(w.abs(name)) {
				found[name] = fileState{Mode: modeOf(info), Empty: true}
			}
		case info.IsDir():
			found[name] = fileState{Mode: modeOf(info), Empty: found.addDirectory(w, name+"/", closed)}
		case storable(info):
			found[name] = stateOf(info)
		}
	}
	return err == nil && len(entries) == 0
}

func stateOf(info fs.FileInfo) fileState {
	state := fileState{Mode: modeOf(info), Size: info.Size(), Time: info.ModTime().UnixNano()}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		state.Inode = stat.Ino
	}
	return state
}

// modeOf returns a file's type and permissions. A symlink has none that count.
func modeOf(info fs.FileInfo) fs.FileMode {
	if info.Mode()&fs.ModeSymlink != 0 {
		return fs.ModeSymlink
	}
	return info.Mode().Type() | info.Mode().Perm()
}

func isEmptyDir(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}
