package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/installer"
)

// A Furnishing says what a lane is to hold beside the files that Reset has given it.
type Furnishing struct {
	// Base and Tree are the lane's files, as for Reset.
	Base, Tree Tree
	// Anew is for a new item, which gets build output from the checkout and none from the last item.
	Anew bool
	// Ahead are the extras of the unlanded work in Base, in order, and Own the item's.
	Ahead []Extras
	Own   Extras
	// PutBack are the files of Gathered.PutBack that the worker now hears of. It may delete those again.
	PutBack []string
	Commands
}

// Commands run the person's commands in a workspace. Either may be nil.
type Commands struct {
	// Setup runs once in a new lane or worktree.
	Setup func() error
	// Install runs when lock files have changed. It is given the commands that they imply, which may be none.
	Install func(implied []installer.Command) error
}

// furnishings are what a workspace remembers of how it was furnished.
type furnishings struct {
	// Furnished says that a lane has had its first copy and its setup. NeedsSetup says that a worktree lacks the setup.
	NeedsSetup bool `json:"needs_setup,omitempty"`
	Furnished  bool `json:"furnished,omitempty"`
	// LeftOut is what the checkout has and the workspace was not given.
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// HasPython and ToolEnv say what the project's tools need in their environment.
	HasPython bool     `json:"has_python,omitempty"`
	ToolEnv   []string `json:"tool_env,omitempty"`

	// Setup has the ignored paths that the setup changed, and says which of them are build output.
	// A lane keeps these as the setup left them, and the empty directories in SetupDirs.
	Setup     map[string]bool `json:"setup,omitempty"`
	SetupDirs []string        `json:"setup_dirs,omitempty"`
	// Generated are the ignored files, other than build output, that an install has written for this item.
	Generated []string `json:"generated,omitempty"`
	// PutBack are the ignored files that this item's worker has deleted once.
	PutBack []string `json:"put_back,omitempty"`
	// Typed are the files that count although they lie in build output. See addTyped.
	Typed []string `json:"typed,omitempty"`

	// Installed has the sum of each lock file that a lane's dependencies match, and AtSetup had when the setup ran.
	Installed map[string]string `json:"installed,omitempty"`
	AtSetup   map[string]string `json:"at_setup,omitempty"`
	// Owed are the lock files that have changed in the checkout and are not installed there yet.
	Owed []string `json:"owed,omitempty"`
}

func (w *Workspace) furnishingsPath() string {
	return filepath.Join(filepath.Dir(w.savedIndex), "leopold-furnishings.json")
}

func (w *Workspace) furnishings() (record furnishings, err error) {
	err = disk.ReadJSON(w.furnishingsPath(), &record)
	return record, err
}

func (w *Workspace) saveFurnishings(record furnishings) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return disk.Replace(w.furnishingsPath(), data, 0o644)
}

// LeftOut returns the ignored paths of the checkout that a lane or a worktree was not given.
func (w *Workspace) LeftOut() ([]LeftOut, error) {
	record, err := w.furnishings()
	return record.LeftOut, err
}

// Furnish makes a lane all that the checkout will be once the work in it has landed: it has its own copy of the
// ignored files, the exact bytes and modes, and the dependencies that its lock files pin.
// Other ignored files go, so the item's own must be gathered first. After a failure or a crash it can be called again.
// It follows Reset or a checkpoint, and returns the checkpoint that it leaves.
//
// An error of the commands is returned as it is, and only if the lane is whole but for what they were to do.
func (w *Workspace) Furnish(ctx context.Context, f Furnishing) (Checkpoint, error) {
	s, err := w.newStocking(ctx, f.Tree)
	if err != nil {
		return Checkpoint{}, w.furnishError(err)
	}
	if !s.record.Furnished {
		s.record = furnishings{}
		f.Anew = true
	}
	now, err := s.stockLane(ctx, f)
	if err != nil {
		return Checkpoint{}, w.furnishError(err)
	}

	ran, commandErr := s.runCommands(ctx, f.Commands)
	if ran {
		// What the commands changed in files that are not ignored is no item's work.
		f.Anew = false
		if err = w.Reset(ctx, f.Base, f.Tree); err == nil {
			now, err = s.stockLane(ctx, f)
		}
	}
	if err == nil && s.record.Furnished {
		err = w.markReady(now)
	}
	if err == nil && len(f.PutBack) > 0 {
		s.record.PutBack = append(s.record.PutBack, f.PutBack...)
		err = w.saveFurnishings(s.record)
	}
	return now, cmp.Or(w.furnishError(err), commandErr)
}

