package conduct_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/workspace"
)

const marker = "<<<"

type space struct {
	*world
	number int
	files  files
	ready  bool
	// huge is a file that no tree holds.
	huge string
	furnishings
}

func (s *space) Dir() string { return strconv.Itoa(s.number) }
func (s *space) Top() string { return s.Dir() }

func (s *space) Checkpoint(context.Context) (c workspace.Checkpoint, err error) {
	s.look(func() { c = s.checkpoint() })
	return c, nil
}

func (s *space) checkpoint() workspace.Checkpoint {
	c := workspace.Checkpoint{Tree: s.store(s.files)}
	if s.huge != "" {
		c.Omitted = map[string]string{"huge": s.huge}
	}
	return c
}

func (s *space) CheckpointSince(ctx context.Context, _ workspace.Tree) (workspace.Checkpoint, error) {
	return s.Checkpoint(ctx)
}

// Reset and Apply take more than one step, so that a crash can leave them half done.
func (s *space) Reset(_ context.Context, _, tree workspace.Tree) error {
	if err := s.step(func() { s.files = files{"half": "reset"} }); err != nil {
		return err
	}
	return s.step(func() { s.files = maps.Clone(s.trees[tree]) })
}

func (s *space) Apply(_ context.Context, from, to workspace.Tree) error {
	var paths, blocked []string
	s.look(func() {
		paths = differing(s.trees[from], s.trees[to])
		blocked = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return s.files[p] == s.trees[from][p] || s.files[p] == s.trees[to][p] })
	})
	if len(blocked) > 0 {
		return &workspace.ChangedError{Paths: blocked}
	}
	s.look(func() { s.beforeLanding(to) })
	for _, path := range paths {
		if err := s.step(func() { s.files.set(path, s.trees[to][path]) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *space) red() bool { return len(s.failures()) > 0 }

// failures returns what makes the check red.
func (s *space) failures() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		if s.files[name] == "broken" || name == s.files["fragile"] {
			names = append(names, name)
		}
	}
	if s.huge == "broken" {
		names = append(names, "huge")
	}
	return names
}

func (f files) set(path, content string) {
	if f[path] = content; content == "" {
		delete(f, path)
	}
}

func differing(a, b files) []string {
	var paths []string
	for _, side := range []files{a, b} {
		for path := range side {
			if a[path] != b[path] {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

type repo struct{ *world }

func (r repo) Checkout() (checkout conduct.Workspace) {
	r.look(func() { checkout = r.spaces[0] })
	return checkout
}

func (r repo) Lane(_ context.Context, n int, from workspace.Tree) (lane conduct.Workspace, fresh bool, err error) {
	err = r.step(func() {
		if r.spaces[n] == nil {
			r.spaces[n] = &space{world: r.world, number: n, files: maps.Clone(r.trees[from])}
		}
		lane, fresh = r.spaces[n], !r.spaces[n].ready
	})
	return lane, fresh, err
}

func (r repo) RemoveLanes(_ context.Context, keep []int) error {
	return r.step(func() {
		maps.DeleteFunc(r.spaces, func(n int, _ *space) bool { return n > 0 && !slices.Contains(keep, n) })
	})
}

func (repo) LaneCommits(context.Context, time.Time) ([]string, error) { return nil, nil }

func (r repo) Diff(_ context.Context, from, to workspace.Tree, _ int) (diff workspace.Diff, err error) {
	r.look(func() {
		for _, path := range differing(r.trees[from], r.trees[to]) {
			diff.Files = append(diff.Files, workspace.Change{Path: path, Status: workspace.Modified})
			diff.Patch += fmt.Sprintf("+%s=%s\n", path, r.trees[to][path])
		}
	})
	return diff, nil
}

func (r repo) Changed(_ context.Context, from, to workspace.Tree) (paths []string, err error) {
	r.look(func() { paths = differing(r.trees[from], r.trees[to]) })
	return paths, nil
}

func (r repo) Graft(_ context.Context, onto, from workspace.Tree, wanted workspace.FileFilter) (tree workspace.Tree, err error) {
	r.look(func() {
		grafted := maps.Clone(r.trees[onto])
		for _, path := range differing(grafted, r.trees[from]) {
			if wanted(path) {
				grafted.set(path, r.trees[from][path])
			}
		}
		tree = r.store(grafted)
	})
	return tree, nil
}

func (r repo) Merge(_ context.Context, base, ours, theirs workspace.Tree) (merged workspace.Merged, err error) {
	r.look(func() {
		result := maps.Clone(r.trees[ours])
		for _, path := range differing(r.trees[base], r.trees[theirs]) {
			content := r.trees[theirs][path]
			if result[path] != r.trees[base][path] && result[path] != content {
				content = strings.Join([]string{marker, result[path], content}, " ")
				merged.Conflicts = append(merged.Conflicts, path)
			}
			result.set(path, content)
		}
		merged.Tree = r.store(result)
	})
	return merged, nil
}

func (r repo) Markers(_ context.Context, _, tree workspace.Tree) (marked []string, err error) {
	r.look(func() {
		for path, content := range r.trees[tree] {
			if strings.Contains(content, marker) {
				marked = append(marked, path)
			}
		}
	})
	return marked, nil
}

func (repo) WriteReviewDiff(_ context.Context, name string, _, _ workspace.Tree) (string, error) {
	return name, nil
}

func (r repo) SaveUnlanded(_ context.Context, name string, _, to workspace.Tree) (string, error) {
	return name, r.step(func() { r.shelf = append(r.shelf, to) })
}

func (repo) RefMoves(context.Context) ([]string, bool, error) { return nil, false, nil }

type store struct{ *world }

func (s store) Save(snapshot journal.Snapshot) error {
	return s.step(func() { s.stateFile = snapshot.Whole })
}

func (s store) Tidy() error { return s.step(func() { s.stop = false }) }

func (s store) Record(e journal.Event) error {
	return s.step(func() {
		if e.Time = time.Now(); !s.forgetful {
			s.events = append(s.events, e)
		}
	})
}

func (s store) AddToLedger(f journal.Finished) error {
	return s.step(func() {
		if !s.forgetful {
			s.ledger[f.Title] = f
		}
	})
}

func (s store) AddDecision(d brief.Decision) (brief.Decision, error) { return d, s.step(func() {}) }
func (s store) Archive() error                                       { return s.step(func() {}) }
func (s store) KeepPlan(source []byte) error                         { return s.step(func() { s.keptPlan = source }) }
func (store) RestoreDeleted() error                                  { return nil }

func (s store) WritePlan(was, source []byte) (err error) {
	return cmp.Or(s.step(func() {
		s.beforeWritingPlan(source)
		if !bytes.Equal(s.planFile, was) {
			err = disk.ErrChanged
			return
		}
		s.planFile = source
	}), err)
}

func (s store) ReadPlan() (source []byte, err error) {
	s.look(func() { source = s.planFile })
	return source, nil
}

func (s store) StopRequested() (stop bool) {
	s.look(func() { stop = s.stop })
	return stop
}

func (s store) Inbox() (notes []inbox.Note) {
	s.look(func() { notes = slices.Clone(s.inbox) })
	return notes
}

func (s store) Discard(note inbox.Note) error {
	return s.step(func() { s.inbox = slices.DeleteFunc(s.inbox, func(n inbox.Note) bool { return n == note }) })
}

func (store) LatestEvents() []journal.Event { return nil }
