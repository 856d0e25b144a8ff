package panel

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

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

// Ask puts a question to a fresh session. An unusable reply is asked for once more. An error ends the run.
func Ask[R role.Reply](ctx context.Context, p *Panel, question role.Question[R]) (Answer[R], error) {
	var session agent.Session
	release := func() {
		if session != nil {
			p.crew.Release(session)
			session = nil
		}
	}
	defer release()

	message := agent.Message{Text: question.Message, MaxCalls: question.Calls}
	var problem error
	for range 2 {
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
		case !failed:
			return Answer[R]{}, err
		case failure.Kind == agent.Refused:
			return refused[R](question.Role, failure)
		case failure.Kind == agent.OutOfTurns:
			problem = errors.New("it used all its turns")
		default:
			// The session is lost, so a new one gets the whole question.
			problem = failure
			release()
			continue
		}
		message = agent.Message{Text: role.AskAgain(problem), MaxCalls: 2}
	}
	return Missing[R](question.Role, problem), nil
}

// refused ends the run if no item can close without the role, since no other worker would fare better.
func refused[R role.Reply](name role.Name, failure *agent.Failure) (Answer[R], error) {
	if name == role.Conductor || name == role.Reviewer {
		return Answer[R]{}, journal.Error.Because(failure.Detail)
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