func (w *Workspace) furnishError(err error) error {
	if err != nil {
		return fmt.Errorf("furnish lane %d: %w", w.lane, err)
	}
	return nil
}

// stockLane gives a lane all that needs no command, and makes that its baseline.
// In a large project each look at all the files is what takes the time, so one checkpoint serves all that follows it.
func (s *stocking) stockLane(ctx context.Context, f Furnishing) (Checkpoint, error) {
	layers, err := s.store.manifests(append(slices.Clone(f.Ahead), f.Own))
	if err != nil {
		return Checkpoint{}, err
	}
	base, err := s.stockIgnored(ctx, f, layers)
	if err != nil {
		return Checkpoint{}, err
	}
	if err := s.redirectLinks(ctx); err != nil {
		return Checkpoint{}, err
	}

	sight, err := s.Look(ctx, f.Tree)
	if err != nil {
		return Checkpoint{}, err
	}
	s.addTyped(sight.Ignored, s.record.Typed)
	s.noteLockFiles(maps.Keys(sight.Ignored.Files))
	base.Unlisted = s.fingerprintsOf(sight.Ignored.Unlisted)

	if base.Files, err = s.stockForms(ctx, f.Tree, layers, sight.Ignored); err != nil {
		return Checkpoint{}, err
	}
	return sight.Checkpoint, s.saveBaseline(base)
}

// stockIgnored gives a lane the ignored files of the checkout, and of each layer of extras. The last is the item's own.
// It returns the part of the baseline that says where they came from.
func (s *stocking) stockIgnored(ctx context.Context, f Furnishing, layers []manifest) (baseline, error) {
	if err := s.copyFromCheckout(ctx, f.Anew); err != nil {
		return baseline{}, err
	}
	if err := s.keepTyped(layers); err != nil {
		return baseline{}, err
	}

	base := baseline{Sources: s.source.Files, Ahead: map[string]content{}, Own: f.Own}
	for i, m := range layers {
		isOwn := i == len(layers)-1
		p := unlessChanged
		if isOwn {
			p = regardless
		}
		done, err := s.overlay(ctx, m.without(trackedExtra), f.Tree, p)
		if err != nil {
			return baseline{}, err
		}

		for _, file := range done.Written {
			if !isOwn {
				base.Ahead[file] = m[file].After
			}
		}
	}
	return base, s.removeStrays(ctx)
}

// stockForms gives a lane the directories, modes and bytes of the checkout and of each layer. It returns its inventory.
func (s *stocking) stockForms(ctx context.Context, tree Tree, layers []manifest, survey Survey) (inventory, error) {
	files, err := s.matchCheckout(ctx, survey)
	if err != nil {
		return nil, err
	}

	for _, m := range layers {
		if forms := m.without(ignoredExtra); len(forms) > 0 {
			files = nil
			if _, err := s.overlay(ctx, forms, tree, unlessChanged); err != nil {
				return nil, err
			}
		}
	}
	if files == nil {
		files = s.inventory(survey)
	}
	return files, nil
}

// runCommands runs the setup and the install if they are due, and reports whether either was.
func (s *stocking) runCommands(ctx context.Context, commands Commands) (ran bool, err error) {
	if !s.record.Furnished {
		if ran = commands.Setup != nil; ran {
			if err := s.runSetup(ctx, commands.Setup); err != nil {
				return true, err
			}
		}
		s.record.Furnished = true
		if err := s.saveFurnishings(s.record); err != nil {
			return ran, err
		}
	}

	due := s.installsDue()
	if len(due) == 0 || commands.Install == nil {
		return ran, nil
	}
	return true, s.runInstall(ctx, due, commands.Install)
}
