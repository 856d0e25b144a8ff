package journal

import (
	"encoding/json"
	"slices"
	"time"

	"leopold/internal/evidence"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Finished is the ledger's entry for an item that Leopold ticked. The ledger outlives runs.
type Finished struct {
	Version int `json:"version"`
	// Key tells this finish from a later one of the same item.
	Key    string  `json:"key"`
	Run    string  `json:"run"`
	ID     plan.ID `json:"id"`
	Number int     `json:"index"`
	Title  string  `json:"item"`

	Summary string `json:"summary"`
	// Next is what its workers left for the person to do.
	Next []string `json:"next,omitempty"`
	// Before and After are the person's checkout on either side of the item's change. Both are empty if it made none.
	Before workspace.Tree `json:"before,omitempty"`
	After  workspace.Tree `json:"after,omitempty"`
	// Head is the tree of HEAD when it began, and Checked the tree that Checks are about.
	Head    workspace.Tree `json:"head,omitempty"`
	Checked workspace.Tree `json:"checked,omitempty"`
	// Extras are what it brought from a lane beside that change.
	Extras workspace.Extras `json:"extras,omitempty"`
	// Files has the first FilesListed of FileCount changed paths.
	Files     []string `json:"files,omitempty"`
	FileCount int      `json:"file_count,omitempty"`
	// Ignored is what the item did to the person's ignored files, and Shared is as in Progress.
	Ignored IgnoredChanges `json:"ignored,omitzero"`
	Shared  []string       `json:"shared,omitempty"`
	// Omitted names what the item changed that no checkpoint holds.
	Omitted []string        `json:"omitted,omitempty"`
	Checks  CheckResults    `json:"checks,omitempty"`
	Doubts  []AcceptedDoubt `json:"doubts,omitempty"`
	// Notes are the reviewers' findings that did not block.
	Notes []Finding `json:"notes,omitempty"`

	Attempts int `json:"attempts"`
	Spending
	Parts Parts     `json:"agents,omitempty"`
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`

	// Commit is set by `leopold commit`, and Undone by `leopold undo`.
	Commit string `json:"commit,omitempty"`
	Undone bool   `json:"undone,omitempty"`
	// Reversal marks an entry that is no item's work, but the change that took back committed items.
	Reversal bool `json:"reversal,omitempty"`
	// Archived says that it belongs to an earlier mission, and so to no item of the plan. It can still be committed.
	Archived bool `json:"-"`
	// Mission is the same for the entries of one mission, and greater for those of a later one.
	Mission int `json:"-"`
}

// An AcceptedDoubt is one that the conductor let pass, with its reason.
type AcceptedDoubt struct {
	evidence.Doubt
	Why string `json:"why"`
}

// ReadLedger returns the finished items that have not been undone, in the order in which they finished.
// Each has the number that it has in the plan now, which is the one to type, or else the one that it was given.
func ReadLedger(p project.Project) ([]Finished, error) {
	entries, err := ReadChanges(p)
	return slices.DeleteFunc(entries, func(f Finished) bool { return f.Reversal }), err
}

// ReadChanges is ReadLedger with the reversals, and so has all that can be committed.
func ReadChanges(p project.Project) ([]Finished, error) {
	var entries []Finished
	position := map[string]int{}
	archived, mission := 0, 0
	_, err := readLines(p.Path(project.Ledger), 0, func(line []byte) {
		if isMissionEnd(line) {
			archived = len(entries)
			mission++
		}

		var f Finished
		if json.Unmarshal(line, &f) != nil || f.Key == "" {
			return
		}

		if i, seen := position[f.Key]; seen {
			f.Mission = entries[i].Mission
			entries[i] = f
			return
		}
		f.Mission = mission
		position[f.Key] = len(entries)
		entries = append(entries, f)
	})

	for i := range archived {
		entries[i].Archived = true
	}
	renumber(p, entries[archived:])
	return slices.DeleteFunc(entries, func(f Finished) bool { return f.Undone }), err
}

// renumber follows the boxes that have been added to the plan or removed from it since the entries were made.
func renumber(p project.Project, entries []Finished) {
	if len(entries) == 0 {
		return
	}
	current, err := plan.Read(p.Path(project.Plan))
	if err != nil {
		return // The ledger is of use without a plan.
	}

	for i, f := range entries {
		if item := current.Item(f.ID); item != nil {
			entries[i].Number = item.Number
		}
	}
}
