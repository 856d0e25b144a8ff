package dashboard_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A realRun is a repository in which the real Leopold and the real Claude Code work with a scripted model.
type realRun struct {
	*repository
	claude string
	env    []string
	output bytes.Buffer
}

func newRealRun(t *testing.T, plan, model string) *realRun {
	t.Helper()
	claude, err := rehearsal.PinnedClaude()
	require.NoError(t, err)
	script, err := rehearsal.Parse(model)
	require.NoError(t, err)
	api, err := rehearsal.Serve(script)
	require.NoError(t, err)
	t.Cleanup(api.Close)

	env := append(api.Env(t.TempDir(), os.Getenv("PATH")), "LEOPOLD_CLAUDE="+claude)
	run := &realRun{repository: newRepository(t, plan, ""), claude: claude, env: env}
	run.Write(project.Charter, "Keep it small.\n")
	return run
}

func (r *realRun) start(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), name, args...)
	cmd.Dir = r.Root
	cmd.Env = r.env
	cmd.Stdout = &r.output
	cmd.Stderr = &r.output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() { _ = cmd.Wait() }) // It has been waited for, unless the test has failed.
	return cmd
}

func TestThePageFollowsAnswersSteersAndStopsARealRun(t *testing.T) {
	t.Parallel()
	run := newRealRun(t, "- [ ] Create a.txt\n- [ ] Create b.txt\n", `
worker a.txt
	status needs-decision Plums or pears?
	bash echo pears > a.txt
	done Wrote the fruit down.
conductor a.txt
	reply {"verdict": "escalate", "message": "The charter is silent on fruit.", "options": ["Plums", "Pears"]}
	finish Good.
worker b.txt
	bash sleep 321
`)
	// An earlier run died with a Stop that it never took.
	run.Save(journal.State{Public: journaltest.Crashed()})
	require.NoError(t, inbox.RequestStop(run.Project))
	page := watch(t, run.Run)
	page.see("h1", "The run died")

	leopold := run.start("leopold", "run", "--wait")
	page.see(".question", "Plums or pears?")
	page.typeIn("#steer input", "Write no more than you must."+kb.Enter)
	page.see("#feed", "You steered: Write no more than you must.")
	page.click(".options :last-child")
	page.see("#decisions", "Pears")

	page.see("#now", "Bash: sleep 321")
	assert.Contains(t, page.text(".question"), "Answered: Pears")
	page.see("#meters", "1 of 2 items")
	page.see("#spend", "onductor")
	assert.Positive(t, page.count(`#timeline [data-phase="working"]`))

	page.typeIn(`#plan [data-state="done"]`, kb.Enter)
	page.see("#item", "Wrote the fruit down.")
	page.see("#item .added", "pears")
	page.click("#item-tabs :nth-child(3)")
	page.see("#item", "Conductor escalates: The charter is silent on fruit.")
	page.press(kb.Escape)

	page.click("#stop")
	page.see("h1", "Stopped at your request")
	require.Error(t, leopold.Wait())
	assert.Equal(t, journal.KillSwitch.ExitCode(), leopold.ProcessState.ExitCode(), run.output.String())
	assert.Empty(t, page.text("#stop"))
}

func TestThePageFollowsARunInASession(t *testing.T) {
	t.Parallel()
	run := newRealRun(t, "- [ ] Create a.txt\n- [ ] Create b.txt\n", `
other
	bash leopold session start
	say Started.
worker a.txt
	bash echo apples > a.txt
	done Wrote the apples down.
worker b.txt
	bash until test -e .git/go-on; do sleep 0.1; done
	done
`)
	require.NoError(t, run.start("leopold", "install").Wait(), run.output.String())
	page := watch(t, run.Run)

	session := run.start(run.claude, "-p", "/leopold-run", "--allowedTools", "Bash")
	page.see("h1", "Running in a Claude Code session")
	page.see("#now", "Create b.txt")
	page.press("n")
	page.see("#item", "Wrote the apples down.", "apples")
	page.press(kb.Escape)

	page.click("#stop")
	page.await(first("h1") + `.textContent.startsWith("Stop")`)
	require.NoError(t, os.WriteFile(filepath.Join(run.GitDir, "go-on"), nil, 0o600))
	page.see("h1", "Stopped at your request")
	require.NoError(t, session.Wait(), run.output.String())
}
