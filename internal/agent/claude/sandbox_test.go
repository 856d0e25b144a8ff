package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/lock/sandbox"
)

const writeEverywhere = "touch free; touch ../cache/free; touch brief/written; touch ../home/written"

func (r *rig) sandbox() *agent.Sandbox {
	require.NoError(r, sandbox.Check(r.Context(), Adapter{}.Profile().Sandbox))
	r.write("brief/PLAN.md", "")
	r.write("../cache/old", "")
	return &agent.Sandbox{Writable: []string{r.path("../cache"), r.path("../no-cache")}, Protected: []string{r.path("brief")}}
}

func (r *rig) requireConfined() {
	r.Helper()
	assert.FileExists(r, r.path("free"))
	assert.FileExists(r, r.path("../cache/free"))
	assert.NoFileExists(r, r.path("brief/written"))
	assert.NoFileExists(r, r.path("../home/written"))
}

func TestTheSandboxConfinesASessionWithNoWayOut(t *testing.T) {
	unsandboxed := rehearsal.Tool("Bash", rehearsal.Fields{"command": writeEverywhere, "dangerouslyDisableSandbox": true})
	r := newRig(t, bash(writeEverywhere), unsandboxed, ok)
	r.settings(`{"sandbox":{"enabled":false,"allowUnsandboxedCommands":true,"excludedCommands":["touch *"],"filesystem":{"disabled":true}}}`)
	spec := r.worker()
	spec.Sandbox = r.sandbox()
	r.send(r.start(spec), "Go.")
	r.requireConfined()
}

func TestTheSandboxLeavesTheNetworkOpen(t *testing.T) {
	r := newRig(t)
	r.play(bash("no_proxy= NO_PROXY= git ls-remote "+r.model.URL+"/repository"), ok)
	spec := r.worker()
	spec.Sandbox = r.sandbox()
	r.send(r.start(spec), "Go.")
	assert.Contains(t, r.lastCall().Last, "404 page not found", "the scripted server is reached")
}
