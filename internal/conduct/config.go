package conduct

import (
	"context"
	"time"

	"leopold/internal/brief"
	"leopold/internal/conduct/checker"
	"leopold/internal/conduct/crew"
	"leopold/internal/conduct/planfile"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/learn"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// Config is all that a run is made from.
type Config struct {
	Records
	Brief *brief.Brief
	// Worktree names the run's own worktree, if that is its checkout.
	Worktree string

	// Wait keeps the run up through a question, and through a usage limit of any length.
	Wait bool
	// Attended keeps it up through a question alone.
	Attended bool
	// Hosted says that the worker is the person's own session, which may forget its item.
	Hosted bool
	// StartEarly lets an item begin on work that has not landed. It suits a run whose workers can do nothing lasting.
	StartEarly bool
	// TryOthers begins with a test call to each agent but the workers' own.
	TryOthers bool

	// Cast looks up who plays a role: its own agent, and then any that takes over at that one's usage limit.
	Cast      func(role.Name) []crew.Player
	Repo      Repo
	Lock      Lock
	Keeper    Keeper
	Inspector Inspector
	Library   learn.Library
	Notify    func(context.Context, journal.Notice) error
}

// Records are what earlier launches have written down, and where this one writes.
type Records struct {
	// State is what the last owner saved, or nil.
	State *journal.State
	// Plan is the plan in force. The file is followed from it.
	Plan *plan.Plan
	// Finished and Decisions are the history so far, oldest first.
	Finished  []journal.Finished
	Decisions []brief.Decision

	Store Store
}

// A Repo is the project's git repository.
type Repo interface {
	Checkout() Workspace
	// Lane opens lane n as it is, or makes it at from. It is fresh until it is furnished.
	Lane(ctx context.Context, n int, from workspace.Tree) (w Workspace, fresh bool, err error)
	RemoveLanes(ctx context.Context, keep []int) error
	// LaneCommits describes what workers with ALLOW_GIT have committed in lanes since a time.
	LaneCommits(ctx context.Context, since time.Time) ([]string, error)

	Diff(ctx context.Context, from, to workspace.Tree, limit int) (workspace.Diff, error)
	Changed(ctx context.Context, from, to workspace.Tree) ([]string, error)
	// Graft returns onto with some files as they are in from.
	Graft(ctx context.Context, onto, from workspace.Tree, wanted workspace.FileFilter) (workspace.Tree, error)
	Merge(ctx context.Context, base, ours, theirs workspace.Tree) (workspace.Merged, error)
	Markers(ctx context.Context, base, tree workspace.Tree) ([]string, error)
	// WriteReviewDiff writes a diff where a reviewer can read it, and returns its path.
	WriteReviewDiff(ctx context.Context, name string, from, to workspace.Tree) (string, error)
	// SaveUnlanded writes a patch where the person can apply it, and returns its path.
	SaveUnlanded(ctx context.Context, name string, from, to workspace.Tree) (string, error)
	// SaveIgnored copies some of the ignored files among extras to where the person can find them.
	// It returns that directory, or "" if there were none, and the extras without them.
	SaveIgnored(name string, extras workspace.Extras, wanted workspace.FileFilter) (string, workspace.Extras, error)
	// Clashes returns the ignored files of own that cannot land on the checkout as it will be once ahead has.
	Clashes(own workspace.Extras, ahead []workspace.Extras) ([]workspace.Clash, error)
	// RefMoves returns the moves of refs since the last call that no token allowed, and whether the branch is another.
	RefMoves(ctx context.Context) (moves []string, switched bool, err error)
}

// A Workspace is the files of the person's checkout or of a lane.
type Workspace interface {
	Dir() string
	Top() string
	Checkpoint(ctx context.Context) (workspace.Checkpoint, error)
	// CheckpointSince keeps in the files of start that have since become ignored.
	CheckpointSince(ctx context.Context, start workspace.Tree) (workspace.Checkpoint, error)
	LeftOut() ([]workspace.LeftOut, error)

	// These are for a lane. Reset gives it a tree, Furnish all else, and Gather finds what else an item has changed.
	Reset(ctx context.Context, base, tree workspace.Tree) error
	Furnish(ctx context.Context, f workspace.Furnishing) (workspace.Checkpoint, error)
	Gather(ctx context.Context, tree workspace.Tree, typed []string) (workspace.Gathered, error)

	// These are for the checkout. Land writes an item's change, and CatchUp runs the installs that are owed for it.
	Land(ctx context.Context, from, to workspace.Tree, extras workspace.Extras) (workspace.Overlaid, error)
	CatchUp(workspace.Commands) error
}

// A Lock keeps sessions and commands within what the person allowed.
type Lock interface {
	crew.Lock
	checker.Shell
	// ScriptDenials returns what has been refused to scripts since the last call.
	ScriptDenials() []gitlock.Denial
	// RemoveStrayTokens removes the tokens that have appeared since the launch, and returns them.
	RemoveStrayTokens() guard.Tokens
	// LiftSandbox has all that starts from now on run without the sandbox.
	LiftSandbox()
	// Release removes the tokens.
	Release() error
}

// An Inspector measures in a change what no check would show.
type Inspector interface {
	// Head returns the tree of HEAD, which Doubts needs as it was when the change began.
	Head(ctx context.Context) (workspace.Tree, error)
	Doubts(ctx context.Context, head, from, to workspace.Tree) ([]evidence.Doubt, error)
	// IgnoredSource looks at files that an item has made in the working tree at top, and that git may ignore.
	IgnoredSource(ctx context.Context, top string, made []string) ([]evidence.Doubt, error)
	// IgnoredDigest changes when the ignored files of the working tree at top do, as by an install.
	IgnoredDigest(ctx context.Context, top string) (string, error)
	// Leaks says where a change in the working tree at top adds a secret from an ignored file, and never quotes it.
	Leaks(ctx context.Context, top string, from, to workspace.Tree) ([]string, error)
	// Reread takes in the secrets that those files have gained.
	Reread(ctx context.Context) error
	// Redact takes those secrets out of a text.
	Redact(string) string
}

// A Store is what a run keeps on disk.
type Store interface {
	planfile.Store

	Save(journal.Snapshot) error
	Record(journal.Event) error
	AddToLedger(journal.Finished) error
	AddDecision(brief.Decision) (brief.Decision, error)
	// RestoreDeleted puts back what has been deleted from .leopold.
	RestoreDeleted() error
	// Tidy removes the kill switch, and what only a live run needs.
	Tidy() error
	Archive() error

	StopRequested() bool
	Inbox() []inbox.Note
	// Discard takes a note out of the inbox, once its effect is saved.
	Discard(inbox.Note) error

	// LatestEvents returns the end of the log.
	LatestEvents() []journal.Event
}
