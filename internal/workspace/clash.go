package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"leopold/internal/furnish"
)

// A Clash is an ignored file that an item has changed, and someone else too.
type Clash struct {
	Path string
	// ByProduct says that it is deleted, a log or not text, and so is no edit that a worker could make again.
	ByProduct bool
}

// Clashes returns the ignored files of own that cannot land on the checkout as it will be once ahead has.
func (r *Repo) Clashes(own Extras, ahead []Extras) ([]Clash, error) {
	if own == "" {
		return nil, nil
	}
	checkout := r.checkout.view()

	manifests, err := checkout.store.manifests(append([]Extras{own}, ahead...))
	if err != nil {
		return nil, err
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
			isText := e.After != content{} && furnish.IsTextFile(checkout.store.path(e.After.Sum))
			clashes = append(clashes, Clash{Path: file, ByProduct: !isText || isLog(file)})
		}
	}
	return clashes, nil
}

// SetAside copies some of the ignored files among extras into dir, where only the person can read them.
// It returns which those were, and the extras without them and without the deletion of any that is wanted.
func (r *Repo) SetAside(extras Extras, wanted FileFilter, dir string) (files []string, rest Extras, err error) {
	checkout := r.checkout.view()
	m, err := checkout.store.manifest(extras)
	if err != nil {
		return nil, "", err
	}

	err = r.inScratch(func(scratch string) error {
		for _, file := range m.paths(ignoredExtra) {
			if !wanted(file) {
				continue
			}
			after := m[file].After
			delete(m, file)
			if after == (content{}) {
				continue
			}

			files = append(files, file)
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
			if err := checkout.write(filepath.Join(dir, file), after, scratch); err != nil {
				return fmt.Errorf("set %s aside: %w", file, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	rest, err = checkout.store.putManifest(m)
	return files, rest, err
}
