package furnish

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"leopold/internal/disk"
)

// A Mirror makes parts of one directory equal to those of another. Its paths start at those directories.
type Mirror struct {
	From, To string
	Redirect Redirect
}

// Mirrored is what a mirror did.
type Mirrored struct {
	// Newest is the latest time that a file which it wrote has.
	Newest time.Time
	// Unreadable are the paths that it was not allowed to read, and Worktrees those that it passed over
	// because git in a copy of one would act on the original.
	Unreadable, Worktrees []string
}

// Update copies what is missing or differs under paths, none of which lies in another, and removes what is extra.
// Files count as equal if their size, time and mode are, so a second update costs only a look at each.
func (m Mirror) Update(ctx context.Context, paths []string) (Mirrored, error) {
	u := &update{Mirror: m}
	u.workers, ctx = errgroup.WithContext(ctx)
	u.workers.SetLimit(min(2*runtime.GOMAXPROCS(0), 8))

	for _, name := range paths {
		u.workers.Go(func() error {
			if crossesLink(m.To, name) {
				return nil // It would be written to wherever the link leads.
			}
			return u.entry(ctx, name, lstat(m.From, name), lstat(m.To, name))
		})
	}
	err := u.workers.Wait()

	slices.Sort(u.done.Unreadable)
	slices.Sort(u.done.Worktrees)
	return u.done, err
}

// lstat returns nil for a file that is not there.
func lstat(top, name string) fs.FileInfo {
	info, _ := os.Lstat(filepath.Join(top, name))
	return info
}

// crossesLink reports whether something other than a directory is on the way to name.
func crossesLink(top, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info := lstat(top, dir); info != nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// An update is one call of Update.
type update struct {
	Mirror
	workers     *errgroup.Group
	cannotClone atomic.Bool

	mu   sync.Mutex
	done Mirrored
}

func (u *update) note(list *[]string, name string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	*list = append(*list, name)
}

func (u *update) noteTime(modified time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if modified.After(u.done.Newest) {
		u.done.Newest = modified
	}
}

// entry makes name, which is now as has describes it, as want does. Either may be nil.
func (u *update) entry(ctx context.Context, name string, want, has fs.FileInfo) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if u.isCurrent(name, want, has) {
		return nil
	}

	err := u.replace(ctx, name, want, has)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // The person's tools go on working, and have just removed it.
	case errors.Is(err, fs.ErrPermission) && has == nil:
		u.note(&u.done.Unreadable, name)
		return nil
	default:
		return err
	}
}

func (u *update) isCurrent(name string, want, has fs.FileInfo) bool {
	switch {
	case want == nil || has == nil || want.IsDir() || want.Mode().Type() != has.Mode().Type():
		return false
	case want.Mode().IsRegular():
		return want.Size() == has.Size() && want.Mode().Perm() == has.Mode().Perm() &&
			want.ModTime().Equal(has.ModTime())
	default:
		wanted, _ := os.Readlink(filepath.Join(u.From, name))
		present, err := os.Readlink(filepath.Join(u.To, name))
		return err == nil && present == u.Redirect.Link(name, wanted)
	}
}

func (u *update) replace(ctx context.Context, name string, want, has fs.FileInfo) error {
	source := filepath.Join(u.From, name)
	target := filepath.Join(u.To, name)

	// A file is never written over, since it may be a hard link into a package manager's store.
	if has != nil && (want == nil || !want.IsDir() || !has.IsDir()) {
		if err := RemoveAll(target); err != nil {
			return err
		}
		has = nil
	}

	switch {
	case want == nil:
		return nil
	case want.IsDir():
		return u.directory(ctx, name, want, has)
	case want.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.Symlink(u.Redirect.Link(name, link), target))
	case want.Mode().IsRegular():
		u.noteTime(want.ModTime())
		return u.file(name, want)
	default:
		return nil // A socket or a pipe belongs to a running process.
	}
}

func (u *update) directory(ctx context.Context, name string, want, has fs.FileInfo) error {
	wanted, err := list(filepath.Join(u.From, name))
	if err != nil {
		return err
	}
	if pointer := wanted[".git"]; pointer != nil && isWorktreePointer(filepath.Join(u.From, name, ".git"), pointer) {
		u.note(&u.done.Worktrees, name)
		return nil
	}
	if path.Base(name) == "site-packages" {
		delete(wanted, "__pycache__") // It has the paths of editable installs compiled in.
	}

	present, err := u.makeDirectory(name, want, has)
	if err != nil {
		return err
	}
	for child := range present {
		if wanted[child] == nil {
			wanted[child] = nil
		}
	}

	for child, info := range wanted {
		work := func() error { return u.entry(ctx, name+"/"+child, info, present[child]) }
		if info != nil && info.IsDir() && u.workers.TryGo(work) {
			continue
		}
		if err := work(); err != nil {
			return err
		}
	}
	return nil
}

// isWorktreePointer tells a linked worktree's .git from a submodule's, whose relative path holds in a copy.
func isWorktreePointer(file string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	pointer, _ := os.ReadFile(file)
	return bytes.Contains(pointer, []byte("/worktrees/"))
}

// makeDirectory returns what the directory holds. It stays writable, so that it can be filled and removed.
func (u *update) makeDirectory(name string, want, has fs.FileInfo) (map[string]fs.FileInfo, error) {
	dir := filepath.Join(u.To, name)
	mode := want.Mode().Perm() | 0o700
	if has == nil {
		return nil, errors.Join(os.MkdirAll(dir, 0o777), os.Chmod(dir, mode))
	}

	if has.Mode().Perm() != mode {
		if err := os.Chmod(dir, mode); err != nil {
			return nil, err
		}
	}
	return list(dir)
}

func list(dir string) (map[string]fs.FileInfo, error) {
	entries, err := disk.List(dir)
	infos := make(map[string]fs.FileInfo, len(entries))
	for _, info := range entries {
		infos[info.Name()] = info
	}
	return infos, err
}

// file clones a file, or copies it, or writes it with its paths redirected. It reads none twice.
func (u *update) file(name string, info fs.FileInfo) error {
	source := filepath.Join(u.From, name)
	target := filepath.Join(u.To, name)

	var content []byte
	if u.Redirect.from != "" && mayNamePaths(name) {
		var err error
		if content, err = readText(source); err != nil {
			return err
		}
	}
	if redirected := u.Redirect.Text(content); !bytes.Equal(redirected, content) {
		return disk.WriteLike(target, redirected, info)
	}

	if !u.cannotClone.Load() {
		if err := disk.Clone(source, target); !errors.Is(err, disk.ErrCannotClone) {
			return err
		}
		u.cannotClone.Store(true)
	}
	if content != nil {
		return disk.WriteLike(target, content, info)
	}
	return disk.Copy(source, target)
}

// mayNamePaths is false for the files of a downloaded package. They are most of all ignored files, and cannot know
// where they are. What an installer writes lies beside the packages, or under a name with a dot such as .bin.
func mayNamePaths(name string) bool {
	if at := strings.LastIndex(name, "node_modules/"); at >= 0 {
		return strings.HasPrefix(name[at:], "node_modules/.")
	}
	if _, inside, found := strings.Cut(name, "site-packages/"); found {
		return !strings.Contains(inside, "/") || path.Base(inside) == "direct_url.json"
	}
	return true
}

// RemoveAll also removes what lies in read-only directories, as Go's module cache makes them.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}

	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(file, 0o700) // The second removal reports what is still in the way.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
