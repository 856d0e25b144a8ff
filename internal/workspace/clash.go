package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/furnish"
)

// A Clash is an ignored file that an item has changed, and someone else too.
type Clash struct {
	Path string
	// ByProduct says that it is a log or not text, and so more likely came of running something than of an edit.
	ByProduct bool
}

// Clashes returns the ignored files of own that cannot land on the checkout as it will be once ahead has.
func (r *Repo) Clashes(own Extras, ahead []Extras) ([]Clash, error) {
	if own == "" {
		return nil, nil
	}
	checkout := r.checkout.view()

	var manifests []manifest
	for _, id := range append([]Extras{own}, ahead...) {
		m, err := checkout.store.manifest(id)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
	}

	var clashes []Clash
	for _, file := range manifests[0].paths(ignoredExtra) {
		now, err := checkout.current(file)
		if err != nil {
			return nil, err
		}
		for _, m := range manifests[1:] {
			if e := m[file]; e.Kind == ignoredExtra && e.Before == now && now != unknown {
				now = e.After
			}
		}

		if e := manifests[0][file]; now == unknown || now != e.Before && now != e.After {
			isText := furnish.IsTextFile(checkout.store.path(e.After.Sum))
			clashes = append(clashes, Clash{Path: file, ByProduct: !isText || isLog(file)})
		}
	}
	return clashes, nil
}

// SetAside copies some of the ignored files among extras into dir, where only the person can read them.
// It returns which those were, and the extras without them.
func (r *Repo) SetAside(extras Extras, wanted FileFilter, dir string) (files []string, rest Extras, err error) {
	checkout := r.checkout.view()
	m, err := checkout.store.manifest(extras)
	if err != nil {
		return nil, "", err
	}

	files = slices.DeleteFunc(m.paths(ignoredExtra), func(file string) bool { return !wanted(file) })
	if len(files) == 0 {
		return nil, extras, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", err
	}

	err = r.inScratch(func(scratch string) error {
		for _, file := range files {
			if err := checkout.write(filepath.Join(dir, file), m[file].After, scratch); err != nil {
				return fmt.Errorf("set %s aside: %w", file, err)
			}
			delete(m, file)
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	rest, err = checkout.store.putManifest(m)
	return files, rest, err
}
