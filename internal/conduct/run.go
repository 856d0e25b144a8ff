package conduct

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"leopold/internal/brief"
	"leopold/internal/conduct/checker"
	"leopold/internal/conduct/crew"
	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/learn"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/risk"
)

// ErrYield is what a hosted worker's Send returns when the message must travel through a hook.
// The run is saved, still active, for the next hook to go on with.
var ErrYield = errors.New("the turn is the session's")

// A Run conducts one plan.
type Run struct {
	config   Config
	settings brief.Settings

	books     *books
	desk      *desk
	scheduler *scheduler
	queue     *queue
	overseer  *overseer
	checker   *checker.Checker
	// rate says how risky an item's words are.
	rate func(itemText string) risk.Rating
	// crew and mark are set when Conduct begins.
	crew *crew.Crew
	mark proc.Mark

	// checkoutFiles is held while the checkout is read as a whole or written.
	checkoutFiles *semaphore.Weighted

	// alreadyComplete says that the run was complete before this launch.
	alreadyComplete bool
	// sandboxTrial changes only before any item.
	sandboxTrial sandboxTrial
}

// New returns a run that has done nothing yet.
func New(config Config) *Run {
	books := newBooks(config.Records)
	config.Records = Records{} // The books keep what they need of the history, which may be long.
	config.Lock = trackedLock{
		Lock:     config.Lock,
		keeper:   config.Keeper,
		checkout: config.Repo.Checkout().Top(),
		books:    books,
	}

	settings := config.Brief.Settings
	queue := newQueue(&books.changed, settings.Parallel)
	scheduler := newScheduler(books, queue, settings.Parallel)
	return &Run{
		config:        config,
		settings:      settings,
		books:         books,
		desk:          &desk{books: books, settings: settings, running: scheduler.isRunning},
		scheduler:     scheduler,
		overseer:      &overseer{books: books, send: config.Notify},
		checker:       checker.New(config.Lock, settings.CheckTimeout),
		rate:          risk.Rater(config.Brief.Charter),
		queue:         queue,
		checkoutFiles: semaphore.NewWeighted(1),
	}
}

// State returns the run's state. It is not to be used while Conduct is running.
func (r *Run) State() *journal.State { return r.books.state.state }

// Conduct works through the plan until it is complete or must stop. Ending ctx interrupts it.
// The run has begun, in this process or an earlier one.
func (r *Run) Conduct(ctx context.Context) Result {
	r.mark = r.State().Mark
	r.crew = crew.New(crew.Config{
		Brief:    r.config.Brief,
		Cast:     r.config.Cast,
		Lock:     r.config.Lock,
		Mark:     r.mark,
		Overseer: r.overseer,
		Redact:   r.config.Inspector.Redact,
		Patient:  r.config.Wait,
	})

	r.desk.beforeNote = func() { r.noticePerson(ctx) }

	work, stopSupervising := r.supervise(ctx)
	err := r.work(work)
	if err != nil && work.Err() != nil {
		err = context.Cause(work)
	}
	stopSupervising()

	return r.end(context.WithoutCancel(ctx), err)
}

// work returns nil once the plan is complete and its checks are green.
func (r *Run) work(ctx context.Context) error {
	if err := r.takeCustody(ctx); err != nil {
		return err
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	r.remindOfQuestions()

	// The end of a run may add repairs to the plan, and so may the person meanwhile.
	for pending := true; pending; pending = !r.scheduler.nothingPending() {
		if err := r.schedule(ctx); err != nil {
			return r.suspectCheckout(ctx, err)
		}
		if err := r.finish(ctx); err != nil {
			return err
		}
		if err := r.desk.clear(); err != nil {
			return err
		}
		r.books.refreshPlan()
	}

	if r.settings.LearnOnFinish && r.didWork() {
		if err := learn.Round(ctx, r.newPanel(), r.config.Library, r.books.Record); err != nil {
			r.books.warn("Nothing was learned from this run: %v", err)
		}
	}
	return nil
}

// noticePerson allows for what a person who speaks to the run may just have done, such as put a key in .env.
func (r *Run) noticePerson(ctx context.Context) {
	r.checker.Touch(r.config.Repo.Checkout().Dir())
	if err := r.config.Inspector.Reread(ctx); err != nil && ctx.Err() == nil {
		r.books.warn("Your .env files could not be read again, so a new secret there is not looked for: %v", err)
	}
}

// didWork reports whether completing now is news, to be learned from and archived.
func (r *Run) didWork() bool { return !r.alreadyComplete && r.books.totals().Iteration > 0 }

// checkoutName returns what the person calls the place where finished work goes.
func (r *Run) checkoutName() string {
	if r.config.Worktree != "" {
		return "the worktree " + r.config.Worktree
	}
	return "your checkout"
}

// site returns a workspace as the lock needs to know it.
func (r *Run) site(w Workspace) lock.Site {
	return lock.Site{Dir: w.Dir(), Top: w.Top(), Since: r.books.began}
}

// post returns where sessions work that are no item's.
func (r *Run) post(w Workspace) crew.Post {
	return crew.Post{
		Site:   r.site(w),
		Record: r.books.Record,
		Charge: func(call journal.Charge) { r.overseer.charge(call, nil) },
	}
}

// newPanel returns a panel for questions about the whole run.
func (r *Run) newPanel() *panel.Panel { return panel.New(r.crew, r.post(r.config.Repo.Checkout())) }

// job returns a job for commands that are no item's.
func (r *Run) job(w Workspace) checker.Job {
	return r.jobIn(w, checker.Job{Mark: r.mark.Sub("run"), Record: r.books.Record, Trial: &r.sandboxTrial})
}

// jobIn places a job in a workspace, and gives one in the checkout its way to a copy of that.
func (r *Run) jobIn(w Workspace, job checker.Job) checker.Job {
	job.Site = r.personsSite(w)
	if w.Dir() != r.config.Repo.Checkout().Dir() {
		return job
	}

	// While a check runs in the checkout nothing else does, so a lane is free.
	inCheckout := job
	inCheckout.Copy = func(ctx context.Context) (checker.Job, error) {
		now, err := w.Checkpoint(ctx)
		if err != nil {
			return checker.Job{}, err
		}
		lane, err := r.spareLane(ctx, now.Tree)
		if err != nil {
			return checker.Job{}, err
		}
		return r.jobIn(lane, job), nil
	}
	return inCheckout
}

// together runs jobs side by side. The first error ends the others.
func together(ctx context.Context, jobs ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, job := range jobs {
		group.Go(func() error { return job(ctx) })
	}
	return group.Wait()
}

// paragraphs joins texts with blank lines, and lines with line feeds. Both leave out the empty ones.
func paragraphs(texts ...string) string { return joinPresent(texts, "\n\n") }

func lines(texts ...string) string { return joinPresent(texts, "\n") }

func joinPresent(texts []string, separator string) string {
	present := slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" })
	return strings.TrimSpace(strings.Join(present, separator))
}
