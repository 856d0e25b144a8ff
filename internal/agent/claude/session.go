package claude

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/uuid"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// A session is an agent.Session on one Claude Code process.
type session struct {
	*child.Session
	spec  agent.Spec
	link  *link
	meter *meter
	gate  *gate
	// announceName is nil unless the conversation is new and kept.
	announceName func()

	mu sync.Mutex
	// turn is the latest turn, which may have ended.
	turn *turn
	// limit is the latest word on a subscription's limits.
	limit limitStatus
	// startupResult is the result that Claude Code sends when it cannot start.
	startupResult result
}

// Start starts a Claude Code process and shakes hands with it in the background.
func (p *program) Start(spec agent.Spec) agent.Session {
	s, err := p.start(spec)
	if err != nil {
		return child.Unstarted{Failure: child.StartFailure(title, err.Error())}
	}
	return s
}

func (p *program) start(spec agent.Spec) (*session, error) {
	if spec.Observe == nil {
		spec.Observe = func(agent.Activity) {}
	}
	if spec.Sandbox != nil {
		if err := p.writePrefix(); err != nil {
			return nil, err
		}
	}

	id := agent.SessionID(uuid.NewString())
	l, err := connect(p.command(spec, id))
	if err != nil {
		return nil, err
	}
	s := &session{
		spec:  spec,
		link:  l,
		meter: &meter{link: l, charge: spec.Charge, subscription: p.billing.Subscription},
		gate:  newGate(spec, l),
	}
	s.Session = child.NewSession(title, l.Link, s.explainExit)
	if spec.Named != nil && spec.Resume == "" {
		s.announceName = sync.OnceFunc(func() { spec.Named(id) })
	}

	go l.serve(s.handle)
	s.ShakeHands(func(ctx context.Context) error { return s.setUp(ctx, p) })
	return s, nil
}

func (s *session) setUp(ctx context.Context, p *program) error {
	hooks, err := call[initialized](ctx, s.link, initialize(s.spec))
	if err != nil {
		return err
	}
	if !hooks.Applied || !hooks.FailClosed {
		return errors.New("it did not take the hooks that guard its tools; run `claude update`")
	}

	if s.spec.Access == agent.Work || s.spec.Sandbox != nil {
		if err := s.setUpCommands(ctx, p); err != nil {
			return err
		}
	}

	if s.spec.Resume != "" {
		if err := s.meter.skipEarlierUsage(ctx); err != nil {
			return fmt.Errorf("read what the session has used: %w", err)
		}
	}
	return nil
}

func (s *session) setUpCommands(ctx context.Context, p *program) error {
	merged, err := call[mergedSettings](ctx, s.link, request{Subtype: "get_settings"})
	if err != nil {
		return fmt.Errorf("read its settings: %w", err)
	}
	if s.spec.Sandbox != nil {
		if err := p.checkConfined(merged, *s.spec.Sandbox); err != nil {
			return err
		}
	}

	if err := s.restoreEnv(ctx, p, merged); err != nil {
		return fmt.Errorf("set the environment of its commands: %w", err)
	}
	if err := s.gate.routeCommands(ctx); err != nil {
		return fmt.Errorf("send its commands to the guard: %w", err)
	}
	return nil
}

// explainExit says why the link has closed. The kind is the one to give when nothing says more.
func (s *session) explainExit(kind agent.Kind) *agent.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return exitFailure(kind, s.startupResult, s.link.Err())
}

func (s *session) latestTurn() *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

// Send implements agent.Session.
func (s *session) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	next, err := s.NextTurn(ctx)
	if err != nil {
		return agent.Turn{}, err
	}
	if s.announceName != nil {
		s.announceName()
	}

	defer s.gate.endAllBatches()

	t := newTurn(next, message)
	s.mu.Lock()
	s.turn = t
	s.mu.Unlock()

	frame := userFrame{Type: "user", UUID: t.uuid, ClientComposed: true, Message: userMessage{"user", message.Text}}
	_ = s.link.Send(frame) // Strings always encode.
	process := newPulse(s.link, s.spec.IdleTimeout)
	t.life.WatchForStall(s.spec.IdleTimeout, func() bool { return t.excuses.any() && process.beats() })

	s.Await(t.life, func() { s.interrupt(t) })
	return t.outcome()
}

func (s *session) interrupt(t *turn) {
	// If the request fails, the turn does not end, and the next turn acts on that.
	dropped, _ := call[interrupted](context.Background(), s.link, request{Subtype: "interrupt", CancelQueued: true})
	// A message that had not yet begun its turn is dropped, and gets no result.
	if len(dropped.UUIDs) > 0 {
		t.life.End()
	}
}
