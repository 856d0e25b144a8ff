package claude

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/child"
	"leopold/internal/agent/rehearsal"
)

func TestConformance(t *testing.T) { agenttest.Run(t, subject) }

var subject = agenttest.Subject{
	Adapter: Adapter{},
	Program: rehearsal.PinnedClaude,
	Env: func(_ *testing.T, model *rehearsal.Server, home string, login agenttest.Login) []string {
		env := model.Env(home, os.Getenv("PATH"))
		if login == agenttest.Subscription {
			return append(child.Without(env, apiKeyVariable), "CLAUDE_CODE_OAUTH_TOKEN=rehearsal")
		}
		return env
	},
	Replies: agenttest.Replies{
		Run:      bash,
		Write:    write,
		Read:     read,
		Subagent: subagent,
		UnknownTool: func(command string) rehearsal.Reply {
			return rehearsal.Tool("shell", rehearsal.Fields{"command": command})
		},
		Structured:  rehearsal.Structured,
		UsageLimit:  rehearsal.UsageLimit,
		ExtraUsage:  rehearsal.ExtraUsage,
		FillContext: rehearsal.FillContext,
		Failures: []agenttest.Failure{
			{Name: "rejected key", Reply: rehearsal.Error(401), Kind: agent.Auth},
			{Name: "payment required", Reply: rehearsal.Error(402), Kind: agent.Auth},
			{Name: "no credit", Reply: rehearsal.Reply{Code: 400, Text: noCredit}, Kind: agent.Auth},
			{Name: "bad request", Reply: rehearsal.Error(400), Kind: agent.Rejected},
			{Name: "request too large", Reply: rehearsal.Error(413), Kind: agent.Rejected},
			{Name: "refusal", Reply: rehearsal.Refusal(), Kind: agent.Rejected, Begun: true},
			{Name: "late filter", Reply: rehearsal.MidStream(rehearsal.Filtered()), Kind: agent.Rejected, Begun: true},
			{Name: "output limit", Reply: rehearsal.Overlong(), Kind: agent.Overlong, Begun: true},
			{Name: "unknown model", Reply: rehearsal.Error(404), Kind: agent.Refused},
			{Name: "full context", Reply: rehearsal.Reply{Code: 400, Text: tooLong}, Kind: agent.ContextFull},
			{Name: "rate limit", Reply: rehearsal.Error(429), Kind: agent.Outage},
			{Name: "long back-off", Reply: backOff("50"), Kind: agent.Outage},
			{Name: "server error", Reply: rehearsal.Reply{Code: 500, Text: misleading}, Kind: agent.Outage},
			{Name: "overloaded server", Reply: rehearsal.Error(529), Kind: agent.Outage},
		},
	},
}

// Messages of the API's.
const (
	noCredit   = "Your credit balance is too low to access the Anthropic API."
	tooLong    = "prompt is too long: 2000000 tokens > 1000000 maximum"
	misleading = "401: usage limit reached"
)

var (
	bash = rehearsal.Bash
	ok   = rehearsal.Say("ok")
)

func write(path, content string) rehearsal.Reply {
	return rehearsal.Tool("Write", rehearsal.Fields{"file_path": path, "content": content})
}

func read(path string) rehearsal.Reply {
	return rehearsal.Tool("Read", rehearsal.Fields{"file_path": path})
}

func subagent(prompt string) rehearsal.Reply {
	input := rehearsal.Fields{"description": "help", "prompt": prompt, "subagent_type": "general-purpose"}
	return rehearsal.Tool("Agent", input)
}

func backOff(seconds string) rehearsal.Reply {
	reply := rehearsal.Error(http.StatusTooManyRequests)
	reply.Header = http.Header{"Retry-After": {seconds}}
	return reply
}

// A rig serves the tests of what is particular to Claude Code.
type rig struct{ *agenttest.Rig }

// newRig makes the test parallel, and plays the replies if there are any.
func newRig(t *testing.T, replies ...rehearsal.Reply) rig {
	t.Helper()
	t.Parallel()

	r := rig{agenttest.NewRig(t, subject, agenttest.APIKey)}
	if len(replies) > 0 {
		r.Play(replies...)
	}
	return r
}

// settings writes the person's settings.
func (r rig) settings(content string) { r.WriteFile("../home/.claude/settings.json", content) }

// filterFrames passes what Claude Code sends through a script for sed.
func (r rig) filterFrames(t *testing.T, script string) {
	t.Helper()
	program, err := rehearsal.PinnedClaude()
	require.NoError(t, err)

	r.WriteFile("../frames.sed", script+"\n")
	const wrapper = "#!/bin/bash\nexec %q \"$@\" > >(exec sed -u -E -f %q)\n"
	r.WriteFile("../wrapper", fmt.Sprintf(wrapper, program, r.Path("../frames.sed")))
	r.UseProgram(r.Path("../wrapper"))
}
