package child

import (
	"context"
	"errors"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
	"leopold/internal/text"
)

const (
	// startTimeout leaves room for the person's hooks and MCP servers.
	startTimeout = 3 * time.Minute
	// interruptWait is how long Await waits for an interrupted turn to end. After that the next turn does.
	interruptWait = 700 * time.Millisecond
	// hungAfter is how long an interrupted turn may take to end before the process counts as hung.
	hungAfter = 10 * time.Second
	// detailWidth bounds what is quoted of an agent's own account of a failure.
	detailWidth = 400
)

// A Session is the life of an agent's process: a handshake, one turn after another, and its end.
// An adapter embeds it, and adds the protocol. Like an agent.Session it is not for concurrent use.
type Session struct {
	// Callbacks are the goroutines that may call the Spec's callbacks. Close waits for them.
	Callbacks sync.WaitGroup

	title string
	link  *Link
	// explainExit says why the link has closed. The kind is the one to give when nothing says more.
	explainExit func(agent.Kind) *agent.Failure

	// ready is closed when the handshake is over; handshakeErr then says why it failed, if it did.
	ready        chan struct{}
	handshakeErr error
	// latest is the latest turn, which may have ended.
	latest *Turn
}

// NewSession returns the session of an agent with that title. The caller must then call ShakeHands.
func NewSession(title string, link *Link, explainExit func(agent.Kind) *agent.Failure) *Session {
	return &Session{title: title, link: link, explainExit: explainExit, ready: make(chan struct{})}
}

// ShakeHands runs setUp in the background. If that fails the process is stopped, and no turn begins.
func (s *Session) ShakeHands(setUp func(context.Context) error) {
	go func() {
		defer close(s.ready)
		ctx, cancel := proc.WithAwakeTimeout(context.Background(), startTimeout, noAnswer(startTimeout))
		defer cancel()

		if err := setUp(ctx); err != nil {
			s.handshakeErr = s.explainHandshake(err)
			s.link.Stop()
		}
	}()
}

func (s *Session) explainHandshake(err error) *agent.Failure {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure
	}
	if errors.Is(err, ErrClosed) {
		return s.explainExit(agent.Refused)
	}
	return StartFailure(s.title, err.Error())
}

// Ready waits for the handshake, and says why it failed.
func (s *Session) Ready(ctx context.Context) error {
	select {
	case <-s.ready:
		return s.handshakeErr
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// NextTurn waits for the handshake, and for a turn that was interrupted to end.
// The caller sends the new turn's message, and then calls Await.
func (s *Session) NextTurn(ctx context.Context) (*Turn, error) {
	select {
	case <-s.ready:
	case <-ctx.Done():
	}

	if s.latest != nil {
		select {
		case <-s.latest.ended:
		case <-s.link.closed:
		case <-ctx.Done():
		case <-time.After(hungAfter):
			s.link.Stop()
			return nil, &agent.Failure{Kind: agent.Ended, Detail: s.title + " stopped responding"}
		}
	}

	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.handshakeErr != nil {
		return nil, s.handshakeErr
	}
	s.latest = newTurn(ctx)
	return s.latest, nil
}

// Await waits for a turn to end. If the turn is cut short, interrupt is called on another goroutine to tell the agent.
func (s *Session) Await(t *Turn, interrupt func()) {
	select {
	case <-t.ended:
	case <-s.link.closed:
		t.Abort(s.explainExit(agent.Ended))
	case <-t.ctx.Done():
		go interrupt()
		select {
		case <-t.ended:
		case <-s.link.closed:
		case <-time.After(interruptWait):
		}
	}
	t.Abort(nil)
}

// Close implements agent.Session.
func (s *Session) Close() {
	// The end of input is the quickest way out, but a process in mid-turn may ignore it.
	if isClosed(s.ready) && (s.latest == nil || s.latest.Ended()) {
		s.link.EndInput()
	}

	s.link.Stop()
	<-s.link.closed
	<-s.ready
	s.Callbacks.Wait()
}

// Unstarted is the session of a process that could not be started.
type Unstarted struct{ Failure *agent.Failure }

// Send implements agent.Session.
func (s Unstarted) Send(context.Context, agent.Message) (agent.Turn, error) {
	return agent.Turn{}, s.Failure
}

// Close implements agent.Session.
func (Unstarted) Close() {}

// StartFailure says why the agent with that title could not start.
func StartFailure(title, why string) *agent.Failure {
	return &agent.Failure{Kind: agent.Refused, Detail: title + " could not start: " + why}
}

// ExitFailure explains a process that has ended, from Link.Err. It has the given kind unless a signal ended it.
func ExitFailure(title string, kind agent.Kind, exit error) *agent.Failure {
	failure := &agent.Failure{Kind: kind, Detail: title + " ended unexpectedly"}
	if exit != nil {
		failure.Detail += ": " + Quote(exit.Error())
	}

	// A signal is no fault of the request's, so another try may work.
	const bySignal = 128
	if code, _ := proc.ExitCode(exit); code > bySignal {
		failure.Kind = agent.Ended
	}
	return failure
}

// Quote returns an agent's own account of a failure as one short line.
func Quote(account string) string { return text.Line(account, detailWidth) }
