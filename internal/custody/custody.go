// Package custody looks after the person's files in their checkout while a run works there.
//
// It is told when each of a worker's tools, and each check, begins and ends. What changes between the two is the
// item's doing, and what changes at other times is the person's. From that it keeps three things:
//
//   - the person's edits, which stay out of the item's change (package authorship)
//   - their files that no checkpoint holds, which are copied, and put back if they are deleted (package backup)
//   - the wording of their brief, which no command may change
//
// All that it knows is on disk, since in a session each hook is a process of its own.
package custody

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"leopold/internal/authorship"
	"leopold/internal/backup"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// The files in the project's private directory.
const (
	stateFile = "custody.json"
	lockFile  = "custody.lock"
	clockFile = "clock"
	briefFile = "brief.json"
)

// Config is what a keeper is made from.
type Config struct {
	Project project.Project
	// Repo may be nil. It is then opened if it is needed, which spares most hooks a process.
	Repo *workspace.Repo
	// Record journals an event.
	Record func(journal.Event)
	// Terms are needed only by a keeper that is opened.
	Terms Terms
}

// Terms are what a keeper needs to know of a launch.
type Terms struct {
	// WorkersMoveGit says that the lock lets a worker pull and merge, so that these need not be the person's doing.
	WorkersMoveGit bool `json:"workers_move_git,omitempty"`
	// Lanes says that items land from lanes, so that a new file need not be the person's either.
	Lanes bool `json:"lanes,omitempty"`
}

// A Keeper has custody of one checkout. It is safe for concurrent use, also by several processes.
type Keeper struct {
	project project.Project
	record  func(journal.Event)
	terms   Terms

	// mu admits one update at a time within the process, and guards repo.
	mu   sync.Mutex
	repo *workspace.Repo

	// background is the work that follows a tracked call. It ends when stop is called.
	background sync.WaitGroup
	running    context.Context
	stop       context.CancelFunc
}

// New returns a keeper that has done nothing yet. A caller of Track must Close it.
func New(config Config) *Keeper {
	k := &Keeper{project: config.Project, repo: config.Repo, record: config.Record, terms: config.Terms}
	k.running, k.stop = context.WithCancel(context.Background())
	return k
}

// Close ends the keeper's work in the background.
func (k *Keeper) Close() {
	k.stop()
	k.background.Wait()
}

// A state is all that is remembered from one update to the next.
type state struct {
	Run   string    `json:"run"`
	Began time.Time `json:"began"`
	Terms
	// Copied says that the ignored files have their copies, as they do from a launch to a clean stop.
	Copied bool `json:"copied,omitempty"`

	// Item is the one that works in the checkout, if any does, and Record follows the checkout for it.
	Item   *Item             `json:"item,omitempty"`
	Record authorship.Record `json:"record"`

	// Calls may be changing files now, and Spans are those that have ended since the last look.
	Calls []call            `json:"calls,omitempty"`
	Spans []authorship.Span `json:"spans,omitempty"`
	// Acting is whose call has run since the ignored files were last compared. If none has, it is the person.
	Acting backup.Author `json:"acting,omitempty"`
	// Written is what WithWritten has noted for the item.
	Written []string `json:"written,omitempty"`
	// Strays are the processes that commands have left running.
	Strays []proc.Identity `json:"strays,omitempty"`
	// Lull holds their calls for as long as they write nothing.
	Lull lull `json:"lull,omitzero"`

	// QuietSince is when the last call or look ended, and GlanceTook how long the last glance took.
	QuietSince time.Time     `json:"quiet_since,omitzero"`
	GlanceTook time.Duration `json:"glance_took,omitempty"`
	// Unwatched are the ignored paths that the last look passed over, and Vast says that the rest is too much to walk.
	Unwatched []string `json:"unwatched,omitempty"`
	Vast      bool     `json:"vast,omitempty"`
	// Rewords says of each check that has run, by its digest, whether it has changed the brief's words.
	Rewords map[string]bool `json:"rewords,omitempty"`
	// Exposed are the private files that git has ceased to ignore during the run. They stay private in the next.
	Exposed []string `json:"exposed,omitempty"`
	// Listed has the fingerprints that the places of unsaved files had when they were last listed.
	Listed map[string]string `json:"listed,omitempty"`
	// Named has what the person has been warned of, so that it is said once.
	Named []string `json:"named,omitempty"`
}

// An Item is one go at an item of the plan, from its first attempt to its tick.
type Item struct {
	// Key is the one that its entry in the ledger has, or will have.
	Key    string  `json:"key"`
	ID     plan.ID `json:"id"`
	Number int     `json:"index"`
	Title  string  `json:"title"`
}

// owner returns whose changes those of calls are. Between items, the run's own checks are all that runs.
func (s *state) owner() backup.Owner {
	if s.Item != nil {
		return backup.Owner(s.Item.Key)
	}
	return backup.Owner("run-" + s.Run)
}

// readState returns an empty state if there is none, or a power cut has damaged it.
func readState(p project.Project) *state {
	s := &state{}
	if disk.ReadJSON(p.Private(stateFile), s) != nil {
		return &state{}
	}
	return s
}

// An update is the keeper with its state in hand, and nobody else at work on it.
type update struct {
	*Keeper
	*state
	// now is when it began, by the file system's clock.
	now time.Time
}

// update has change work on the state, and saves that if all went well.
func (k *Keeper) update(change func(*update) error) error {
	k.mu.Lock()
	defer k.mu.Unlock()

	if err := os.MkdirAll(k.project.Private(), 0o700); err != nil {
		return fmt.Errorf("watch the checkout: %w", err)
	}
	lock := flock.New(k.project.Private(lockFile))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("watch the checkout: %w", err)
	}
	defer lock.Unlock() //nolint:errcheck // Closing its file unlocks it, whatever else goes wrong.

	u := &update{Keeper: k, state: readState(k.project)}
	if err := u.endAbandonedCalls(); err != nil {
		return err
	}
	var err error
	if u.now, err = k.tick(); err != nil {
		return err
	}
	u.endLingeringCalls()

	if err := change(u); err != nil {
		return err
	}
	data, err := json.Marshal(u.state)
	if err != nil {
		return err
	}
	return disk.ReplaceUnsynced(k.project.Private(stateFile), data, 0o600)
}

// tick returns the time by the clock that stamps the checkout's files. That is coarser than the machine's own,
// and on a network share or in a container it may be another machine's.
func (k *Keeper) tick() (time.Time, error) {
	file, err := os.OpenFile(k.project.Private(clockFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString("\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("read the file system's clock: %w", err)
	}
	return lastTick(k.project), nil
}

func lastTick(p project.Project) time.Time { return disk.ChangeTime(p.Private(clockFile)) }

// tell journals an event about the item, if there is one.
func (u *update) tell(e journal.Event) {
	e.Run = u.Run
	if u.Item != nil {
		e = (&journal.Progress{Number: u.Item.Number, Title: u.Item.Title}).About(u.Item.ID, e)
	}
	u.record(e)
}

func (u *update) openRepo(ctx context.Context) (err error) {
	if u.repo == nil {
		u.repo, err = workspace.Open(ctx, u.project)
	}
	return err
}
