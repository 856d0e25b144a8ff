package custody

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/backup"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A Restore is what one `leopold restore` has removed. It leaves this for the run to journal,
// since in a sandbox it can write neither the journal nor a reflog.
type Restore struct {
	// Files have gone from how they are in the tree From to how they are in To.
	Files    []string `json:"files,omitempty"`
	From, To workspace.Tree
	// Ignored are the ignored files that it has overwritten, and Displaced is the directory that has them as they were.
	Ignored   []string `json:"ignored,omitempty"`
	Displaced string   `json:"displaced,omitempty"`
}

// restoresDir is in the git directory of the checkout or the lane at top, which is open to a worker there.
func restoresDir(top string) string {
	here, _ := project.Find(top) // A lane has no brief, and is found all the same.
	return filepath.Join(here.GitDir, "leopold-restores")
}

// NewRestore returns a path that no earlier restore at top has used, for its note and for what it displaces.
func NewRestore(top string) string {
	return filepath.Join(restoresDir(top), time.Now().UTC().Format("20060102T150405.000000Z"))
}

// Note leaves word of the restore for which NewRestore gave a path.
func (r Restore) Note(path string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return disk.Replace(path+".json", data, 0o600)
}

// ReportRestores journals how to get back what each restore at top has removed, and saves that from git gc.
func (k *Keeper) ReportRestores(ctx context.Context, top string, record func(journal.Event)) error {
	dir := restoresDir(top)
	entries, _ := os.ReadDir(dir) // No directory, no restores.
	for _, entry := range entries {
		note := filepath.Join(dir, entry.Name())
		if filepath.Ext(note) != ".json" {
			continue
		}

		var r Restore
		if disk.ReadJSON(note, &r) == nil {
			if r.Displaced != "" && top != k.project.Top {
				r.Displaced = k.outOfLane(strings.TrimSuffix(note, ".json"))
			}
			if err := k.reportRestore(ctx, r, record); err != nil {
				return fmt.Errorf("keep what `leopold restore` removed: %w", err)
			}
		}
		if err := disk.Remove(note); err != nil {
			return err
		}
	}
	return backup.RemoveExpired(dir)
}

// outOfLane moves what a restore has displaced to where it outlives the lane, if it can, and returns where it is.
func (k *Keeper) outOfLane(displaced string) string {
	home := restoresDir(k.project.Top)
	kept := filepath.Join(home, filepath.Base(displaced))
	if os.MkdirAll(home, 0o700) != nil || os.Rename(displaced, kept) != nil {
		return displaced
	}
	return kept
}

func (k *Keeper) reportRestore(ctx context.Context, r Restore, record func(journal.Event)) error {
	if len(r.Files) > 0 {
		if err := errors.Join(k.repo.Protect(ctx, r.From), k.repo.Protect(ctx, r.To)); err != nil {
			return err
		}
		e := event.Warningf("`leopold restore` took back the changes to %s. To get them back:", text.Names(r.Files))
		e.Command = k.repo.Checkout().ApplyCommand(r.To, r.From)
		record(e)
	}

	if r.Displaced != "" {
		record(event.Warningf("`leopold restore` overwrote %s, which git does not hold. What was there is in %s",
			text.Names(r.Ignored), r.Displaced))
	}
	return nil
}
