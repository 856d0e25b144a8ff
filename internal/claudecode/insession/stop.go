package insession

import (
	"context"
	"errors"
	"io"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/lock/guard"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Reply is a Stop hook's output. Its zero value lets the session stop.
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
	// A state that is missing may yet be put back.
	if state, _ := journal.ReadState(c.Project); state != nil && (!state.Active || state.Mark != c.Mark) {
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
	turn := (proc.TimeAwake() - c.Handed).Seconds()
	l.State.ElapsedSeconds += turn
	if _, progress := l.State.InCheckout(); progress != nil && progress.Attempt != nil {
		progress.Attempt.ElapsedSeconds += turn
	}
	if disk.Exists(c.toolSign()) || !input.Continued {
		c.Blocks = 0
	}
	worker := &relay{claim: c, said: input.LastMessage, fresh: true}
	result, err := l.Host(ctx, worker)
	switch {
	case err != nil:
		return Reply{}, err
	case result.Refused != nil:
		return notice(result.Refused.Error()), c.drop()
	case !result.Yielded:
		return notice(result.Summary), errors.Join(c.drop(), result.Unsaved)
	}
	_, progress := l.State.InCheckout()
	c.Terms, c.ReadOnly = l.Terms, progress.Kind != plan.Work
	c.Blocks++
	return Reply{Decision: "block", Reason: worker.message}, errors.Join(disk.Remove(c.toolSign()), c.save())
}

// endWorkflow lifts the lock once the session comes to rest with no workflow running. No tool call can do that, so no agent can.
func (c *claim) endWorkflow(input hookInput) (Reply, error) {
	for _, task := range input.Background {
		if task.Type == "workflow" {
			return Reply{}, nil
		}
	}
	return notice("No workflow is running, so the git lock is lifted."), c.release()
}

func (c *claim) release() error {
	_, err := guard.RemoveTokens(c.Project, nil)
	return errors.Join(err, disk.Remove(c.Project.Path(project.Stop)), c.drop())
}
