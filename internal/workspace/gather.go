package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/furnish"
)

// landingLimit is how many bytes of ignored files one item may land.
const landingLimit = 1 << 30

// Gathered is what an item has changed in its lane, beside its tree.
type Gathered struct {
	Extras Extras
	// Made, Changed and Deleted are the ignored files among them.
	Made, Changed, Deleted []string
	// PutBack are the ignored files that it has deleted for the first time. The next Furnish puts them back.
	PutBack []string
	// Stranded are the ignored paths whose change cannot land: they are the setup's, they are repositories,
	// crowded or databases that were not closed, or they are over the limit.
	Stranded []string
}

// Gather returns the extras of the item in a lane, whose latest checkpoint is tree.
// Typed are the files that its worker has made with a file tool, which are no build output wherever they lie.
func (w *Workspace) Gather(ctx context.Context, tree Tree, typed []string) (Gathered, error) {
	g := gathering{lane: w.view(), checkout: w.repo.checkout.view(), room: landingLimit}
	id, err := g.gather(ctx, tree, typed)
	if err != nil {
		return Gathered{}, fmt.Errorf("see what else has changed in lane %d: %w", w.lane, err)
	}

	slices.Sort(g.putBack)
	slices.Sort(g.stranded)
	gathered := Gathered{Extras: id, PutBack: g.putBack, Stranded: slices.Compact(g.stranded)}
	for _, file := range g.extras.paths(ignoredExtra) {
		switch e := g.extras[file]; {
		case e.Before == content{}:
			gathered.Made = append(gathered.Made, file)
		case e.After == content{}:
			gathered.Deleted = append(gathered.Deleted, file)
		default:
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

	extras            manifest
	putBack, stranded []string
	room              int64
}

func (g *gathering) gather(ctx context.Context, tree Tree, typed []string) (_ Extras, err error) {
	if g.base, err = g.lane.baseline(); err != nil {
		return "", err
	}
	if g.record, err = g.lane.furnishings(); err != nil {
		return "", err
	}
	if g.extras, err = g.lane.store.manifest(g.base.Own); err != nil {
		return "", err
	}
	survey, err := g.lane.LatestSurvey(ctx)
	if err != nil {
		return "", err
	}
	g.lane.addTyped(survey, slices.Concat(g.record.Typed, typed))
	g.now = g.lane.inventory(survey)

	if err := g.noteRemovals(); err != nil {
		return "", err
	}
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

func (g *gathering) noteRemovals() error {
	deletedBefore := setOf(g.record.PutBack)
	for name, was := range g.base.Files {
		if _, listed := g.now[name]; listed || g.lane.lstat(name) != nil {
			continue
		}

		source, copied := g.base.Sources[name]
		_, fromAhead := g.base.Ahead[name]
		_, fromSetup := g.record.Setup[name]
		switch {
		case was.Mode.IsDir():
			g.set(name, extra{Kind: directoryExtra, Before: content{Mode: was.Mode}})
		case !copied && !fromAhead || isScratch(name) || isLog(name):
			delete(g.extras, name)
		case fromSetup || source.Size > g.room:
			g.stranded = append(g.stranded, name)
		case !deletedBefore[name]:
			g.putBack = append(g.putBack, name)
		default:
			g.room -= source.Size
			before, err := g.original(name, content{})
			if err != nil {
				return err
			}
			g.set(name, extra{Kind: ignoredExtra, Before: before})
		}
	}
	return nil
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
		} else if database := disk.DatabaseOf(file); ignored && g.lacksItsLog(database) {
			g.stranded = append(g.stranded, database)
		}
	}
	return g.addTracked(ctx, tree, tracked)
}

// isScratch reports whether an ignored file has a meaning only while some process runs, as a database's journal does.
func isScratch(file string) bool { return filepath.Ext(file) == ".pid" || disk.DatabaseOf(file) != "" }

func isLog(file string) bool { return filepath.Ext(file) == ".log" }

func (g *gathering) addIgnored(file string) error {
	size := g.now[file].Size
	if _, fromSetup := g.record.Setup[file]; fromSetup || size > g.room || g.lacksItsLog(file) {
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

// lacksItsLog reports whether a file is a database of which a part is still in its write-ahead log.
func (g *gathering) lacksItsLog(file string) bool { return g.now[file+disk.WriteAheadSuffix].Size > 0 }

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
