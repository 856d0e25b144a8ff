package insession

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"leopold/internal/agent/claude"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/text"
)

// PreToolUse is the hook that holds the owning session to the lock. Any error must deny the call.
func PreToolUse(r io.Reader) error {
	input, c, err := receive(r)
	if c == nil {
		return err
	}
	_ = os.WriteFile(c.toolSign(), nil, 0o600) // Without it the Stop hook only gives up sooner.
	if journal.StopRequested(c.Project) {
		return errors.New("the person has stopped the run; use no more tools, and end your turn now")
	}
	site := c.Site(c.Since)
	site.ReadOnly = c.ReadOnly
	err = guard.New(site).Tool(claude.Classify(input.Tool, input.ToolInput, input.Dir))
	if err != nil {
		_ = journal.Record(c.Project, c.blockEvent(input, err)) // The denial stands either way.
	}
	return err
}

func (c *claim) blockEvent(input hookInput, denial error) journal.Event {
	var shell struct {
		Command string `json:"command"`
	}
	if json.Unmarshal(input.ToolInput, &shell) != nil || shell.Command == "" {
		shell.Command = string(input.ToolInput)
	}
	e := journal.Event{Name: journal.GuardBlock, Run: c.Run, Tool: input.Tool, Command: text.Clip(text.Mask(shell.Command), 2<<10), Text: denial.Error()}
	if state, _ := journal.ReadState(c.Project); state != nil {
		if id, progress := state.InCheckout(); progress != nil {
			return progress.About(id, e)
		}
	}
	return e
}
