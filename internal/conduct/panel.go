package conduct

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

// A silence is a role that gave no usable reply. It is never a pass.
type silence struct {
	role  role.Name
	cause error
}

func (s *silence) Error() string {
	return fmt.Sprintf("The %s gave no usable reply: %v.", s.role, s.cause)
}

// ask puts a question to a fresh session, about an item or with nil about the run. An unusable reply is asked for
// once more; then the error is a *silence. Any other error ends the run.
func ask[R role.Reply](ctx context.Context, r *Run, it *item, question role.Question[R]) (reply R, err error) {
	var session agent.Session
	if it != nil {
		session = it.bench.take(question.Seat)
	}
	defer func() { r.release(session) }()
	message := agent.Message{Text: question.Message, MaxCalls: question.Calls}
	var problem error
	for range 2 {
		if session == nil {
			session = r.seat(it, question.Seat, role.Schema[R]())
		}
		turn, err := r.send(ctx, session, message)
		failure, failed := errors.AsType[*agent.Failure](err)
		switch {
		case err == nil:
			if reply, problem = question.Read(turn.Reply); problem == nil {
				return reply, nil
			}
		case !failed:
			return reply, err
		case failure.Kind == agent.Refused && (question.Role == role.Conductor || question.Role == role.Reviewer):
			// No item can close without these two, and no other worker would fare better.
			return reply, &stop{journal.Error, failure.Detail}
		case failure.Kind == agent.Refused:
			return reply, &silence{question.Role, failure}
		case failure.Kind == agent.OutOfTurns:
			problem = errors.New("it used all its turns")
		default:
			r.release(session)
			session, problem = nil, failure
			continue
		}
		message = agent.Message{Text: role.AskAgain(problem), MaxCalls: 2}
	}
	var none R
	return none, &silence{question.Role, problem}
}

// seat starts a session for a role other than the worker. None of them can write.
func (r *Run) seat(it *item, seat role.Seat, schema json.RawMessage) agent.Session {
	spec := r.spec(it, seat.Role)
	spec.Access, spec.Effort, spec.Model, spec.Schema = seat.Access, seat.Effort, r.settings.ConductorModel, schema
	return r.Panels.Start(r.Lock.Secure(spec, r.spaceOf(it), true))
}

// release closes a session without making anyone wait for it.
func (r *Run) release(session agent.Session) {
	if session != nil {
		r.background.Go(session.Close)
	}
}

// An opinion is one panel member's reply, or its silence.
type opinion[R role.Reply] struct {
	reply   R
	silence *silence
}

// poll puts questions to a panel whose members work side by side, and returns their opinions in the same order.
func poll[R role.Reply](ctx context.Context, r *Run, it *item, questions []role.Question[R]) ([]opinion[R], error) {
	opinions := make([]opinion[R], len(questions))
	members := make([]func(context.Context) error, len(questions))
	for i, question := range questions {
		members[i] = func(ctx context.Context) (err error) {
			opinions[i].reply, err = ask(ctx, r, it, question)
			if errors.As(err, &opinions[i].silence) {
				return nil
			}
			return err
		}
	}
	return opinions, together(ctx, members...)
}

// together runs jobs side by side. The first error ends the others.
func together(ctx context.Context, jobs ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, job := range jobs {
		group.Go(func() error { return job(ctx) })
	}
	return group.Wait()
}

// A bench holds sessions that were started while the worker was busy, so that they answer at once when it is done.
type bench struct {
	mu      sync.Mutex
	waiting map[role.Seat][]agent.Session
}

// fill starts sessions until there are n for the seat.
func (b *bench) fill(seat role.Seat, n int, start func() agent.Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = map[role.Seat][]agent.Session{}
	}
	for len(b.waiting[seat]) < n {
		b.waiting[seat] = append(b.waiting[seat], start())
	}
}

// take returns nil if no session waits for the seat.
func (b *bench) take(seat role.Seat) agent.Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	sessions := b.waiting[seat]
	if len(sessions) == 0 {
		return nil
	}
	b.waiting[seat] = sessions[1:]
	return sessions[0]
}

func (b *bench) clear(r *Run) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, sessions := range b.waiting {
		for _, session := range sessions {
			r.release(session)
		}
	}
	b.waiting = nil
}
