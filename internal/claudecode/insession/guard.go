package insession

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/claude"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/lock/guard"
)

// PreToolUse is the hook that holds the owning session to the lock. Any error must deny the call.
func PreToolUse(ctx context.Context, r io.Reader) error {
	input, c, err := receive(r)
	if c == nil {
		return err
	}
	_ = os.WriteFile(c.toolSign(), nil, 0o600) // Without it the Stop hook only gives up sooner.
	if c.Run != "" {                           // Beside a workflow, the session is free to take a command.
		c.heedTyped(input.Transcript)
	}

	// The person may ask the session to stop, and stopping is always safe.
	if input.Tool == "TaskStop" || input.Tool == "Bash" && strings.TrimSpace(input.command()) == "leopold stop" {
		return nil
	}
	if inbox.StopRequested(c.Project) {
		return errors.New("the person has stopped the run; use no more tools, and end your turn now")
	}

	call := claude.Classify(input.Tool, input.ToolInput, input.Dir)
	denial := agent.Guard(guard.New(c.site()).Tool).Ask(call)
	if denial == nil {
		return c.beginCall(ctx, input, call)
	}
	_ = journal.Record(c.Project, c.blockEvent(input, *denial)) // The denial stands either way.
	if denial.Allowable != "" {
		_ = c.noteDenied(denial.Allowable) // The question then lacks the command, and nothing can allow it.
	}
	return denial
}

func (c *claim) blockEvent(input hookInput, denial agent.Denial) journal.Event {
	e := event.GuardBlock("", input.Tool, input.command(), denial)
	e.Run = c.Run
	if state, _ := journal.ReadState(c.Project); state != nil {
		if id, progress := state.InCheckout(); progress != nil {
			return progress.About(id, e)
		}
	}
	return e
}
