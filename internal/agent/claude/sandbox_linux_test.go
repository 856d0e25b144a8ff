package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
