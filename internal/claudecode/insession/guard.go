package insession

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"leopold/internal/agent"
	"leopold/internal/agent/claude"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/lock/guard"
)

// PreToolUse is the hook that holds the owning session to the lock. Any error must deny the call.
func PreToolUse(r io.Reader) error {
	input, c, err := receive(r)
	if c == nil {
		return err
	}
	_ = os.WriteFile(c.toolSign(), nil, 0o600) // Without it the Stop hook only gives up sooner.
	if inbox.StopRequested(c.Project) {
		return errors.New("the person has stopped the run; use no more tools, and end your turn now")
	}

	site := c.Site(c.Since)
	site.ReadOnly = c.ReadOnly
	denial := agent.Guard(guard.New(site).Tool).Ask(claude.Classify(input.Tool, input.ToolInput, input.Dir))
	if denial == nil {
		return nil
	}
	_ = journal.Record(c.Project, c.blockEvent(input, *denial)) // The denial stands either way.
	return denial
}

func (c *claim) blockEvent(input hookInput, denial agent.Denial) journal.Event {
	var shell struct {
		Command string `json:"command"`
	}
	if json.Unmarshal(input.ToolInput, &shell) != nil || shell.Command == "" {
		shell.Command = string(input.ToolInput)
	}

	e := event.GuardBlock("", input.Tool, shell.Command, denial)
	e.Run = c.Run
	if state, _ := journal.ReadState(c.Project); state != nil {
		if id, progress := state.InCheckout(); progress != nil {
			return progress.About(id, e)
		}
	}
	return e
}
