package launch

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/learn"
	"leopold/internal/role"
)

func launchWith(s brief.Settings) *Launch {
	return &Launch{Terms: Terms{Brief: &brief.Brief{Settings: s}}}
}

func TestAModelReachesOnlyItsOwnAgent(t *testing.T) {
	l := launchWith(brief.Settings{
		Review: true, Agent: "claude", ReviewAgent: "codex", FallbackAgent: "codex",
		WorkerModel: "opus", ConductorModel: "sonnet, codex:small",
	})

	assert.Equal(t, "opus or else Codex's own", l.describeModels(role.Worker))
	assert.Equal(t, "sonnet or else small", l.describeModels(role.Skeptic))
	assert.Equal(t, "small", l.describeModels(role.Auditor))

	l.Brief.Settings.ReviewerModel = "large"
	l.Brief.Settings.FallbackAgent = "claude"
	assert.Equal(t, "large or else sonnet", l.describeModels(role.Reviewer))
}

func TestARunKeepsItsAgentUnlessThePersonNamesAnother(t *testing.T) {
	for _, c := range []struct{ stored, named, want agent.Name }{
		{stored: "codex", want: "codex"},
		{stored: "", want: "claude"},
		{stored: "codex", named: "claude", want: "claude"},
	} {
		l := launchWith(brief.Settings{Agent: c.named})
		l.State = &journal.State{Public: journal.Public{Run: "r", StoppedReason: journal.KillSwitch}}
		l.State.Agent = c.stored

		l.chooseAgent()
		assert.Equal(t, c.want, l.agents().Agent)
	}
}

func TestLearningReadsOnlyWhatWasTypedToAnAgentWithARole(t *testing.T) {
	l := launchWith(brief.Settings{Agent: "codex", ReviewAgent: "claude", Review: false})

	read := l.library().(learn.ProjectLibrary).Agents
	if assert.Len(t, read, 1) {
		assert.EqualValues(t, "codex", read[0].Profile().Name)
	}
}
