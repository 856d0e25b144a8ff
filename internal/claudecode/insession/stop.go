package insession

import (
	"context"
	"errors"
	"io"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// A Reply is a hook's output. Its zero value lets the session do as it would.
type Reply struct {
	// Decision "block" makes the session go on, with Reason as its instruction.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Notice is shown to the person.
	Notice string `json:"systemMessage,omitempty"`
}

func notice(message string) Reply { return Reply{Notice: "Leopold: " + text.Safe(message)} }

// Stop is the hook that takes the owning session's turn through the life of its item.
// With an error the run stays as it was, and the session under the lock.
func Stop(ctx context.Context, r io.Reader) (Reply, error) {
	input, c, err := receive(r)
	if c == nil {
		return Reply{}, err
	}
	if c.Run == "" {
		return c.endWorkflow(input)
	}
	if c.hasLostRun() {
		return notice("This session no longer owns the run."), c.drop()
	}

	l, err := launch.Rejoin(ctx, c.Terms)
	if err != nil {
		return Reply{}, err
	}
	defer l.Close()
	if l.State == nil {
		return notice("The run's state is gone. Start again with /leopold-run."), c.release()
	}

	c.countTurn(l.State)
	c.takeDenied(l.State, l.Redact)
	if disk.Exists(c.toolSign()) || !input.Continued {
		c.Blocks = 0
	}

	worker := &relay{claim: c, said: input.LastMessage, fresh: true}
	stopHeeding := c.keepHeeding(input.Transcript)
	result, err := l.Host(ctx, worker)
	stopHeeding()

	switch {
	case err != nil:
		return Reply{}, err
	case result.Refused != nil:
		return notice(result.Refused.Error()), c.drop()
	case !result.Yielded:
		// A kill switch that was thrown as the run ended must not stop the next one.
		return notice(result.Summary), errors.Join(c.release(), result.Unsaved)
	}

	reply := c.statusIfWanted()
	reply.Decision = "block"
	reply.Reason = worker.message

	_, progress := l.State.InCheckout()
	c.Terms = l.Terms
	c.ReadOnly = progress.Kind != plan.Work
	c.Granted = progress.Permits.Granted
	c.ItemSince = progress.Permits.OwnSince
	c.Blocks++
	return reply, errors.Join(disk.Remove(c.toolSign()), disk.Remove(c.deniedList()), c.save())
}

// countTurn adds the time that the session has had the turn to the run's, and to the attempt's.
func (c *claim) countTurn(state *journal.State) {
	turn := (proc.TimeAwake() - c.Handed).Seconds()
	state.ElapsedSeconds += turn
	if _, progress := state.InCheckout(); progress != nil && progress.Attempt != nil {
		progress.Attempt.ElapsedSeconds += turn
	}
}
