package custody

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/backup"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

func (u *update) ignored() *backup.Store { return backup.Open(u.project, u.owner()) }

func changeTime(p project.Project, file string) time.Time {
	return disk.ChangeTime(filepath.Join(p.Top, file))
}

// Open takes custody for a launch, before anything runs. In a session it is called for each turn.
// Unfinished is the key of the item that was last at work in the checkout, unless that has since been dealt with.
func (k *Keeper) Open(ctx context.Context, run string, began time.Time, unfinished string) error {
	return k.update(func(u *update) error {
		// No tool runs now, whatever a hook that was never called would have said.
		u.endCalls(func(c call) bool { return !c.lingers() }, func(call) time.Time { return u.now })

		if u.Item != nil && u.Item.Key != unfinished {
			if err := u.release(); err != nil {
				return err
			}
		}

		isNew := u.Run != run
		if !isNew && u.Copied {
			u.Terms = k.terms
			return nil
		}

		if isNew {
			if err := u.beginRun(ctx); err != nil {
				return err
			}
		}
		sight, err := u.repo.Checkout().Look(ctx, "")
		if err != nil {
			return err
		}

		u.Run = run
		u.Began = began
		u.Terms = k.terms
		u.Copied = true
		u.Listed = nil
		keepsakes := u.repo.Checkout().Keepsakes(sight.Ignored.BuildOutput, began)
		err = u.noticeIgnored(ctx, sight, keepsakes, func(string) backup.Author { return backup.Person })
		u.Record.SeenAt = u.now
		return err
	})
}

// beginRun forgets any earlier run, which may have been killed, and marks the files that are private in this one.
func (u *update) beginRun(ctx context.Context) error {
	if err := errors.Join(u.release(), u.compareIgnored(), u.ignored().Forget(), u.ignored().Expire()); err != nil {
		return err
	}

	exposed := u.Exposed
	*u.state = state{}
	_, err := u.repo.MarkPrivate(ctx, exposed)
	return err
}

// Leave gives up custody at the end of a launch. The copies that no change needs are removed.
func (k *Keeper) Leave(complete bool) error {
	k.Close()
	return k.update(func(u *update) error {
		u.endCalls(func(call) bool { return true }, func(call) time.Time { return u.now })
		if err := errors.Join(u.release(), u.compareIgnored(), disk.Remove(u.project.Private(briefFile))); err != nil {
			return err
		}

		// No look has seen what landed from lanes. This is done even when the run has been interrupted.
		if u.Lanes {
			if survey, err := u.repo.Checkout().SurveyIgnored(context.Background()); err == nil {
				u.noteExposed(survey)
			}
		}

		u.Copied = false
		if complete {
			return u.ignored().Forget()
		}
		return u.ignored().DropCopies()
	})
}

// compareIgnored puts the changes to the known ignored files down to whoever could have made them.
// It takes no git, so it is done whenever a call begins or ends, and no change can hide behind a later one.
func (u *update) compareIgnored() error {
	return u.withIgnored(func(*backup.Store) error { return nil })
}

// compareAfterCalls is compareIgnored, unless that has been done since the last call ended.
func (u *update) compareAfterCalls() error {
	if u.Acting == backup.Person {
		return nil
	}
	return u.compareIgnored()
}

// noticeIgnored is compareIgnored that also takes in the new files of a look, and any keepsakes.
func (u *update) noticeIgnored(
	ctx context.Context, sight workspace.Sight, keepsakes []string, authorOf func(file string) backup.Author,
) error {
	survey := sight.Ignored
	unsaved := u.listUnsaved(ctx, sight)
	u.noteExposed(survey)
	u.noteUnwatched(survey)

	return u.withIgnored(func(store *backup.Store) error {
		// An older file was in the last checkpoint, and only a new rule has made it ignored.
		isOld := func(file string) bool { return changeTime(u.project, file).Before(u.Record.SeenAt) }
		made := slices.DeleteFunc(store.Notice(survey, authorOf), isOld)
		store.WatchKeepsakes(keepsakes)
		if err := workspace.AddUnsaved(u.project, store.WatchUnsaved(unsaved, authorOf)); err != nil {
			return err
		}
		if justMarked := u.Record.SeenAt.IsZero(); justMarked || u.Lanes {
			return nil
		}
		return u.repo.AddPrivate(made)
	})
}

