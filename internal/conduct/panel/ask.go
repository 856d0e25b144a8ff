package panel

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
)

// tries is how many unusable replies a question may get.
const tries = 2

// An Answer is a role's reply, or the lack of one.
type Answer[R role.Reply] struct {
	Reply R
	// Missing says why the role gave no usable reply. That is never a pass.
	Missing string
}

// Missing returns the answer of a role that gave no usable reply, for that reason.
func Missing[R role.Reply](name role.Name, cause error) Answer[R] {
	return Answer[R]{Missing: fmt.Sprintf("The %s gave no usable reply: %v.", name, cause)}
}

// Ask puts a question to a fresh session. An unusable reply is asked for once more, and a session that the API
// rejects is replaced. An error ends the run, or as a crew.RejectedError holds up the item.
func Ask[R role.Reply](ctx context.Context, p *Panel, question role.Question[R]) (Answer[R], error) {
	var subagentCalls atomic.Int64
	whole := agent.Message{
		Text:              question.Message,
		AfterCompaction:   question.Message,
		MaxCalls:          question.Calls,
		AllowSubagentCall: func() bool { return int(subagentCalls.Add(1)) <= crew.SubagentShare*question.Calls },
	}
	message := whole

	var session agent.Session
	// drop ends the session, so that a new one gets the whole question.
	drop := func() {
		if session != nil {
			p.crew.Release(session)
		}
		session = nil
		message = whole
	}
	defer drop()

	askAgain := func(problem error) {
		message.Text = role.AskAgain(problem)
		message.MaxCalls = 2
	}

	var problem error
	var rejections crew.Rejections
	for unusable := 0; unusable < tries; {
		if session == nil {
			session = take[R](p, question.Seat)
		}

		turn, err := session.Send(ctx, message)
		failure, failed := errors.AsType[*agent.Failure](err)
		switch {
		case err == nil:
			var reply R
			if reply, problem = question.Read(turn.Reply); problem == nil {
				return Answer[R]{Reply: reply}, nil
			}
			askAgain(problem)
		case !failed:
			return Answer[R]{}, err
		case failure.Kind == agent.UsageLimit:
			drop() // Another agent takes over, with all of the question's tries.
			continue
		case failure.Kind == agent.Refused:
			return unanswerable[R](question.Role, failure, journal.Error.Because(failure.Detail))
		case failure.Kind == agent.Rejected:
			if stop := rejections.Add(question.Role, failure); stop != nil {
				return unanswerable[R](question.Role, failure, stop)
			}
			p.post.Record(event.Warningf("A fresh %s takes over, since %s", question.Role, failure.Detail))
			drop()
			continue
		case failure.Kind == agent.OutOfTurns:
			problem = errors.New("it used all its turns")
			askAgain(problem)
		default:
			problem = failure
			drop()
		}
		unusable++
	}
	return Missing[R](question.Role, problem), nil
}

// unanswerable returns stop if no item can close without the role, since no other worker would fare better.
func unanswerable[R role.Reply](name role.Name, failure *agent.Failure, stop error) (Answer[R], error) {
	if name == role.Conductor || name == role.Reviewer {
		return Answer[R]{}, stop
	}
	return Missing[R](name, failure), nil
}

// Poll asks questions side by side, and returns the answers in the same order.
func Poll[R role.Reply](ctx context.Context, p *Panel, questions []role.Question[R]) ([]Answer[R], error) {
	answers := make([]Answer[R], len(questions))
	group, ctx := errgroup.WithContext(ctx)
	for i, question := range questions {
		group.Go(func() (err error) {
			answers[i], err = Ask(ctx, p, question)
			return err
		})
	}
	return answers, group.Wait()
}
