package insession

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/google/uuid"

	"leopold/internal/agent"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/role"
)

// A relay is the owning session as an agent.Agent, for the length of one Stop hook.
// It has one turn to report, the one that just ended, and can take one message away.
type relay struct {
	claim *claim
	spec  agent.Spec
	// said is the session's last message, which is fresh until it has been reported.
	said  string
	fresh bool
	// message is what the session must be told.
	message string
}

func (r *relay) Start(spec agent.Spec) agent.Session {
	r.spec = spec
	return r
}

func (*relay) Close() {}

func (r *relay) Send(_ context.Context, message agent.Message) (agent.Turn, error) {
	c := r.claim
	playing := r.spec.Resume != "" && c.Playing == r.spec.Resume
	switch limit := blockCap(); {
	case playing && r.fresh:
		r.fresh = false
		message.Delivered()
		// The hooks see neither the session's model calls nor their cost, so a turn counts as one call.
		message.Called()
		return agent.Turn{Text: r.said, Calls: 1}, nil
	case !playing && r.spec.Resume != "":
		return agent.Turn{}, &agent.Failure{Kind: agent.Forgotten, Detail: "another session began this attempt"}
	case limit > 0 && c.Blocks >= limit:
		reason := journal.Error
		if _, reported := role.ReadStatus(r.said); !reported {
			reason = journal.RepeatedFailure
		}
		const why = "The session ended %d turns without using a tool, " +
			"and Claude Code lets a hook continue it no further."
		return agent.Turn{}, reason.Because(fmt.Sprintf(why, limit))
	case limit > 0 && c.Blocks >= limit/2:
		message.Text += "\n\n" + role.UseATool()
	}
	if !playing {
		message.Text += "\n\n" + r.spec.Instructions
		c.Playing = agent.SessionID(uuid.NewString())
		r.spec.Named(c.Playing)
	}
	r.message = message.Text
	return agent.Turn{}, conduct.ErrYield
}

// blockCap returns how many stops in a row Claude Code lets a hook block when no tool is used between them.
// Zero is no limit.
func blockCap() int {
	if limit, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP")); err == nil {
		return limit
	}
	return 8
}
