package workspace

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"leopold/internal/agent"
	"leopold/internal/disk"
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
	walk := &inventoryWalk{top: w.top, closed: setOf(slices.Concat(survey.BuildOutput, survey.Unlisted))}
	walk.found = inventory{}
	walk.workers.SetLimit(runtime.GOMAXPROCS(0))

	entries, _ := disk.List(w.top)
	walk.addEntries("", entries)
	_ = walk.workers.Wait() // None of them fails.

	for file := range survey.Files {
		if _, found := walk.found[file]; found {
			continue
		}
		if info := w.lstat(file); storable(info) { // It is a typed file in build output.
			walk.found[file] = stateOf(info)
		}
	}

	maps.DeleteFunc(walk.found, func(name string, state fileState) bool { return state.Empty && w.isPlaceholder(name) })
	return walk.found
}

// isPlaceholder reports whether an empty directory is one that the sandbox makes, in the place of an agent's settings.
func (w *Workspace) isPlaceholder(dir string) bool {
	return slices.ContainsFunc(w.repo.agents, func(profile agent.Profile) bool {
		return slices.Contains(profile.Settings.ProjectDirs(), filepath.Base(dir))
	})
}

// An inventoryWalk reads several directories at once, since a large project has a hundred thousand files.
type inventoryWalk struct {
	top string
	// closed are the paths that it does not look into.
	closed  map[string]bool
	workers errgroup.Group

	mu    sync.Mutex
	found inventory
}

func (walk *inventoryWalk) add(name string, state fileState) {
	walk.mu.Lock()
	defer walk.mu.Unlock()
	walk.found[name] = state
}

// addEntries adds what is in a directory, whose path is "" or ends in a slash.
func (walk *inventoryWalk) addEntries(dir string, entries []fs.FileInfo) {
	for _, info := range entries {
		name := dir + info.Name()
		switch {
		case info.Name() == ".git" || info.Name() == project.DirName:
		case info.IsDir():
			work := func() error {
				walk.addDirectory(name, info)
				return nil
			}
			if !walk.workers.TryGo(work) {
				walk.addDirectory(name, info)
			}
		case storable(info) && !walk.closed[name]:
			walk.add(name, stateOf(info))
		}
	}
}

func (walk *inventoryWalk) addDirectory(name string, info fs.FileInfo) {
	dir := filepath.Join(walk.top, name)
	if walk.closed[name] && !isEmpty(dir) {
		return
	}
	entries, err := disk.List(dir)
	empty := err == nil && len(entries) == 0

	walk.add(name, fileState{Mode: modeOf(info), Empty: empty})
	if !slices.ContainsFunc(entries, func(entry fs.FileInfo) bool { return entry.Name() == ".git" }) {
		walk.addEntries(name+"/", entries)
	}
}

// isEmpty reads no more of a directory than it must.
func isEmpty(dir string) bool {
	file, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer file.Close()

	_, err = file.Readdirnames(1)
	return errors.Is(err, io.EOF)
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
