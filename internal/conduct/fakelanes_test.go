package conduct_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"leopold/internal/lock"
	"leopold/internal/workspace"
)

// furnishings are what a space holds beside its tree.
type furnishings struct {
	ignored files
	// baseline is ignored as the lane was given it, without the item's own changes.
	baseline files
	// deletedOnce are the ignored files that may be deleted.
	deletedOnce []string
	// installed names the lock files that the dependencies match. In the checkout, owed says that they may not.
	installed string
	owed      bool
	// offline counts the installs that are yet to fail here.
	offline int
	leftOut []workspace.LeftOut
}

// fakeExtras has each changed file's content before and after. Its id is its JSON.
type fakeExtras map[string][2]string

func decode(id workspace.Extras) fakeExtras {
	extras := fakeExtras{}
	_ = json.Unmarshal([]byte(id), &extras) // "" is none.
	return extras
}

func (e fakeExtras) id() workspace.Extras {
	if len(e) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(e)
	return workspace.Extras(encoded)
}

// overlay returns ignored with those of the changes that fit.
func overlay(ignored files, ids ...workspace.Extras) files {
	result := files{}
	maps.Copy(result, ignored)
	for _, id := range ids {
		for path, change := range decode(id) {
			if result[path] == change[0] {
				result[path] = change[1]
			}
		}
	}
	return result
}

func (s *space) lockFiles() string {
	var pinned []string
	for path, content := range s.files {
		if strings.HasSuffix(path, "/yarn.lock") {
			pinned = append(pinned, path+"="+content)
		}
	}
	slices.Sort(pinned)
	return strings.Join(pinned, " ")
}

// install is the command of that name. It takes two steps, so that a crash can leave it half done.
func (s *space) install() (exit lock.Exit, err error) {
	if err := s.step(func() { s.installed = "half" }); err != nil {
		return exit, err
	}
	err = s.step(func() {
		if s.offline > 0 || strings.Contains(s.lockFiles(), "unresolvable") {
			s.offline--
			exit = lock.Exit{Code: 1, Output: "No such package."}
			return
		}
		s.installed = s.lockFiles()
	})
	return exit, err
}

func (s *space) LeftOut() (leftOut []workspace.LeftOut, err error) {
	s.look(func() {
		if s.number > 0 {
			leftOut = s.spaces[0].leftOut
		}
	})
	return leftOut, nil
}

func (s *space) Furnish(_ context.Context, f workspace.Furnishing) (now workspace.Checkpoint, err error) {
	err = s.furnish(f)
	s.look(func() { now = s.checkpoint() })
	return now, err
}

func (s *space) furnish(f workspace.Furnishing) error {
	if err := s.step(func() { s.ignored = files{"half": "furnished"} }); err != nil {
		return err
	}

	var stale bool
	err := s.step(func() {
		if f.Anew || !s.ready {
			s.installed = s.spaces[0].installed
			s.deletedOnce = nil
		}
		s.baseline = overlay(s.spaces[0].ignored, f.Ahead...)
		s.ignored = maps.Clone(s.baseline)
		for path, change := range decode(f.Own) {
			s.baseline[path] = change[0]
			s.ignored[path] = change[1]
		}
		s.deletedOnce = append(s.deletedOnce, f.PutBack...)
		s.ready = true
		stale = s.installed != s.lockFiles()
	})
	if err != nil || !stale || f.Install == nil {
		return err
	}
	return f.Install(nil)
}

func (s *space) Gather(context.Context, workspace.Tree, []string) (gathered workspace.Gathered, err error) {
	extras := fakeExtras{}
	s.look(func() {
		for _, path := range differing(s.baseline, s.ignored) {
			if s.ignored[path] == "" && !slices.Contains(s.deletedOnce, path) {
				gathered.PutBack = append(gathered.PutBack, path)
			} else {
				extras[path] = [2]string{s.baseline[path], s.ignored[path]}
			}
		}
	})
	gathered.Extras = extras.id()
	return gathered, nil
}

func (s *space) Land(ctx context.Context, from, to workspace.Tree, id workspace.Extras) (workspace.Overlaid, error) {
	var done workspace.Overlaid
	if from != to {
		s.look(func() { s.owed = true })
		if err := s.Apply(ctx, from, to); err != nil {
			return done, err
		}
	}
	if id == "" {
		return done, nil
	}

	err := s.step(func() {
		s.ignored = overlay(s.ignored, id)
		for path, change := range decode(id) {
			if s.ignored[path] == change[1] {
				done.Written = append(done.Written, path)
			} else {
				done.Blocked = append(done.Blocked, path)
			}
		}
	})
	return done, err
}

func (s *space) CatchUp(commands workspace.Commands) error {
	var stale bool
	s.look(func() { stale = s.owed && s.installed != s.lockFiles() })
	if !stale {
		return nil
	}
	return commands.Install(nil)
}

// Clashes takes a file whose name ends in .db for a by-product.
func (r repo) Clashes(own workspace.Extras, ahead []workspace.Extras) (clashes []workspace.Clash, err error) {
	r.look(func() {
		expected := overlay(r.spaces[0].ignored, ahead...)
		for path, change := range decode(own) {
			if !slices.Contains(change[:], expected[path]) {
				clashes = append(clashes, workspace.Clash{Path: path, ByProduct: strings.HasSuffix(path, ".db")})
			}
		}
	})
	return clashes, nil
}

func (r repo) SaveIgnored(
	name string, id workspace.Extras, wanted workspace.FileFilter,
) (string, workspace.Extras, error) {
	rest := decode(id)
	saved := files{}
	for path, change := range rest {
		if wanted(path) {
			saved[path] = change[1]
			delete(rest, path)
		}
	}
	if len(saved) == 0 {
		return "", id, nil
	}
	return name, rest.id(), r.step(func() { r.shelf = append(r.shelf, r.store(saved)) })
}

func (s *session) ignored() files { return s.spaceAt(s.spec.Dir).ignored }

// workBesideTheTree is what two kinds of item do beyond making their file.
// "Hide" adds its name to an ignored file that they all share, and "Pin" adds a dependency without installing it.
func (s *session) workBesideTheTree() {
	place := s.spaceAt(s.spec.Dir)
	switch verb, _, _ := strings.Cut(s.title, " "); {
	case verb == "Hide" && !strings.Contains(place.ignored["env"]+" ", s.file+" "):
		place.ignored = overlay(place.ignored)
		place.ignored["env"] += " " + s.file
	case verb == "Pin":
		place.files[s.file+"/yarn.lock"] = "pinned"
		if place.number == 0 {
			place.installed = place.lockFiles()
		}
	}
}
