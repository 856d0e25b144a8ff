package claude

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"leopold/internal/agent"
	"leopold/internal/proc"
)

const (
	// startTimeout leaves room for the person's SessionStart hooks and MCP servers.
	startTimeout = 3 * time.Minute
	// interruptWait is how long Send waits for an interrupted turn to end. After that the next Send does.
	interruptWait = 700 * time.Millisecond
	// hungAfter is how long an interrupted turn may take to end before the process counts as hung.
	hungAfter = 10 * time.Second
	// exitWait is how long an idle process has to leave by itself.
	exitWait = time.Second
)

type session struct {
	spec  agent.Spec
	link  *link
	meter *meter
	gate  *gate
	// announceName is nil unless the conversation is new and kept.
	announceName func()

	// ready is closed when the handshake is over; unfit then says why it failed, if it did.
	ready chan struct{}
	unfit error
	// helpers are the goroutines that may call the Spec's callbacks.
	helpers sync.WaitGroup
	// limitEnds is when the usage limit resets, which is announced only when it changes. It is the reader's alone.
	limitEnds time.Time

	mu sync.Mutex
	// turn is the latest turn, which may have ended.
	turn *turn
	// farewell is the result that Claude Code sends when it cannot start.
	farewell result
}

// Start starts a Claude Code process and greets it in the background.
func (p *program) Start(spec agent.Spec) agent.Session {
	if spec.Observe == nil {
		spec.Observe = func(agent.Activity) {}
	}
	id := agent.SessionID(uuid.NewString())
	l, err := connect(p.command(spec, id))
	if err != nil {
		return stillborn{startFailure(err.Error())}
	}
	s := &session{
		spec: spec, link: l, ready: make(chan struct{}), gate: newGate(spec, l),
		meter: &meter{link: l, charge: spec.Charge, subscription: p.billing.Subscription},
	}
	if spec.Named != nil && spec.Resume == "" {
		s.announceName = sync.OnceFunc(func() { spec.Named(id) })
	}
	go l.serve(s.handle)
	go func() {
		defer close(s.ready)
		s.unfit = s.greet(lookup(p.env, "PATH"))
	}()
	return s
}

// A stillborn session is one whose process could not be started.
type stillborn struct{ failure *agent.Failure }

func (s stillborn) Send(context.Context, agent.Message) (agent.Turn, error) {
	return agent.Turn{}, s.failure
}

func (stillborn) Close() {}

func (s *session) greet(inheritedPath string) error {
	ctx, cancel := proc.WithAwakeTimeout(context.Background(), startTimeout, noAnswer(startTimeout))
	defer cancel()
	hooks, err := call[struct {
		Applied    bool `json:"hooks_applied"`
		FailClosed bool `json:"hook_on_failure_supported"`
	}](ctx, s.link, initialize(s.spec))
	if err == nil && (!hooks.Applied || !hooks.FailClosed) {
		err = errors.New("it did not take the hooks that guard its tools; run `claude update`")
	}
	if err == nil && s.spec.Access == agent.Work {
		err = cmp.Or(s.defendEnv(ctx, inheritedPath), s.gate.routeCommands(ctx))
	}
	if err == nil && s.spec.Resume != "" {
		err = s.meter.skipEarlierUsage(ctx)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errClosed):
		return s.death(agent.Refused)
	default:
		s.link.process.Stop()
		return startFailure(err.Error())
	}
}

// death explains a closed link. The kind is the one to give when nothing says more.
func (s *session) death(kind agent.Kind) *agent.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return exitFailure(kind, s.farewell, s.link.err)
}

func (s *session) latest() *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

// Send implements agent.Session.
func (s *session) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	if err := s.awaitIdle(ctx); err != nil {
		return agent.Turn{}, err
	}
	if s.announceName != nil {
		s.announceName()
	}
	// A *Failure as the cause cuts the turn short from within.
	within, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := newTurn(within, abort, message)
	s.mu.Lock()
	s.turn = t
	s.mu.Unlock()
	_ = s.link.send(userFrame{Type: "user", UUID: t.uuid, ClientComposed: true, Message: userMessage{"user", message.Text}}) // Strings always encode.
	if s.spec.IdleTimeout > 0 {
		go t.watchForStall(s.spec.IdleTimeout)
	}
	select {
	case <-t.ended:
		return t.outcome()
	case <-s.link.closed:
		if isClosed(t.ended) {
			return t.outcome()
		}
		abort(s.death(agent.Ended))
	case <-within.Done():
		s.interrupt(t)
	}
	return t.outcome()
}

// awaitIdle waits for the handshake, and for a turn that was interrupted to end.
func (s *session) awaitIdle(ctx context.Context) error {
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	if last := s.latest(); last != nil {
		select {
		case <-last.ended:
		case <-s.link.closed:
		case <-ctx.Done():
		case <-time.After(hungAfter):
			s.link.process.Stop()
			return &agent.Failure{Kind: agent.Ended, Detail: "Claude Code stopped responding"}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.unfit
}

func (s *session) interrupt(t *turn) {
	go func() {
		// A message that had not yet begun its turn is dropped, and gets no result.
		dropped, _ := call[struct {
			UUIDs []string `json:"cancelled"`
		}](context.Background(), s.link, request{Subtype: "interrupt", CancelQueued: true}) // If it fails, the turn does not end, and awaitIdle acts on that.
		if len(dropped.UUIDs) > 0 {
			t.end()
		}
	}()
	select {
	case <-t.ended:
	case <-s.link.closed:
	case <-time.After(interruptWait):
	}
}

// Close implements agent.Session.
func (s *session) Close() {
	// The end of input is the quickest way out, but a process in mid-turn would ignore it.
	if last := s.latest(); isClosed(s.ready) && (last == nil || isClosed(last.ended)) {
		s.link.stdin.Close()
		select {
		case <-s.link.process.Done():
		case <-time.After(exitWait):
		}
	}
	s.link.process.Stop()
	<-s.link.closed
	<-s.ready
	s.helpers.Wait()
}
