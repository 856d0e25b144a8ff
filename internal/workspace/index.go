package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/git"
)

// The modes of git's tree entries.
const (
	modeNone    = "000000"
	modeGitlink = "160000"
)

// A version is what a tree or an index holds for one path. The zero value means that it holds nothing.
type version struct{ mode, object string }

func (v version) exists() bool { return v != version{} }

// An index is a private git index in a scratch directory that only one operation uses.
// So no two operations wait for each other, and a lock left by kill -9 is in nobody's way.
type index struct {
	git     git.Runner
	repo    *Repo
	scratch string
}

// newIndex returns an empty index for w's files. The caller discards it.
func (w *Workspace) newIndex() (*index, error) {
	scratch, err := w.repo.newScratch()
	if err != nil {
		return nil, fmt.Errorf("make a scratch index: %w", err)
	}

	ix := &index{repo: w.repo, scratch: scratch}
	ix.git = w.git.WithEnv("GIT_INDEX_FILE="+ix.path(), "GIT_OPTIONAL_LOCKS=1")
	return ix, nil
}

func (r *Repo) newScratch() (string, error) {
	home := r.project.Private("scratch")
	r.sweptScratch.Do(func() { sweepScratch(home) })
	if os.MkdirAll(home, 0o755) == nil {
		if dir, err := os.MkdirTemp(home, ""); err == nil {
			return dir, nil
		}
	}

	// A sandboxed worker may not write to the git directory.
	return os.MkdirTemp("", "leopold-")
}

// sweepScratch removes what killed processes left behind, as far as it can.
func sweepScratch(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(home, entry.Name()))
		}
	}
}

func (ix *index) path() string { return filepath.Join(ix.scratch, "index") }

func (ix *index) discard() { _ = os.RemoveAll(ix.scratch) } // sweepScratch gets what is left.

// load makes ix a copy of the index at source, and returns that file's stamp: "" if there is none.
func (ix *index) load(source string) (stamp, error) {
	from, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("copy the index: %w", err)
	}
	defer from.Close()

	info, err := from.Stat()
	if err != nil {
		return "", fmt.Errorf("copy the index: %w", err)
	}
	if err := writeWithTime(ix.path(), from, info.ModTime()); err != nil {
		return "", fmt.Errorf("copy the index: %w", err)
	}
	return stampOf(info), nil
}

// writeWithTime writes a copy of an index that keeps the original's time. Git distrusts the cached state of files
// that are no older than the index, so with a later time it would miss an edit made just after the last checkpoint.
func writeWithTime(path string, content io.Reader, modified time.Time) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), os.Chtimes(path, time.Time{}, modified))
}

// save moves ix to target, and returns the stamp that it has there.
func (ix *index) save(target string) (stamp, error) {
	saved := stampAt(ix.path())
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return "", fmt.Errorf("save the index: %w", err)
	}
	if err := os.Rename(ix.path(), target); err != nil {
		return "", fmt.Errorf("save the index: %w", err)
	}
	return saved, nil
}

// put sets entries without looking at any file. A zero version removes its path.
func (ix *index) put(ctx context.Context, entries map[string]version) error {
	return ix.repo.putEntries(ctx, ix.git, entries)
}

// putEntries is put for the index that g uses.
func (r *Repo) putEntries(ctx context.Context, g git.Runner, entries map[string]version) error {
	if len(entries) == 0 {
		return nil
	}

	var removals, additions []string
	for _, file := range slices.Sorted(maps.Keys(entries)) { // Git inserts fastest in the order of paths.
		if v := entries[file]; v.exists() {
			additions = append(additions, fmt.Sprintf("%s %s\t%s", v.mode, v.object, file))
		} else {
			removals = append(removals, fmt.Sprintf("0 %s\t%s", r.noObject(), file))
		}
	}
	return g.WithRecords(append(removals, additions...)).Run(ctx, "update-index", "-z", "--index-info")
}

// add sets the entries for files from what is on disk.
func (ix *index) add(ctx context.Context, files []string, options ...string) error {
	if len(files) == 0 {
		return nil
	}
	args := append([]string{"update-index", "--add", "--remove", "--replace"}, options...)
	return ix.git.WithRecords(files).Run(ctx, append(args, "-z", "--stdin")...)
}

func (ix *index) writeTree(ctx context.Context) (Tree, error) {
	tree, err := ix.git.Text(ctx, "write-tree")
	return Tree(tree), err
}

// An entry is one line of an index.
type entry struct {
	version
	path string
	// sparse entries are absent from the disk on purpose; for assumed ones git does not look at the disk.
	sparse, assumed bool
}

// eachEntry visits the entries of the index that g uses.
func eachEntry(ctx context.Context, g git.Runner, visit func(entry)) error {
	return g.EachRecord(ctx, func(record string) {
		// A record is "TAG MODE OBJECT STAGE", a tab and the path. The tag of an assumed entry is in lower case.
		head, file, _ := strings.Cut(record, "\t")
		tag := head[0]
		mode, rest, _ := strings.Cut(head[2:], " ")
		object, _, _ := strings.Cut(rest, " ")
		visit(entry{version: version{mode, object}, path: file, sparse: tag == 'S' || tag == 's', assumed: tag >= 'a'})
	}, "ls-files", "-z", "--stage", "-v")
}

// tracked returns the entries that the workspace's own index has for files.
func (w *Workspace) tracked(ctx context.Context, files []string) (map[string]entry, error) {
	entries := map[string]entry{}
	if len(files) == 0 {
		return entries, nil
	}

	wanted := setOf(files)
	err := eachEntry(ctx, w.git, func(e entry) {
		if wanted[e.path] {
			entries[e.path] = e
		}
	})
	return entries, err
}
