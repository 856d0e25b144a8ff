package claude

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

func TestNeitherThePersonsSettingsNorTheModelLeaveTheSandbox(t *testing.T) {
	unsandboxed := rehearsal.Fields{"command": agenttest.WriteEverywhere, "dangerouslyDisableSandbox": true}
	r := newRig(t, bash(agenttest.WriteEverywhere), rehearsal.Tool("Bash", unsandboxed), ok)
	r.settings(`{"sandbox": {
		"enabled": false,
		"allowUnsandboxedCommands": true,
		"excludedCommands": ["touch *"],
		"filesystem": {"disabled": true}
	}}`)
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()

	r.Send(r.Start(spec), "Go.")
	r.AssertConfined()
}

func TestASessionThatCannotHaveItsSandboxDoesNotRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Seatbelt comes with macOS")
	}
	r := newRig(t, ok)
	spec := r.Worker()
	spec.Sandbox = &agent.Sandbox{}
	spec.Env = []string{"PATH=" + r.Dir}

	_, failure := r.Fail(r.Start(spec), agent.Message{Text: "Go."}, agent.Refused)
	assert.Contains(t, failure.Detail, "sandbox")
	assert.Empty(t, r.Model.Calls())
}
