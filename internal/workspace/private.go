package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"leopold/internal/disk"
)

// privateList is the file, in the project's private directory, that names the person's private files.
// It is a row of NUL-terminated records: the time at which it was begun, and then a kind and a path in each.
const privateList = "private-files"

// The kinds of path in that list.
const (
	privateFile      = "f"
	privateDirectory = "d"
	// privateOutput is build output. What is written there later is not the person's, so it is not private.
	privateOutput = "o"
)

// privateFiles are those that were there and ignored when the run began. No checkpoint holds one, in the checkout
// or in a lane, whatever becomes of the ignore rules, until the person commits it.
type privateFiles struct {
	since time.Time
	kinds map[string]string
}

// A privateCache spares reading the list for every checkpoint. Another process may replace the list.
type privateCache struct {
	mu    sync.Mutex
	stamp stamp
	files privateFiles
}

// MarkPrivate makes what is ignored in the checkout now the person's private files, in place of any earlier ones.
// Only those that an earlier Survey named as exposed stay private too. It returns them all.
func (r *Repo) MarkPrivate(ctx context.Context, exposed []string) (Survey, error) {
	earlier, err := r.readPrivate()
	if err != nil {
		return Survey{}, err
	}
	staying := privateFiles{since: earlier.since, kinds: map[string]string{}}
	for _, match := range exposed {
		path := strings.TrimSuffix(match, "/")
		staying.kinds[path] = earlier.kinds[path]
	}

	seen, err := r.checkout.statusWith(ctx, r.git, staying)
	if err != nil {
		return Survey{}, fmt.Errorf("list the ignored files of %s: %w", r.checkout.top, err)
	}
	survey, err := r.checkout.survey(ctx, seen.matches)
	if err != nil {
		return Survey{}, err
	}

	private := privateFiles{since: time.Now(), kinds: map[string]string{}}
	private.add(privateFile, slices.Collect(maps.Keys(survey.Files)))
	private.add(privateDirectory, survey.Unlisted)
	private.add(privateOutput, survey.BuildOutput)
	return survey, errors.Join(r.writePrivate(private), disk.Remove(r.project.Private(unsavedList)))
}

// AddPrivate adds ignored files that the person has made since MarkPrivate.
func (r *Repo) AddPrivate(files []string) error {
	if len(files) == 0 {
		return nil
	}
	private, err := r.readPrivate()
	if err != nil {
		return err
	}

	more := privateFiles{since: private.since, kinds: map[string]string{}}
	maps.Copy(more.kinds, private.kinds)
	more.add(privateFile, files)
	return r.writePrivate(more)
}

func (p privateFiles) add(kind string, paths []string) {
	for _, path := range paths {
		p.kinds[path] = kind
	}
}

func (r *Repo) writePrivate(private privateFiles) error {
	list := fmt.Appendf(nil, "%d\x00", private.since.UnixNano())
	for path, kind := range private.kinds {
		list = append(list, kind+path+"\x00"...)
	}
	return disk.Replace(r.project.Private(privateList), list, 0o600)
}

// readPrivate returns a value that the caller must not change.
func (r *Repo) readPrivate() (privateFiles, error) {
	cache := &r.private
	cache.mu.Lock()
	defer cache.mu.Unlock()

	path := r.project.Private(privateList)
	current := stampAt(path)
	if current == cache.stamp {
		return cache.files, nil
	}
	list, err := disk.Read(path)
	if err != nil {
		return privateFiles{}, fmt.Errorf("read which files to keep out of checkpoints: %w", err)
	}

	head, rest, _ := strings.Cut(string(list), "\x00")
	nanoseconds, _ := strconv.ParseInt(head, 10, 64) // Without a list there is nothing for the time to apply to.
	files := privateFiles{since: time.Unix(0, nanoseconds), kinds: map[string]string{}}
	for record := range strings.SplitSeq(rest, "\x00") {
		if record != "" {
			files.kinds[record[1:]] = record[:1]
		}
	}

	cache.stamp = current
	cache.files = files
	return files, nil
}

// privateMatch reports whether a file is private. If so it returns the file or the directory that was ignored,
// as git would name it if it still were.
func (w *Workspace) privateMatch(private privateFiles, file string) (match string, ok bool) {
	// A lane's copies have the times of their originals.
	isOld := func() bool {
		info, err := os.Lstat(w.abs(file))
		return err != nil || info.ModTime().Before(private.since)
	}

	if kind := private.kinds[file]; kind != "" {
		return file, kind != privateOutput || isOld()
	}
	for dir := range parents(file) {
		if kind := private.kinds[dir]; kind == privateDirectory || kind == privateOutput {
			return dir + "/", kind != privateOutput || isOld()
		}
	}
	return "", false
}

// stagedPrivate returns the private files that an index has although they are not committed,
// as happens when a worker runs `git add -A` after the ignore rules have changed.
func (w *Workspace) stagedPrivate(ctx context.Context, o outlines) (map[string]bool, error) {
	private, err := w.repo.readPrivate()
	if err != nil {
		return nil, err
	}

	staged := map[string]bool{}
	for _, files := range [][]string{o.own.files, o.private.files} {
		for _, file := range files {
			if _, ok := w.privateMatch(private, file); ok {
				staged[file] = true
			}
		}
	}
	if len(staged) == 0 {
		return nil, nil
	}

	head, err := headCommit(ctx, w.git)
	if err != nil {
		return nil, err
	}
	committed, err := w.repo.versions(ctx, Tree(head), slices.Collect(maps.Keys(staged)))
	maps.DeleteFunc(staged, func(file string, _ bool) bool { return committed[file].exists() && o.own.has(file) })
	return staged, err
}
