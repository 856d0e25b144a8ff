package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
)

func TestASessionThatCannotHaveItsSandboxDoesNotRun(t *testing.T) {
	r := newRig(t, ok)
	spec := r.worker()
	spec.Sandbox, spec.Env = &agent.Sandbox{}, []string{"PATH=" + r.dir}
	_, failure := r.failure(r.start(spec), begin)
	assert.Equal(t, agent.Refused, failure.Kind)
	assert.Contains(t, failure.Detail, "sandbox")
	assert.Empty(t, r.model.Calls())
}

func TestCheckSandboxNamesWhatIsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, new(Client).CheckSandbox(t.Context()), "install bubblewrap and socat")
}
