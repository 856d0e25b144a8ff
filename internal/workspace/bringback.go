package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/furnish"
)

// GivenIgnored returns the ignored files that a lane has from the checkout or from the work ahead, in order.
func (w *Workspace) GivenIgnored() ([]string, error) {
	base, err := w.baseline()
	if err != nil {
		return nil, err
	}
	record, err := w.furnishings()
	if err != nil {
		return nil, err
	}

	files := slices.AppendSeq(slices.Collect(maps.Keys(base.Sources)), maps.Keys(base.Ahead))
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, fromSetup := record.Setup[file]
		return fromSetup
	}), nil
}

// BringBack undoes what the item in a lane has done to some of GivenIgnored, and returns those that it had changed.
// What it replaces is copied to the directory displaced. It writes nothing else outside the lane, as a sandbox demands.
func (w *Workspace) BringBack(ctx context.Context, files []string, displaced string) ([]string, error) {
	v := w.view()
	base, err := w.baseline()
	if err != nil {
		return nil, err
	}
	own, err := v.store.manifest(base.Own)
	if err != nil {
		return nil, err
	}

	var changed []string
	for _, file := range files {
		var now fileState
		if info := w.lstat(file); info != nil {
			now = stateOf(info)
		}
		if _, isOwn := own[file]; !isOwn && now == base.Files[file] {
			continue
		}

		if err := v.bringBack(ctx, file, base, displaced); err != nil {
			return changed, fmt.Errorf("bring back %s: %w", file, err)
		}
		changed = append(changed, file)
	}
	return changed, nil
}

func (v view) bringBack(ctx context.Context, file string, base baseline, displaced string) error {
	switch info := v.lstat(file); {
	case storable(info):
		if err := os.MkdirAll(displaced, 0o700); err != nil {
			return err
		}
		if err := disk.Copy(v.abs(file), filepath.Join(displaced, file)); err != nil {
			return err
		}
	case info != nil || len(v.obstacles(file, nil)) > 0:
		return &ChangedError{Paths: []string{file}}
	}

	if ahead, found := base.Ahead[file]; found {
		_, err := v.overlay(ctx, manifest{file: {Kind: ignoredExtra, After: ahead}}, "", regardless)
		return err
	}
	_, err := furnish.Mirror{From: v.repo.checkout.top, To: v.top, Redirect: v.inward}.Update(ctx, []string{file})
	return err
}
