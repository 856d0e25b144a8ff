package codex

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/child"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/agent/relay"
)

// TestMain makes the test's binary the hook too.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == relay.Subcommand {
		if err := relay.Forward(context.Background(), os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func TestConformance(t *testing.T) {
	withSubagents := subject
	withSubagents.Env = func(t *testing.T, model *rehearsal.Server, home string, login agenttest.Login) []string {
		env := subject.Env(t, model, home, login)
		addSettings(t, home, "agents.enabled = true")
		return env
	}
	agenttest.Run(t, withSubagents)
}

var subject = agenttest.Subject{
	Adapter: Adapter{},
	Program: rehearsal.PinnedCodex,
	Env: func(t *testing.T, model *rehearsal.Server, home string, login agenttest.Login) []string {
		require.NoError(t, model.SetUpHome(home))
		env := model.Env(home, os.Getenv("PATH"))
		if login == agenttest.Subscription {
			require.NoError(t, rehearsal.SubscribeCodex(home))
			return child.Without(env, "CODEX_API_KEY")
		}
		return env
	},
	Replies: agenttest.Replies{
		Run: bash,
		Write: func(path, content string) rehearsal.Reply {
			return rehearsal.Patch("*** Add File: "+path, "+"+content)
		},
		Read: func(path string) rehearsal.Reply { return bash("cat " + path) },
		Subagent: func(prompt string) rehearsal.Reply {
			return rehearsal.Tool("Agent", rehearsal.Fields{"prompt": prompt})
		},
		UnknownTool: func(command string) rehearsal.Reply {
			return rehearsal.Tool("terminal", rehearsal.Fields{"command": command})
		},
		Structured:  rehearsal.Structured,
		UsageLimit:  rehearsal.UsageLimit,
		ExtraUsage:  rehearsal.ExtraUsage,
		FillContext: rehearsal.FillContext,
		Failures: []agenttest.Failure{
			{Name: "rejected key", Reply: rehearsal.Error(401), Kind: agent.Auth},
			{Name: "no credit", Reply: rehearsal.NoCredits(), Kind: agent.Auth},
			{Name: "unknown model", Reply: rehearsal.NamedError(404, "model_not_found"), Kind: agent.Refused},
			{Name: "bad request", Reply: rehearsal.Error(400), Kind: agent.Rejected},
			{Name: "bad prompt", Reply: rehearsal.MidStream(rehearsal.Error(400)), Kind: agent.Rejected, Begun: true},
			{Name: "content filter", Reply: rehearsal.Refusal(), Kind: agent.Rejected, Begun: true},
			{Name: "output limit", Reply: rehearsal.Overlong(), Kind: agent.Overlong, Begun: true},
			{Name: "full context", Reply: fullContext, Kind: agent.ContextFull},
			{Name: "rate limit", Reply: rehearsal.Error(http.StatusTooManyRequests), Kind: agent.Outage},
			{Name: "server error", Reply: rehearsal.Reply{Code: 500, Text: "401: usage limit"}, Kind: agent.Outage},
			{Name: "broken stream", Reply: rehearsal.MidStream(rehearsal.Error(500)), Kind: agent.Outage, Begun: true},
		},
	},
}

var (
	bash        = rehearsal.Bash
	fullContext = rehearsal.NamedError(400, "context_length_exceeded")
	ok          = rehearsal.Say("ok")
)

// A rig serves the tests of what is particular to Codex.
type rig struct {
	*agenttest.Rig
	t *testing.T
}

// newRig makes the test parallel, and plays the replies if there are any.
func newRig(t *testing.T, replies ...rehearsal.Reply) rig {
	t.Helper()
	t.Parallel()

	r := rig{agenttest.NewRig(t, subject, agenttest.APIKey), t}
	if len(replies) > 0 {
		r.Play(replies...)
	}
	return r
}

// settings adds lines with dotted keys to the person's settings.
func (r rig) settings(lines string) { addSettings(r.t, r.Home, lines) }

// rules writes the person's rules for commands.
func (r rig) rules(content string) { r.WriteFile("../home/.codex/rules/default.rules", content) }

func addSettings(t *testing.T, home, lines string) {
	t.Helper()
	file, err := os.OpenFile(home+"/.codex/config.toml", os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer file.Close()

	_, err = fmt.Fprintln(file, lines)
	require.NoError(t, err)
}
