package workspace

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"leopold/internal/furnish"
)

// landingLimit is how many bytes of ignored files one item may land.
const landingLimit = 1 << 30

// A baseline is how a lane stood when it was last furnished. What differs from it is the item's doing.
type baseline struct {
	Files inventory
	// Unlisted has a fingerprint for each of the survey's unlisted directories.
	Unlisted map[string]string
	// Sources are the checkout's ignored files when they were copied, and Ahead those that came from unlanded work.
	Sources map[string]IgnoredFile
	Ahead   map[string]content
	// Own are the item's extras that were in the lane already.
	Own Extras
}

func (w *Workspace) baselinePath() string { return filepath.Join(w.gitDir, "leopold-baseline") }

// baseline is empty for a lane that was never furnished, in which every ignored file is then new.
func (w *Workspace) baseline() (b baseline, err error) {
	file, err := os.Open(w.baselinePath())
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err != nil {
		return b, err
	}
	defer file.Close()

	err = gob.NewDecoder(file).Decode(&b)
	return b, err
}

func (w *Workspace) saveBaseline(b baseline) error {
	file, err := renameio.NewPendingFile(w.baselinePath(), renameio.WithTempDir(w.gitDir))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It has work to do only after another error.

	if err := gob.NewEncoder(file).Encode(b); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Gathered is what an item has changed in its lane, beside its tree.
type Gathered struct {
	Extras Extras
	// Made and Changed are the ignored files among them.
	Made, Changed []string
	// Stranded are the ignored paths whose change cannot land: the item deleted them, they are the setup's,
	// they are repositories or crowded, or they are over the limit.
	Stranded []string
}

// Gather returns the extras of the item in a lane, whose latest checkpoint is tree.
func (w *Workspace) Gather(ctx context.Context, tree Tree) (Gathered, error) {
	g := gathering{lane: w.view(), checkout: w.repo.checkout.view(), room: landingLimit}
	id, err := g.gather(ctx, tree)
	if err != nil {
		return Gathered{}, fmt.Errorf("see what else has changed in lane %d: %w", w.lane, err)
	}

	slices.Sort(g.stranded)
	gathered := Gathered{Extras: id, Stranded: g.stranded}
	for _, file := range g.extras.paths(ignoredExtra) {
		if g.extras[file].Before == (content{}) {
			gathered.Made = append(gathered.Made, file)
		} else {
			gathered.Changed = append(gathered.Changed, file)
		}
	}
	return gathered, nil
}

// A gathering is one call of Gather.
type gathering struct {
	lane, checkout view
	base           baseline
	record         furnishings
	now            inventory

	extras   manifest
	stranded []string
	room     int64
}

func (g *gathering) gather(ctx context.Context, tree Tree) (_ Extras, err error) {
	if g.base, err = g.lane.baseline(); err != nil {
		return "", err
	}
	if g.record, err = g.lane.furnishings(); err != nil {
		return "", err
	}
	if g.extras, err = g.lane.store.manifest(g.base.Own); err != nil {
		return "", err
	}
	survey, err := g.lane.SurveyIgnored(ctx)
	if err != nil {
		return "", err
	}
	g.now = g.lane.inventory(survey)

	g.noteRemovals()
	for _, dir := range survey.Unlisted {
		if furnish.Fingerprint(g.lane.abs(dir)) != g.base.Unlisted[dir] {
			g.stranded = append(g.stranded, dir)
		}
	}

	var touched []string
	for name, state := range g.now {
		switch was := g.base.Files[name]; {
		case state == was:
		case state.Mode.IsDir():
			g.addDirectory(name, was, state)
		default:
			touched = append(touched, name)
		}
	}
	if err := g.addFiles(ctx, tree, touched, survey); err != nil {
		return "", err
	}
	return g.lane.store.putManifest(g.extras)
}

// set notes a path's change. If the item had changed it before the lane was last furnished, that start counts.
func (g *gathering) set(name string, e extra) {
	if earlier, found := g.extras[name]; found && earlier.Kind == e.Kind {
		e.Before = earlier.Before
	}
	if e.Before == e.After && e.Kind != trackedExtra {
		delete(g.extras, name)
		return
	}
	g.extras[name] = e
}

func (g *gathering) noteRemovals() {
	for name, was := range g.base.Files {
		if _, listed := g.now[name]; listed || g.lane.lstat(name) != nil {
			continue
		}
		if was.Empty {
			g.set(name, extra{Kind: directoryExtra, Before: content{Mode: was.Mode}})
			continue
		}

		delete(g.extras, name)
		_, copied := g.base.Sources[name]
		_, fromAhead := g.base.Ahead[name]
		if (copied || fromAhead) && !isScratch(name) && !isLog(name) {
			g.stranded = append(g.stranded, name)
		}
	}
}

func (g *gathering) addDirectory(name string, was, now fileState) {
	e := extra{Kind: directoryExtra, After: content{Mode: now.Mode}}
	// One that has been emptied counts as new, since git removes a directory with its last file.
	if was.Mode.IsDir() && (was.Empty || !now.Empty) {
		e.Before = content{Mode: was.Mode}
	}
	g.set(name, e)
}

func (g *gathering) addFiles(ctx context.Context, tree Tree, touched []string, survey Survey) error {
	versions, err := g.lane.repo.versions(ctx, tree, touched)
	if err != nil {
		return err
	}

	var tracked []delta
	slices.Sort(touched)
	for _, file := range touched {
		if v := versions[file]; v.exists() {
			if g.now[file].Mode.IsRegular() {
				tracked = append(tracked, delta{path: file, after: v})
			}
		} else if _, ignored := survey.Files[file]; ignored && !isScratch(file) {
			if err := g.addIgnored(file); err != nil {
				return err
			}
		}
	}
	return g.addTracked(ctx, tree, tracked)
}

// isScratch reports whether an ignored file has a meaning only while some process runs, as a database's journal does.
func isScratch(file string) bool {
	return slices.ContainsFunc([]string{".pid", "-wal", "-shm", "-journal"}, func(suffix string) bool {
		return strings.HasSuffix(file, suffix)
	})
}

func isLog(file string) bool { return filepath.Ext(file) == ".log" }

func (g *gathering) addIgnored(file string) error {
	size := g.now[file].Size
	if _, fromSetup := g.record.Setup[file]; fromSetup || size > g.room {
		g.stranded = append(g.stranded, file)
		return nil
	}
	g.room -= size

	after, err := g.lane.keep(file)
	if errors.Is(err, fs.ErrPermission) {
		g.stranded = append(g.stranded, file)
		return nil
	}
	if err != nil {
		return err
	}

	before, err := g.original(file, after)
	g.set(file, extra{Kind: ignoredExtra, Before: before, After: after})
	return err
}

// original returns what an ignored file held when the lane was given it. Its bytes are read only now,
// from the checkout, so they are unknown if that copy has changed since.
func (g *gathering) original(file string, after content) (content, error) {
	if ahead, found := g.base.Ahead[file]; found {
		return ahead, nil
	}
	source, copied := g.base.Sources[file]
	if !copied {
		// If the checkout has the same file, the item did not bring it, and undoing the item must not remove it.
		if same, err := g.checkout.describe(file); err == nil && same == after {
			return after, nil
		}
		return content{}, nil
	}

	before, err := g.checkout.keep(file)
	if info := g.checkout.lstat(file); info == nil || describeIgnored(info) != source {
		return unknown, nil
	}
	return before, err
}

// addTracked notes the files that would not come out as they are if git wrote them.
func (g *gathering) addTracked(ctx context.Context, tree Tree, files []delta) error {
	files, err := g.irregular(ctx, tree, files)
	if err != nil || len(files) == 0 {
		return err
	}
	originals, err := g.checkout.onDisk(ctx, files)
	if err != nil {
		return err
	}

	for _, d := range files {
		e := extra{Kind: trackedExtra}
		if e.After, err = g.lane.verbatim().keep(d.path); err != nil {
			return err
		}
		e.After.Object = d.after.object

		if was := g.base.Files[d.path]; was.Mode != 0 && was.Mode.IsRegular() {
			if e.Before, err = g.checkout.keep(d.path); err != nil {
				return err
			}
			e.Before.Mode = was.Mode
			e.Before.Object = originals[d.path].object
		}
		g.set(d.path, e)
	}
	return nil
}

// irregular returns those of files whose tree does not tell all.
func (g *gathering) irregular(ctx context.Context, tree Tree, files []delta) ([]delta, error) {
	state, err := g.lane.laneState()
	if err != nil || len(files) == 0 {
		return nil, err
	}
	changed, err := g.lane.repo.Changed(ctx, state.Start, tree)
	if err != nil {
		return nil, err
	}
	inTree := setOf(changed)

	ix, err := g.lane.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()
	rewritten := slices.DeleteFunc(slices.Clone(files), func(d delta) bool { return !inTree[d.path] })
	dir, err := ix.checkOut(ctx, rewritten)
	if err != nil {
		return nil, err
	}
	byGit := view{Workspace: &Workspace{top: dir}}

	irregular := map[string]delta{}
	for _, d := range files {
		was, existed := g.base.Files[d.path]
		now := g.now[d.path]
		_, known := g.extras[d.path]
		differs := known || existed && (was.Mode != now.Mode || !inTree[d.path] && was.Size != now.Size)

		if !differs && inTree[d.path] {
			theirs, theirErr := byGit.describe(d.path)
			ours, ourErr := g.lane.verbatim().describe(d.path)
			unlike := ours.Sum != theirs.Sum || !existed && ours.Mode != theirs.Mode
			differs = unlike && theirErr == nil && ourErr == nil
		}
		if differs {
			irregular[d.path] = d
		}
	}
	return slices.Collect(maps.Values(irregular)), nil
}
