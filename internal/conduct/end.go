package conduct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/text"
)

// A stop is an error that ends the run, or holds up one item, for a reason that the person is told.
type stop struct {
	reason journal.Reason
	detail string
}

func (s *stop) Error() string { return strings.TrimSpace(s.reason.Headline() + ". " + s.detail) }

// Stop returns a cause that ends a run for that reason, when the run's context is cancelled with it.
func Stop(reason journal.Reason, detail string) error { return &stop{reason, detail} }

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

// end leaves nothing running and nothing unlocked, and says why the run is over.
func (r *Run) end(ctx context.Context, cause error) Result {
	r.background.Wait()
	if errors.Is(cause, ErrYield) {
		if cause = r.save(func(*journal.State) {}); cause == nil {
			return Result{Yielded: true}
		}
	}
	r.Lock.Sweep(r.State.Mark)
	r.reportBreaches()
	r.refreshPlan()
	if err := r.leaveWorkspaces(ctx, cause == nil); err != nil {
		r.warn("The workspaces were not tidied: " + err.Error())
	}
	if refused, ok := errors.AsType[refusal](cause); ok {
		// Nothing ran, so the tokens stay for the run that will.
		return Result{Refused: refused.error, Unsaved: r.save(func(s *journal.State) { s.Active = false })}
	}
	ending := explain(cause)
	if cause == nil {
		ending.detail = r.board().leftOpen()
	}
	result := Result{Reason: ending.reason, Unsaved: errors.Join(r.Lock.Release(), r.save(func(s *journal.State) {
		s.Active, s.Wait, s.StoppedReason, s.StoppedDetail = false, nil, ending.reason, clip(ending.detail, textLimit)
	}))}
	r.record(journal.Event{
		Name: journal.Stop, Reason: ending.reason, Text: paragraph(ending.detail, ending.reason.Next()), USD: r.State.SpentUSD, Seconds: r.State.ElapsedSeconds,
	})
	body := paragraph(ending.detail, r.tally(), ending.reason.Next())
	r.notify(ending.reason.Headline(), body, ending.reason)
	r.background.Wait()
	if ending.reason == journal.PlanComplete && r.settings.OnFinish == brief.Archive && r.achieved() {
		result.Unsaved = errors.Join(result.Unsaved, r.Store.Archive())
	}
	result.Summary = paragraph(ending.reason.Headline()+".", body)
	return result
}

func paragraph(lines ...string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

func explain(cause error) *stop {
	if known, ok := errors.AsType[*stop](cause); ok {
		return known
	}
	switch {
	case cause == nil:
		return &stop{reason: journal.PlanComplete}
	case errors.Is(cause, context.Canceled):
		return &stop{reason: journal.Interrupted}
	default:
		return &stop{journal.Error, cause.Error()}
	}
}

func (r *Run) tally() string {
	spent := text.Dollars(r.State.SpentUSD)
	if r.State.Estimated {
		spent += " (estimate)"
	}
	total := len(r.plan.Items)
	return fmt.Sprintf("%d of %s done, %s spent.", total-r.plan.Open(), text.Count(total, "item"), spent)
}

// pause notes how an item that is not running has left the checkout.
func (r *Run) pause(ctx context.Context, progress *journal.Progress) error {
	if !progress.UsesCheckout() || progress.Start.Tree == "" || progress.Paused != "" {
		return nil
	}
	now, err := r.Repo.Checkout().CheckpointSince(ctx, progress.Start.Tree)
	if err != nil {
		return err
	}
	return r.save(func(*journal.State) { progress.Paused, progress.Latest = now.Tree, now.Tree })
}

// leaveWorkspaces notes where unfinished work stands, and removes the lanes that hold none.
func (r *Run) leaveWorkspaces(ctx context.Context, complete bool) error {
	var keep []int
	for _, id := range r.State.Unfinished() {
		progress := r.State.Items[id]
		switch {
		case complete:
			if err := r.abandon(ctx, id); err != nil {
				return err
			}
		case progress.Lane > 0:
			keep = append(keep, progress.Lane)
		default:
			if err := r.pause(ctx, progress); err != nil {
				return err
			}
		}
	}
	slices.Sort(keep)
	return errors.Join(r.Repo.RemoveLanes(ctx, keep), r.nameLaneCommits(ctx))
}

func (r *Run) nameLaneCommits(ctx context.Context) error {
	commits, err := r.Repo.LaneCommits(ctx, r.State.StartedAt)
	if len(commits) > 0 {
		r.warn("Commits made in lanes are on no branch, since an item lands as uncommitted changes. " +
			"`git reflog LEOPOLD_LANE_HEAD` has them for 30 days: " + text.Names(commits))
	}
	return err
}
