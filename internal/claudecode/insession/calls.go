package insession

import (
	"context"
	"io"

	"leopold/internal/agent"
	"leopold/internal/custody"
	"leopold/internal/journal"
	"leopold/internal/proc"
)

func (c *claim) keeper() *custody.Keeper {
	return custody.New(custody.Config{
		Project: c.Project,
		Record:  func(e journal.Event) { _ = journal.Record(c.Project, e) }, // What it tells of is done either way.
	})
}

// beginCall tells the run's keeper that the session may change files from now on.
func (c *claim) beginCall(ctx context.Context, input hookInput, call agent.ToolCall) error {
	if c.Run == "" {
		return nil
	}

	// Claude Code puts this in the environment of every command.
	mark := proc.Mark(sessionVariable + "=" + input.Session)
	return c.keeper().Begin(ctx, custody.Call{ToolCall: call, ID: input.ToolUseID, Batch: input.Agent, Mark: mark})
}

// PostToolBatch is the hook that says when the owning session's tools have ended, and its model thinks again.
func PostToolBatch(ctx context.Context, r io.Reader) (Reply, error) {
	input, c, err := receive(r)
	if c == nil || c.Run == "" {
		return Reply{}, err
	}

	var ids []string
	for _, call := range input.Batch {
		ids = append(ids, call.ToolUseID)
	}
	err = c.keeper().End(ctx, input.Agent, ids)
	if err != nil || input.Agent != "" { // The person does not see what a subagent's hook says.
		return Reply{}, err
	}

	c.heedTyped(input.Transcript)
	return c.statusIfWanted(), nil
}