func (u *update) noteExposed(survey workspace.Survey) {
	u.Exposed = survey.Exposed
	if exposed := u.unnamed("exposed", u.Exposed); len(exposed) > 0 {
		u.tell(event.Warningf("Git no longer ignores %s. Leopold keeps what was there out of reviews and of "+
			"`leopold commit`, but your own `git add -A` would take it.", text.Names(exposed)))
	}
}

func (u *update) withIgnored(also func(*backup.Store) error) error {
	if !u.Copied {
		return nil
	}

	author := u.Acting
	store := u.ignored()
	store.Compare(author)
	if err := errors.Join(also(store), store.Save()); err != nil {
		return fmt.Errorf("watch the ignored files: %w", err)
	}

	if len(u.Calls) > 0 {
		return nil
	}
	u.Acting = backup.Person
	if u.Item == nil && author != backup.Person {
		if err := u.reportRunsChanges(); err != nil {
			return err
		}
		store = u.ignored()
	}

	left, err := store.Keep()
	if err != nil {
		return fmt.Errorf("copy the ignored files: %w", err)
	}
	u.reportLeftOut(left)
	return nil
}

func (u *update) reportLeftOut(left backup.LeftOut) {
	for _, group := range []struct {
		files []string
		why   string
	}{
		{left.TooLarge, "a file that git does not hold is copied only up to 100 MiB"},
		{left.NoRoom, "the files that git does not hold are copied only up to 1 GiB in all"},
		{left.Failed, "copying failed"},
	} {
		if len(group.files) > 0 {
			u.tell(event.Warningf("No copy is kept of %s: %s.", text.Names(group.files), group.why))
		}
	}
}

// reportRunsChanges deals with what a check did while no item was at work. No undo covers that.
func (u *update) reportRunsChanges() error {
	changes, err := u.putBack()
	if changed := u.unnamed("changed", changes.Changed); len(changed) > 0 {
		u.tell(event.Warningf("The run's own checks changed %s, which git does not hold. What was there before is in %s",
			text.Names(changed), u.ignored().Before()))
	}
	u.reportKeepsakes(u.ignored())
	return err
}

// putBack puts back the ignored files that have been deleted, and returns what has been done to any so far.
func (u *update) putBack() (backup.Changes, error) {
	if !u.Copied {
		return u.ignored().Changes(), nil
	}

	store := u.ignored()
	restored, err := store.PutBack()
	if err != nil {
		return backup.Changes{}, fmt.Errorf("put back the ignored files: %w", err)
	}
	if len(restored) > 0 {
		u.tell(event.Warningf("A command deleted %s, which git does not hold. Leopold put back its copy.",
			text.Names(restored)))
	}
	return store.Changes(), nil
}

// WithWritten returns written with the files that a call is about to make in the working tree at top, where no
// survey will look. A file that a model types is no build output, whatever its directory is called.
func WithWritten(written []string, top string, call agent.ToolCall) []string {
	for _, file := range filesOf(top, call) {
		isNew := !disk.Exists(filepath.Join(top, file)) && !slices.Contains(written, file)
		if isNew && project.IsBuildOutput(file) && len(written) < journal.FilesListed {
			written = append(written, file)
		}
	}
	return written
}

// Told notes that the item's worker has heard which ignored files were put back.
func (k *Keeper) Told() error {
	return k.update(func(u *update) error { return u.ignored().Told() })
}

// Ignored returns the ignored files as the run would find them now, with the changes of the item that has a key.
// Nothing is saved, so a command can use it beside a run.
func Ignored(p project.Project, key string) *backup.Store {
	store := backup.Open(p, backup.Owner(key))
	if s := readState(p); s.owner() == backup.Owner(key) {
		store.Compare(s.Acting)
	}
	return store
}
