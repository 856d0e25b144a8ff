package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"leopold/internal/disk"
)

// Overlaid is what became of the ignored files among some extras.
type Overlaid struct {
	// Written hold their new content, or are gone. Blocked had changed meanwhile, and were left as they were.
	Written, Blocked []string
}

// Land writes an item's change to the checkout: the difference between two trees as Apply does, and then its extras.
// It notes the installs that this calls for, and after a crash the same call completes the work.
func (w *Workspace) Land(ctx context.Context, from, to Tree, extras Extras) (Overlaid, error) {
	m, err := w.repo.extras().manifest(extras)
	if err != nil {
		return Overlaid{}, err
	}
	defer w.outdateSurvey()

	changed, err := w.repo.Changed(ctx, from, to)
	if err != nil {
		return Overlaid{}, err
	}
	if err := errors.Join(w.OweInstalls(append(changed, m.paths(ignoredExtra)...)), w.noteTyped(m.typed())); err != nil {
		return Overlaid{}, err
	}

	if from != to {
		if err := w.Apply(ctx, from, to); err != nil {
			return Overlaid{}, err
		}
	}
	return w.view().overlay(ctx, m, to, unlessChanged)
}

// TakeBack reverses an item's extras in the checkout, whose files are tree.
// Its error is fs.ErrNotExist if they are no longer kept.
func (w *Workspace) TakeBack(ctx context.Context, extras Extras, tree Tree) (Overlaid, error) {
	m, err := w.repo.extras().manifest(extras)
	if err != nil {
		return Overlaid{}, err
	}
	return w.view().overlay(ctx, m.reversed(), tree, unlessChanged)
}

// A policy says whether an overlay may replace an ignored file that is not as it expects.
type policy bool

const (
	unlessChanged policy = false
	regardless    policy = true
)

// overlay carries out a manifest on files that are tree already.
func (v view) overlay(ctx context.Context, m manifest, tree Tree, p policy) (done Overlaid, err error) {
	if len(m) == 0 {
		return done, nil
	}

	err = v.repo.inScratch(func(scratch string) error {
		// Directories come first, so that a private one is so before anything is put in it.
		if err := v.makeDirectories(m); err != nil {
			return err
		}
		if err := v.verbatim().overlayTracked(ctx, m, tree, scratch); err != nil {
			return err
		}
		done, err = v.overlayIgnored(m, p, scratch)
		return err
	})
	if err != nil {
		return done, fmt.Errorf("write an item's ignored files, directories and modes in %s: %w", v.top, err)
	}

	for _, dir := range slices.Backward(m.paths(directoryExtra)) {
		if info := v.lstat(dir); m[dir].After == (content{}) && info != nil && info.IsDir() {
			_ = os.Remove(v.abs(dir)) // One that is not empty stays.
		}
	}
	return done, nil
}

// paths returns those of one kind, in order.
func (m manifest) paths(kind extraKind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return m[name].Kind != kind })
}

func (v view) makeDirectories(m manifest) error {
	for _, dir := range m.paths(directoryExtra) {
		e := m[dir]
		info := v.lstat(dir)
		switch {
		case e.After == content{}:
			continue
		case info == nil && len(v.obstacles(dir, nil)) == 0:
			if err := os.MkdirAll(v.abs(dir), 0o777); err != nil {
				return err
			}
		case info == nil || !info.IsDir():
			continue
		case e.Before != content{} && e.Before.Mode != modeOf(info):
			continue // It has been given another mode meanwhile.
		case e.Before == content{} && e.After.Mode&^modeOf(info) != 0:
			continue // Someone else has made it too, and more private.
		}

		if err := os.Chmod(v.abs(dir), e.After.Mode.Perm()|0o700); err != nil {
			return err
		}
	}
	return nil
}

func (v view) overlayIgnored(m manifest, p policy, scratch string) (done Overlaid, err error) {
	for _, file := range m.paths(ignoredExtra) {
		e := m[file]
		now, err := v.current(file)
		switch {
		case err != nil:
		case now == e.After:
		case now == unknown || e.After == unknown || now != e.Before && p == unlessChanged:
			done.Blocked = append(done.Blocked, file)
			continue
		case e.After == content{}:
			err = os.Remove(v.abs(file))
		default:
			err = v.write(v.abs(file), e.After, scratch)
		}
		if err != nil {
			return done, fmt.Errorf("write %s: %w", file, err)
		}
		done.Written = append(done.Written, file)
	}
	return done, nil
}

// current is describe for a file that may be replaced. In the checkout, a database that is open must not be.
func (v view) current(file string) (content, error) {
	if v.lane == 0 && disk.IsOpenDatabase(v.abs(file)) {
		return unknown, nil
	}

	now, err := v.describe(file)
	if errors.Is(err, fs.ErrPermission) {
		return unknown, nil
	}
	return now, err
}
