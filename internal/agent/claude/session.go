package claude

import (
	"context"
	"errors"
	"fmt"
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

// A session is an agent.Session on one Claude Code process.
type session struct {
	spec  agent.Spec
	link  *link
	meter *meter
	gate  *gate
	// announceName is nil unless the conversation is new and kept.
	announceName func()

	// ready is closed when the handshake is over; handshakeErr then says why it failed, if it did.
	ready        chan struct{}
	handshakeErr error
	// callbacks are the goroutines that may call the Spec's callbacks.
	callbacks sync.WaitGroup
	// limitResets is when the usage limit resets, which is announced only when it changes.
	// Only the goroutine that reads frames uses it.
	limitResets time.Time

	mu sync.Mutex
	// turn is the latest turn, which may have ended.
	turn *turn
	// startupResult is the result that Claude Code sends when it cannot start.
	startupResult result
}

// Start starts a Claude Code process and shakes hands with it in the background.
func (p *program) Start(spec agent.Spec) agent.Session {
	if spec.Observe == nil {
		spec.Observe = func(agent.Activity) {}
	}

	id := agent.SessionID(uuid.NewString())
	l, err := connect(p.command(spec, id))
	if err != nil {
		return unstarted{startFailure(err.Error())}
	}
	s := &session{
		spec:  spec,
		link:  l,
		meter: &meter{link: l, charge: spec.Charge, subscription: p.billing.Subscription},
		gate:  newGate(spec, l),
		ready: make(chan struct{}),
	}
	if spec.Named != nil && spec.Resume == "" {
		s.announceName = sync.OnceFunc(func() { spec.Named(id) })
	}

	go l.serve(s.handle)
	go func() {
		defer close(s.ready)
		s.handshakeErr = s.handshake(lookup(p.env, "PATH"))
	}()
	return s
}

// An unstarted session is one whose process could not be started.
type unstarted struct{ failure *agent.Failure }

func (s unstarted) Send(context.Context, agent.Message) (agent.Turn, error) {
	return agent.Turn{}, s.failure
}

func (unstarted) Close() {}

// handshake returns nil or an *agent.Failure. A process that cannot be set up is stopped.
func (s *session) handshake(inheritedPath string) error {
	ctx, cancel := proc.WithAwakeTimeout(context.Background(), startTimeout, noAnswer(startTimeout))
	defer cancel()

	switch err := s.setUp(ctx, inheritedPath); {
	case err == nil:
		return nil
	case errors.Is(err, errClosed):
		return s.explainExit(agent.Refused)
	default:
		s.link.process.Stop()
		return startFailure(err.Error())
	}
}

func (s *session) setUp(ctx context.Context, inheritedPath string) error {
	hooks, err := call[initialized](ctx, s.link, initialize(s.spec))
	if err != nil {
		return err
	}
	if !hooks.Applied || !hooks.FailClosed {
		return errors.New("it did not take the hooks that guard its tools; run `claude update`")
	}

	if s.spec.Access == agent.Work {
		if err := s.restoreEnv(ctx, inheritedPath); err != nil {
			return fmt.Errorf("set the environment of its commands: %w", err)
		}
		if err := s.gate.routeCommands(ctx); err != nil {
			return fmt.Errorf("send its commands to the guard: %w", err)
		}
	}

	if s.spec.Resume != "" {
		if err := s.meter.skipEarlierUsage(ctx); err != nil {
			return fmt.Errorf("read what the session has used: %w", err)
		}
	}
	return nil
}

// explainExit says why the link has closed. The kind is the one to give when nothing says more.
func (s *session) explainExit(kind agent.Kind) *agent.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return exitFailure(kind, s.startupResult, s.link.err)
}

func (s *session) latestTurn() *turn {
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

	// The turn aborts itself, with a *Failure as the cause, when it stalls or meets a long back-off.
	turnCtx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := newTurn(turnCtx, abort, message)
	s.mu.Lock()
	s.turn = t
	s.mu.Unlock()

	frame := userFrame{Type: "user", UUID: t.uuid, ClientComposed: true, Message: userMessage{"user", message.Text}}
	_ = s.link.send(frame) // Strings always encode.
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
		abort(s.explainExit(agent.Ended))
	case <-turnCtx.Done():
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

	if last := s.latestTurn(); last != nil {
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
	return s.handshakeErr
}

func (s *session) interrupt(t *turn) {
	go func() {
		// If the request fails, the turn does not end, and the next awaitIdle acts on that.
		dropped, _ := call[interrupted](context.Background(), s.link, request{Subtype: "interrupt", CancelQueued: true})
		// A message that had not yet begun its turn is dropped, and gets no result.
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
	if last := s.latestTurn(); isClosed(s.ready) && (last == nil || isClosed(last.ended)) {
		s.link.stdin.Close()
		select {
		case <-s.link.process.Done():
		case <-time.After(exitWait):
		}
	}

	s.link.process.Stop()
	<-s.link.closed
	<-s.ready
	s.callbacks.Wait()
}
