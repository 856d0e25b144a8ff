package insession_test

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/journal/inbox"
	"leopold/internal/proc"
)

func TestAnAnswerCanAllowWhatTheSessionWasDenied(t *testing.T) {
	f := newFixture(t, "Create a.txt", "Create b.txt")
	f.guardrails("- allow: `dropdb app_test`")
	script, err := rehearsal.Parse("conductor\n\tescalate Your call.\n\tfinish Accepted.")
	require.NoError(t, err)
	model, err := rehearsal.Serve(script)
	require.NoError(t, err)
	t.Cleanup(model.Close)
	t.Setenv("ANTHROPIC_BASE_URL", model.URL)

	s := f.owner()
	require.NoError(t, s.bash("dropdb app_test"))
	require.Error(t, s.bash("dropdb app"))
	assert.Contains(t, s.released("```leopold-status\nSTATUS: blocked\nSUMMARY: Denied.\n```"), "$ dropdb app")

	require.NoError(t, inbox.PostAllowance(f.Project(), 0, ""))
	require.NoError(t, s.start(asWorker))
	assert.Contains(t, s.blocked("Started."), "They have allowed the commands")
	require.NoError(t, s.bash("dropdb app"))
	require.Error(t, s.bash("dropdb other"))

	s.work("touch a.txt")
	assert.Contains(t, s.blocked(done), "Create b.txt")
	require.Error(t, s.bash("dropdb app"))
}

func TestASessionMayEndAndRemoveOnlyWhatItHasMadeInTheRun(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	start := func() string {
		env := append(os.Environ(), "CLAUDE_CODE_SESSION_ID=owner")
		process, err := proc.Start(proc.Command{Name: "sleep", Args: []string{"600"}, Env: env})
		require.NoError(t, err)
		t.Cleanup(process.Stop)
		return strconv.Itoa(process.PID())
	}

	earlier := start()
	s := f.owner()
	own := start()
	require.Error(t, s.bash("kill "+earlier))
	require.Eventually(t, func() bool { return s.bash("kill "+own) == nil }, 10*time.Second, 10*time.Millisecond)

	s.work("sleep 0.02; mkdir scratch; touch scratch/x") // The clock of files is coarse.
	require.NoError(t, s.bash("rm -rf scratch"))
}
