package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/agent/relay"
	"leopold/internal/disk"
)

// A session is an agent.Session on one Codex process, which has one thread and those of its subagents.
type session struct {
	*child.Session
	spec  agent.Spec
	link  link
	hooks *relay.Server
	gate  *gate
	// executor is nil unless the session has a sandbox.
	executor *executor
	// subscription says that a ChatGPT login pays.
	subscription bool

	// The handshake sets these.
	thread threadID
	effort string
	schema *replySchema
	// announceName tells Spec.Named, once, of a conversation that is new.
	announceName func()

	// turn is the latest turn, which may have ended.
	turn atomic.Pointer[turn]
	// hookHeard is set once one of Leopold's hooks has run, which proves that Codex trusts them.
	hookHeard atomic.Bool
	// limits are the latest of each kind. Only the goroutine that reads frames uses them.
	limits usageLimits
}

// Start starts a Codex process and shakes hands with it in the background.
func (p *program) Start(spec agent.Spec) agent.Session {
	s, err := p.newSession(spec)
	if err != nil {
		return child.Unstarted{Failure: child.StartFailure(title, err.Error())}
	}

	s.ShakeHands(func(ctx context.Context) error { return s.setUp(ctx, p, nil) })
	return s
}

// newSession starts the process. The caller must then shake hands.
func (p *program) newSession(spec agent.Spec) (_ *session, err error) {
	if spec.Observe == nil {
		spec.Observe = func(agent.Activity) {}
	}

	s := &session{spec: spec, gate: newGate(spec), announceName: func() {}, limits: usageLimits{}}
	s.subscription = p.billing.Subscription
	if s.hooks, err = relay.Listen(s.answerHook); err != nil {
		return nil, err
	}
	if spec.Sandbox != nil {
		s.executor, err = p.startExecutor(spec)
	}
	if err == nil {
		s.link, err = p.connect(spec, s.hooks)
	}
	if err != nil {
		s.closeHelpers()
		return nil, err
	}

	s.Session = child.NewSession(title, s.link.Link, func(kind agent.Kind) *agent.Failure {
		return child.ExitFailure(title, kind, s.link.Err())
	})
	go s.link.serve(s.handle)
	return s, nil
}

// setUp is the handshake. The overrides outrank the rest of the thread's config.
func (s *session) setUp(ctx context.Context, p *program, overrides config) (err error) {
	if s.schema, err = parseSchema(s.spec.Schema); err != nil {
		return fmt.Errorf("read the schema of the reply: %w", err)
	}
	if err := s.greet(ctx, p); err != nil {
		return err
	}
	found, err := readSetup(ctx, s.link, s.spec.Dir)
	if err != nil {
		return err
	}

	params := p.threadFor(s.spec, found)
	maps.Copy(params.Config, overrides)
	opened, err := s.openThread(ctx, params)
	if err != nil {
		return err
	}

	if err := s.checkThread(opened); err != nil {
		return err
	}

	s.thread = opened.Thread.ID
	s.effort = p.models.effort(opened.Model, s.spec.Effort)
	if s.spec.Named != nil && s.spec.Resume == "" {
		s.announceName = sync.OnceFunc(func() { s.spec.Named(agent.SessionID(s.thread)) })
	}
	return nil
}

func (s *session) openThread(ctx context.Context, params threadParams) (threadResult, error) {
	if params.Resume == "" {
		return call[threadResult](ctx, s.link, "thread/start", params)
	}

	opened, err := call[threadResult](ctx, s.link, "thread/resume", params)
	if refusal, ok := errors.AsType[*rpcError](err); ok && refusal.Code == invalidRequest {
		return opened, failure(agent.Forgotten, "Codex cannot resume the session: %v", refusal)
	}
	return opened, err
}

// checkThread makes sure that a thread is where it should be, and read-only if it must be.
// A resumed one keeps some of what it had, and managed settings outrank Leopold's.
func (s *session) checkThread(opened threadResult) error {
	var problem string
	switch {
	case !disk.SameFile(opened.Dir, s.spec.Dir):
		problem = "it would work in " + opened.Dir
	case s.spec.Access != agent.Work && opened.Permissions.ID != ownName:
		problem = "it would not be read-only"
	default:
		return nil
	}

	if s.spec.Resume != "" {
		return failure(agent.Forgotten, "Codex cannot resume the session: %s", problem)
	}
	return errors.New(problem)
}

// Send implements agent.Session.
func (s *session) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	next, err := s.NextTurn(ctx)
	if err != nil {
		return agent.Turn{}, err
	}
	s.announceName()
	defer s.gate.endAllCalls()

	t := newTurn(next, s.thread, message)
	s.turn.Store(t)
	go s.begin(t, message.Text)
	t.life.WatchForStall(s.spec.IdleTimeout, func() bool { return t.waitsForTool(s.gate.commandRuns()) })

	s.Await(t.life, func() { s.interruptOnceBegun(t) })
	outcome, err := t.outcome()
	if err == nil {
		outcome.Reply = s.schema.read(outcome.Text)
	}
	return outcome, err
}

// begin puts the message straight into the conversation, and starts a turn with no input of its own.
// In a turn's input, "$name" would pull in the skill of that name.
func (s *session) begin(t *turn, text string) {
	ctx := context.Background()
	message := userMessage{Type: "message", Role: "user", Content: []textPart{{Type: "input_text", Text: text}}}
	inject := injectParams{Thread: t.thread, Items: []userMessage{message}}

	_, err := call[none](ctx, s.link, "thread/inject_items", inject)
	if err == nil {
		params := turnParams{Thread: t.thread, Input: []textPart{}, Effort: s.effort, Schema: s.schema.strict()}
		params.Environments = environments(s.spec)
		_, err = call[none](ctx, s.link, "turn/start", params)
	}

	// If the process has ended, Await says how.
	if err != nil && !errors.Is(err, child.ErrClosed) {
		t.life.Abort(failure(agent.Refused, "Codex did not take the message: %v", err))
		t.life.End()
	}
}

func (s *session) interruptOnceBegun(t *turn) {
	select {
	case <-t.begun:
		s.interrupt(context.Background(), t.thread, t.id)
	case <-s.link.Closed():
	}
}

// interrupt ends a turn of the session or of a subagent. Its commands go on until the session is closed.
func (s *session) interrupt(ctx context.Context, thread threadID, id turnID) {
	// It fails if the turn has ended already. If the turn does not end, the next one acts on that.
	_, _ = call[none](ctx, s.link, "turn/interrupt", interruptParams{Thread: thread, Turn: id})
}

// Close implements agent.Session.
func (s *session) Close() {
	s.Session.Close()
	s.closeHelpers()
}

// closeHelpers ends what serves the session's process.
func (s *session) closeHelpers() {
	s.hooks.Close()
	if s.executor != nil {
		s.executor.stop()
	}
}
