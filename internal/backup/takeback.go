package backup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"leopold/internal/disk"
)

// A Reversal says which changes to take back.
type Reversal struct {
	// Earlier are the owners before the store's own whose changes go too, in the order in which they ran.
	Earlier []Owner
	// Wanted chooses the files, and Forced those to bring back even if someone has changed them since.
	// Without them it is all files, and none.
	Wanted, Forced func(path string) bool
	// Displaced is the directory that gets a copy of what is overwritten. If it is empty, the store chooses one.
	Displaced string
}

// Reversed is what TakeBack did. Each list is in order.
type Reversed struct {
	// Files were brought back. Displaced is the directory that has what they replaced, if they replaced anything.
	Files     []string
	Displaced string
	// Stayed have been changed by someone else since, so they were left as they are.
	Stayed []Stayed
	// NoCopy cannot be brought back.
	NoCopy []string
}

// Stayed is a file that was not brought back, and where its copy is.
type Stayed struct{ Path, Copy string }

// A step is one owner's change to a file, with the copy of what came before. That is "" if there is none.
type step struct {
	*change
	copy string
}

// TakeBack brings back the files that owners changed or deleted. Those that they made stay, since the person
// may have filled them in. It writes no record, so it needs no lock, and can be done twice.
func (s *Store) TakeBack(r Reversal) (Reversed, error) {
	if r.Displaced == "" {
		r.Displaced = s.beforeDir(Owner("displaced-" + time.Now().UTC().Format("20060102T150405.000Z")))
	}

	var done Reversed
	history := s.history(r.Earlier)
	for _, path := range slices.Sorted(maps.Keys(history)) {
		if r.Wanted != nil && !r.Wanted(path) {
			continue
		}
		steps := history[path]
		i := slices.IndexFunc(steps, func(s step) bool { return !s.Same })
		if i < 0 || steps[i].Before == "" {
			continue
		}

		first := steps[i]
		now, _ := stampAt(s.original(path))
		switch {
		case now == first.Before || sameContent(s.original(path), first.copy):
		case first.copy == "":
			done.NoCopy = append(done.NoCopy, path)
		case !leadTo(steps[i:], now) && (r.Forced == nil || !r.Forced(path)):
			done.Stayed = append(done.Stayed, Stayed{Path: path, Copy: first.copy})
		default:
			if err := s.bringBack(path, first.copy, r.Displaced, &done); err != nil {
				return done, fmt.Errorf("bring back %s from %s: %w", path, first.copy, err)
			}
		}
	}
	return done, nil
}

// history returns each file's changes, in order.
func (s *Store) history(earlier []Owner) map[string][]step {
	history := map[string][]step{}
	add := func(path string, c *change, kept string) {
		if !c.Copied || !disk.Exists(kept) {
			kept = ""
		}
		history[path] = append(history[path], step{c, kept})
	}

	for _, owner := range earlier {
		for path, c := range readRecords[change](s.changesPath(owner)) {
			add(path, c, filepath.Join(s.beforeDir(owner), path))
		}
	}
	for path, c := range s.changes {
		add(path, c, s.copyBefore(path))
	}
	return history
}

// leadTo reports whether the steps alone have made a file what it is now.
func leadTo(steps []step, now stamp) bool {
	for _, s := range slices.Backward(steps) {
		// A copy that an earlier undo brought back is older than a mere touch.
		if s.After != now && (!s.Same || s.Before != now) {
			return false
		}
		now = s.Before
	}
	return true
}

func (s *Store) bringBack(path, source, displaced string, done *Reversed) error {
	if now, _ := stampAt(s.original(path)); now != "" {
		if err := os.MkdirAll(displaced, 0o700); err != nil {
			return err
		}
		if err := replaceWithCopy(s.original(path), filepath.Join(displaced, path), s.staging); err != nil {
			return err
		}
		done.Displaced = displaced
	}

	if err := s.write(source, path); err != nil {
		return err
	}
	done.Files = append(done.Files, path)
	return nil
}

// Knows reports whether the store is watching a file that wanted chooses.
func (s *Store) Knows(wanted func(path string) bool) bool {
	for path := range s.files {
		if wanted(path) {
			return true
		}
	}
	return false
}
