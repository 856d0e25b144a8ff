package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
)

func TestTheRemedyFitsTheSystem(t *testing.T) {
	needs := agent.SandboxNeeds{LinuxPrograms: []string{"socat"}}
	assert.Contains(t, remedyOn("linux", needs), "install bubblewrap and socat")
	assert.NotContains(t, remedyOn("darwin", needs), "install")
}
