package codex

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
	"leopold/internal/proc"
)

func TestTheLocksEnvironmentPassesThePersonsFilters(t *testing.T) {
	for name, policy := range map[string]string{
		"a list":  `{inherit = "core", include_only = ["HOME"], set = {PATH = "/bin:/usr/bin"}}`,
		"filters": `{filters = {HOME = "include", "GIT_*" = "exclude"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, bash("ls; env"), ok)
			r.settings("shell_environment_policy = " + policy)
			r.WriteFile("../shims/ls", "#!/bin/sh\necho SHIM-$GIT_CONFIG_KEY_0\n")
			r.WriteFile("../home/.bashrc", "PATH=/usr/bin:/bin\n")

			spec := r.Worker()
			spec.Mark = proc.NewMark()
			spec.Env = []string{"GIT_CONFIG_KEY_0=given", "PATH=" + r.Path("../shims") + ":" + os.Getenv("PATH")}
			r.Send(r.Start(spec), "Go.")

			assert.Contains(t, r.LastCall().Last, "SHIM-given")
			assert.Contains(t, r.LastCall().Last, spec.Mark)
			assert.NotContains(t, r.LastCall().Last, "sk-rehearsal", "the person's filter still holds")
		})
	}
}

func TestAWorkerHasThePersonsSetUpAndAPanelHasNot(t *testing.T) {
	r := newRig(t, ok)
	r.settings(`developer_instructions = "THEIR-WORDS"`)
	r.WriteFile("AGENTS.md", "PROJECT-WORDS")
	r.WriteFile("../home/.agents/skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\n---\nSKILL-BODY")

	for _, access := range []agent.Access{agent.Work, agent.ReadOnly} {
		spec := r.Worker()
		spec.Access = access
		r.Send(r.Start(spec), "Pay $notes.")

		sent := r.LastCall().System + r.LastCall().Text
		for _, theirs := range []string{"THEIR-WORDS", "PROJECT-WORDS", "notes/SKILL.md"} {
			assert.Equal(t, access == agent.Work, strings.Contains(sent, theirs), "%s with access %d", theirs, access)
		}
		assert.NotContains(t, sent, "SKILL-BODY", "a dollar sign is plain text")
		assert.NotContains(t, r.LastCall().Tools, "spawn_agent", "the person has not asked for subagents")
		assert.NotContains(t, sent, "# Personality", "nobody is there to be chatted to")
	}
}

func TestNoGoalStartsATurn(t *testing.T) {
	r := newRig(t, rehearsal.Code(`text(ALL_TOOLS.map(tool => tool.name))`), ok)
	r.settings("features.goals = true")

	r.Work()
	assert.Contains(t, r.LastCall().Last, "exec_command")
	assert.NotContains(t, r.LastCall().Last, "goal")
}

func TestASubagentDoesNotOutliveItsTurn(t *testing.T) {
	r := newRig(t)
	r.settings("agents.enabled = true")
	start := rehearsal.Fields{"task_name": "help", "message": "Help.", "fork_turns": "none"}
	parent := rehearsal.Steps(
		rehearsal.Tool("collaboration.spawn_agent", start),
		bash("until test -e begun; do sleep 0.05; done"),
		ok,
	)
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply {
		if call.Role == "worker" {
			return parent(call)
		}
		return bash("touch begun; until test -e over; do sleep 0.05; done; touch noticed")
	})

	session := r.Start(r.Worker())
	r.Send(session, "Go.")
	r.WriteFile("over", "")
	require.Eventually(t, func() bool { return disk.Exists(r.Path("noticed")) }, time.Minute, 10*time.Millisecond)

	assert.Never(t, func() bool { return len(r.Model.Calls()) > 4 }, time.Second, 10*time.Millisecond)
}

// inBackground returns to the model while its command still runs.
func inBackground(command string) rehearsal.Reply {
	return rehearsal.Code(`await tools.exec_command({cmd: "` + command + `", yield_time_ms: 250})`)
}

func TestACommandThatRunsOnIsTrackedAndExcusesNoStall(t *testing.T) {
	r := newRig(t)
	var ended atomic.Int32
	steps := rehearsal.Steps(inBackground("while sleep 0.2; do echo serving; done"), rehearsal.Reply{Stall: true})
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply {
		assert.Zero(t, ended.Load())
		return steps(call)
	})

	spec := r.Worker()
	spec.IdleTimeout = agenttest.IdleTimeout
	spec.Track = func(agent.ToolCall) func() { return func() { ended.Add(1) } }
	r.Fail(r.Start(spec), agent.Message{Text: "Go."}, agent.Stalled)
	assert.EqualValues(t, 1, ended.Load())
}

func TestAServerStartedAsTheWorkerIsToldOutlivesItsCommand(t *testing.T) {
	_, advice, _ := strings.Cut(workNote, "start a server as `")
	advice, _, _ = strings.Cut(advice, "`")
	start := strings.NewReplacer("SERVER", "sh serve.sh", "LOG", "serve.log").Replace(advice)

	r := newRig(t, bash(start), bash("touch asked"), ok)
	r.WriteFile("serve.sh", "until test -e asked; do sleep 0.05; done; touch served")
	r.Work()
	require.Eventually(t, func() bool { return disk.Exists(r.Path("served")) }, 20*time.Second, 10*time.Millisecond)
}

func TestABadRequestIsExplainedInTheAPIsWords(t *testing.T) {
	r := newRig(t, rehearsal.Reply{Code: 400, Text: "THEIR-WORDS"})
	_, failure := r.Fail(r.Start(r.Worker()), agent.Message{Text: "Go."}, agent.Rejected)
	assert.Equal(t, "the API refused the conversation: THEIR-WORDS", failure.Detail)
}

func TestASessionThatLosesItsHooksEnds(t *testing.T) {
	r := newRig(t, ok, bash("touch ran"))
	started := r.Start(r.Worker())
	r.Send(started, "One.")

	started.(*session).hooks.Close()
	r.Fail(started, agent.Message{Text: "Two."}, agent.Ended)
	started.Close()
	assert.NoFileExists(t, r.Path("ran"))
}

func TestEffortIsTheHighestThatTheModelHas(t *testing.T) {
	r := newRig(t, ok)
	r.Send(r.Start(agent.Spec{Dir: r.Dir, Model: "gpt-5.5", Effort: agent.Max}), "Go.")

	assert.Equal(t, "gpt-5.5", r.LastCall().Model)
	assert.Equal(t, "xhigh", r.LastCall().Effort)
}

func TestAResumedSessionKeepsNeitherItsOldFreedomNorItsOldDirectory(t *testing.T) {
	r := newRig(t, ok, bash(agenttest.WriteEverywhere), ok)
	spec := r.Worker()
	spec.Named = func(id agent.SessionID) { spec.Resume = id }

	for _, sandbox := range []*agent.Sandbox{nil, r.Sandbox()} {
		spec.Sandbox = sandbox
		session := r.Start(spec)
		r.Send(session, "Go.")
		session.Close()
	}
	r.AssertConfined()

	spec.Dir = t.TempDir()
	r.Fail(r.Start(spec), agent.Message{Text: "Go."}, agent.Forgotten)
}

func TestASummaryCountsAsACall(t *testing.T) {
	r := newRig(t, rehearsal.FillContext(bash("true")), rehearsal.Say("A summary."), ok)
	assert.Equal(t, agent.Turn{Text: "ok", Calls: 3}, r.Send(r.Start(r.Worker()), "Go."))
}
