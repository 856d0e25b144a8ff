package conduct

import (
	"context"
	"errors"
	"sync"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// ErrYield is what a hosted worker's Send returns when the message must travel through a hook.
// The run is saved, still active, for the next hook to go on with.
var ErrYield = errors.New("the turn is the session's")

// textLimit bounds each text in the journal.
const textLimit = 12 << 10

// A Run conducts one plan.
type Run struct {
	Config
	settings brief.Settings

	// encore says that the run was complete before this launch.
	encore bool

	// halt ends the work of every item, with the cause.
	halt context.CancelCauseFunc
	// background is what must end before the run does: notifications, and sessions that are closing.
	background sync.WaitGroup
	// queue admits one landing at a time. trunk is held while the checkout is read as a whole or written.
	queue, trunk turnstile
	// reading is held while the inbox is read.
	reading sync.Mutex

	mu   sync.Mutex // guards what follows, and all of State
	plan *plan.Plan
	// planTrouble is the last complaint about PLAN.md, so that it is made once.
	planTrouble string
	memory      memory
	running     map[plan.ID]*item
	parked      map[plan.ID]*stop
	// changed is closed and replaced whenever an item might be able to go on.
	changed chan struct{}
	// limitedUntil is when the usage limit resets, and waiters how many sessions sit out that or an outage.
	limitedUntil time.Time
	waiters      int
}

// New returns a run that has done nothing yet.
func New(c Config) *Run {
	r := &Run{
		Config:   c,
		settings: c.Brief.Settings,
		halt:     func(error) {},
		queue:    make(turnstile, 1),
		trunk:    make(turnstile, 1),
		plan:     c.Plan,
		memory:   recall(c.Finished, c.Decisions),
		running:  map[plan.ID]*item{},
		parked:   map[plan.ID]*stop{},
		changed:  make(chan struct{}),
	}
	r.Plan, r.Finished, r.Decisions = nil, nil, nil
	if r.State != nil && r.State.Items == nil {
		r.State.Items = map[plan.ID]*journal.Progress{}
	}
	return r
}

// Conduct works through the plan until it is complete or must stop. The run has begun, in this process or an earlier one.
// Ending ctx interrupts it.
func (r *Run) Conduct(ctx context.Context) Result {
	work, stopSupervising := r.supervised(ctx)
	err := r.prepare(work)
	if err == nil {
		err = r.schedule(work)
	}
	if err == nil {
		err = r.finalChecks(work)
	}
	if err == nil && r.settings.LearnOnFinish && r.achieved() {
		if err := r.learn(work); err != nil {
			r.warn("Nothing was learned from this run: " + err.Error())
		}
	}
	if err != nil && work.Err() != nil {
		err = context.Cause(work)
	}
	stopSupervising()
	return r.end(context.WithoutCancel(ctx), err)
}

// achieved reports whether completing now is news, to be learned from and archived.
func (r *Run) achieved() bool { return !r.encore && r.State.Iteration > 0 }

// save changes the state and writes it. A failure halts the run, so that only
// a caller who would act in spite of a halt needs the error.
func (r *Run) save(change func(*journal.State)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.State)
	return r.must(r.Store.Save(r.State))
}

// update is save without the writing, for what a resumed run can do without.
func (r *Run) update(change func(*journal.State)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.State)
}

func (r *Run) must(err error) error {
	if err != nil {
		r.halt(err)
	}
	return err
}

func (r *Run) record(e journal.Event) {
	e.Run = r.State.Run
	e.Text, e.Command = clip(e.Text, textLimit), clip(e.Command, textLimit/4)
	_ = r.must(r.Store.Record(e))
}

// clip masks before it cuts, since half a credential is no longer recognised.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Clip(text.Mask(text.Clip(s, 8*limit)), limit)
}

func (r *Run) warn(message string) { r.record(journal.Event{Name: journal.Warning, Text: message}) }

// notify tells the person, without holding up the run or ever failing it.
func (r *Run) notify(title, body string, reason journal.Reason) {
	r.background.Go(func() {
		e := journal.Event{Name: journal.Notify, Title: title, Text: body, Reason: reason}
		if err := r.Notify(context.Background(), title, body, reason); err != nil {
			e.Outcome = journal.Failed
			r.warn("A notification was not delivered: " + err.Error())
		}
		r.record(e)
	})
}

// announceChange wakes whoever waits for an item to be able to go on. The caller holds r.mu.
func (r *Run) announceChange() {
	close(r.changed)
	r.changed = make(chan struct{})
}

// A turnstile is a lock that can be waited for with a context.
type turnstile chan struct{}

func (t turnstile) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turnstile) leave() { <-t }
