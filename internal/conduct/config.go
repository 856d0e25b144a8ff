// Package conduct is the run: which item is next, when to stop, and the life of one item.
//
// It reaches the world only through the interfaces of Config, so its tests run on fakes.
// It saves before it acts, and every step can be taken again, so a run may be killed at any instant.
package conduct

import (
	"context"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// Config is all that a run is made from.
type Config struct {
	Brief *brief.Brief
	// Plan is the plan in force. The file is followed from it.
	Plan *plan.Plan
	// State is what the last owner saved, or nil.
	State *journal.State
	// Finished and Decisions are the history so far, oldest first.
	Finished  []journal.Finished
	Decisions []brief.Decision

	// Wait keeps the run up through a question and through a usage limit of any length. Attended does so for questions alone.
	Wait, Attended bool
	// Hosted says that the worker is the person's own session, which may forget its item.
	Hosted bool

	// Workers start the workers, and Panels every other role.
	Workers, Panels agent.Agent
	Repo            Repo
	Lock            Lock
	Store           Store
	Notify          func(ctx context.Context, title, body string, reason journal.Reason) error
}

// A Repo is the project's git repository.
type Repo interface {
	Checkout() Workspace
	// Lane opens lane n as it is, or makes it at from. It is fresh until it is marked ready.
	Lane(ctx context.Context, n int, from workspace.Tree) (w Workspace, fresh bool, err error)
	RemoveLanes(ctx context.Context, keep []int) error
	// LaneCommits describes what workers with ALLOW_GIT have committed in lanes since a time.
	LaneCommits(ctx context.Context, since time.Time) ([]string, error)

	Diff(ctx context.Context, from, to workspace.Tree, limit int) (workspace.Diff, error)
	Merge(ctx context.Context, base, ours, theirs workspace.Tree) (workspace.Merged, error)
	Markers(ctx context.Context, base, tree workspace.Tree) ([]string, error)
	// Exhibit writes a diff where a reviewer can read it, and Shelve where the person can apply it. Both return the path.
	Exhibit(ctx context.Context, name string, from, to workspace.Tree) (string, error)
	Shelve(ctx context.Context, name string, from, to workspace.Tree) (string, error)
	// Drift returns the moves of refs since the last call that no token allowed, and whether the branch is another.
	Drift(ctx context.Context) (moves []string, switched bool, err error)
}

// A Workspace is the person's checkout or a lane.
type Workspace interface {
	Dir() string
	Top() string
	Checkpoint(ctx context.Context) (workspace.Checkpoint, error)
	// CheckpointSince keeps in the files of start that have since become ignored.
	CheckpointSince(ctx context.Context, start workspace.Tree) (workspace.Checkpoint, error)
	Reset(ctx context.Context, base, tree workspace.Tree) error
	Apply(ctx context.Context, from, to workspace.Tree) error
	MarkReady() error
}

// A Lock keeps sessions and commands within what the person allowed.
type Lock interface {
	// Secure puts a session under the lock.
	Secure(spec agent.Spec, w Workspace, readOnly bool) agent.Spec
	// Shell runs a command under the lock. What it printed is returned even with an error.
	Shell(ctx context.Context, w Workspace, command string, mark proc.Mark) (Exit, error)
	// Breaches returns, as events, what scripts have tried since the last call.
	Breaches() []journal.Event
	Sweep(mark proc.Mark)
	// Release removes the tokens and the kill switch.
	Release() error
}

// An Exit is how a command ended. Its output is bounded.
type Exit struct {
	Code   int
	Output string
	// Denied says that the lock did not let it run.
	Denied bool
}

// A Store is .leopold.
type Store interface {
	Save(*journal.State) error
	Record(journal.Event) error
	Enter(journal.Finished) error
	Decide(brief.Decision) (brief.Decision, error)
	Archive() error

	ReadPlan() ([]byte, error)
	// KeepPlan records the plan in force, and WritePlan puts it in PLAN.md,
	// or returns disk.ErrChanged if that is no longer as it was.
	KeepPlan(source []byte) error
	WritePlan(was, source []byte) error
	// Mend puts back what has been deleted.
	Mend() error

	StopRequested() bool
	Inbox() []journal.Note
	// Discard takes a note out of the inbox, once its effect is saved.
	Discard(journal.Note) error

	// Log is the end of the run's events, a line each.
	Log() []string
	// Sources are the records of how the person decides, and Propose offers them the rules learned from those.
	Sources(ctx context.Context) []role.Source
	Propose([]brief.Amendment) (added int, err error)
}
