package settings

import (
	"bytes"
	"slices"
)

// Loaded returns the file as Load found it, to keep for PutBack.
func (f *File) Loaded() []byte { return f.loaded }

// PutBack undoes a Remove, given the file as it was before and the same match, and returns the hooks.
// Where nothing else has changed since, each goes back to its own place and form.
func (f *File) PutBack(before []byte, match func(Hook) bool) ([]Hook, error) {
	earlier := &File{Path: f.Path, loaded: before}
	if err := earlier.parse(); err != nil {
		return nil, err
	}

	whole := earlier.tree.Clone()
	hooks := earlier.Remove(match)
	if bytes.Equal(earlier.tree.Pack(), f.tree.Pack()) {
		f.tree = whole
		f.changed = f.changed || len(hooks) > 0
		return hooks, nil
	}

	f.Set(func(hook Hook) bool { return slices.Contains(hooks, hook) }, hooks...)
	return hooks, nil
}
