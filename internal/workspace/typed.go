package workspace

import (
	"maps"
	"slices"

	"leopold/internal/project"
)

// addTyped counts some files as the others in Files although they lie in build output, because a model has typed them.
func (w *Workspace) addTyped(s Survey, typed []string) {
	output := setOf(s.BuildOutput)
	for _, file := range typed {
		if info := w.lstat(file); storable(info) && (output[file] || liesIn(file, output)) {
			s.Files[file] = describeIgnored(info)
		}
	}
}

// typed returns the ignored files of a manifest that may lie in build output.
func (m manifest) typed() []string {
	return slices.DeleteFunc(m.paths(ignoredExtra), func(file string) bool { return !project.IsBuildOutput(file) })
}

// keepTyped has a lane remember the typed files that it is given.
func (s *stocking) keepTyped(layers []manifest) error {
	typed := s.typed
	for _, m := range layers {
		typed = slices.Concat(typed, m.typed())
	}
	if slices.Equal(typed, s.record.Typed) {
		return nil
	}
	s.record.Typed = typed
	return s.saveFurnishings(s.record)
}

// noteTyped has the checkout remember the typed files that land, so that lanes get them as they get other ignored ones.
func (w *Workspace) noteTyped(files []string) error {
	if len(files) == 0 {
		return nil
	}
	record, err := w.furnishings()
	if err != nil {
		return err
	}
	record.Typed = slices.Sorted(maps.Keys(setOf(append(record.Typed, files...))))
	return w.saveFurnishings(record)
}

// forgetTyped is for when there are no lanes left.
func (w *Workspace) forgetTyped() error {
	record, err := w.furnishings()
	if err != nil || record.Typed == nil {
		return err
	}
	record.Typed = nil
	return w.saveFurnishings(record)
}
