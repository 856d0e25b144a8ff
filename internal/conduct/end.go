package conduct

import (
	"context"
	"errors"
	"fmt"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/text"
)

// A refusal is a set-up that cannot work, found before anything was spent.
type refusal struct{ error }

// A Result is how Conduct ended.
type Result struct {
	// Yielded says that the run goes on in the hosted worker. Nothing else is set.
	Yielded bool
	// Refused is why nothing could run. There is then no reason.
	Refused error
	Reason  journal.Reason
	// Summary says what happened and what to type next.
	Summary string
	// Unsaved is what went wrong in writing the end down.
	Unsaved error
}

// end leaves nothing running and nothing unlocked, and says why the run is over. A nil cause is a complete plan.
func (r *Run) end(ctx context.Context, cause error) Result {
	r.crew.Wait()
	r.overseer.sending.Wait()
	if errors.Is(cause, ErrYield) {
		if cause = r.books.flush(); cause == nil {
			return Result{Yielded: true}
		}
	}

	r.config.Lock.Sweep(r.mark)
	r.reportScripts()
	r.books.refreshPlan()
	complete := cause == nil
	if err := errors.Join(r.leaveWorkspaces(ctx, complete), r.config.Keeper.Leave(complete)); err != nil {
		r.books.warn("The workspaces were not tidied: %v", err)
	}

	if refused, ok := errors.AsType[refusal](cause); ok {
		// Nothing ran, so the tokens stay for the run that will.
		return Result{Refused: refused.error, Unsaved: r.books.save(func(s *journal.State) { s.Active = false })}
	}
	return r.stop(r.explain(cause))
}

func (r *Run) explain(cause error) *journal.StopError {
	if known, ok := errors.AsType[*journal.StopError](cause); ok {
		return known
	}

	switch {
	case cause == nil:
		var leftOpen string
		r.scheduler.look(func(b *board) { leftOpen = b.leftOpen() })
		return journal.PlanComplete.Because(leftOpen)
	case errors.Is(cause, context.Canceled):
		return journal.Interrupted.Because("")
	default:
		return journal.Error.Because(cause.Error())
	}
}

// stop unlocks the project, writes the end down and tells the person.
func (r *Run) stop(why *journal.StopError) Result {
	unsaved := errors.Join(r.config.Lock.Release(), r.books.store.Tidy(), r.books.save(func(s *journal.State) {
		s.Active = false
		s.Wait = nil
		if why.Reason == journal.PlanComplete {
			s.Steering = nil // It is unmasked, and nobody is left to hear it.
		}
		s.StoppedReason = why.Reason
		s.StoppedCause = why.Cause().Clip(journal.TextLimit / 2)
		s.StoppedDetail = text.MaskAndClip(why.Cause().String(), journal.TextLimit)
	}))
	r.books.Record(event.Stop(r.books.totals()))

	headline := why.Reason.Headline()
	body := lines(why.Cause().String(), r.tally(), r.books.totals().Next())
	r.overseer.Notify(journal.Notice{Title: headline, Body: body, Reason: why.Reason})
	r.overseer.sending.Wait()

	if why.Reason == journal.PlanComplete && r.settings.OnFinish == brief.Archive && r.didWork() {
		unsaved = errors.Join(unsaved, r.books.store.Archive())
	}
	return Result{Reason: why.Reason, Summary: lines(headline+".", body), Unsaved: unsaved}
}

func (r *Run) tally() string {
	totals := r.books.totals()
	spent := totals.Cost() + totals.SpendNote()

	p := r.books.plan.Plan()
	return fmt.Sprintf("%d of %s done, %s spent.", len(p.Items)-p.Open(), text.Count(len(p.Items), "item"), spent)
}

// leaveWorkspaces notes where unfinished work stands, and removes the lanes that hold none.
func (r *Run) leaveWorkspaces(ctx context.Context, complete bool) error {
	for _, id := range r.State().Unfinished() {
		it := r.begunItem(id)
		leave := it.place.pause
		if complete {
			leave = it.abandon
		}
		if err := leave(ctx); err != nil {
			return err
		}
	}
	return errors.Join(r.config.Repo.RemoveLanes(ctx, lanesInUse(r.State())), r.nameLaneCommits(ctx))
}

func (r *Run) nameLaneCommits(ctx context.Context) error {
	commits, err := r.config.Repo.LaneCommits(ctx, r.books.began)
	if len(commits) > 0 {
		r.books.warn("Commits made in lanes are on no branch, since an item lands as uncommitted changes. "+
			"`git reflog LEOPOLD_LANE_HEAD` has them for 30 days: %s", text.Names(commits))
	}
	return err
}
