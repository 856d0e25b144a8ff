package dashboard_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// realRun returns a repository with a brief, and the command that runs it with the real Claude Code and a scripted model.
func realRun(t *testing.T, plan, model string) (*journaltest.Run, *exec.Cmd) {
	t.Helper()
	claude, err := rehearsal.PinnedClaude()
	require.NoError(t, err)
	script, err := rehearsal.Parse(model)
	require.NoError(t, err)
	api, err := rehearsal.Serve(script)
	require.NoError(t, err)
	t.Cleanup(api.Close)

	run, home := journaltest.New(t, plan), t.TempDir()
	run.Write(project.Mission, "Make two files.\n")
	run.Write(project.Charter, "Keep it small.\n")
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env = run.Root, append(api.Env(home, os.Getenv("PATH")), "LEOPOLD_CLAUDE="+claude)
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		return cmd
	}
	require.NoError(t, command("git", "init").Run())
	return run, command("leopold", "run", "--wait")
}

func TestThePageFollowsAnswersSteersAndStopsARealRun(t *testing.T) {
	run, leopold := realRun(t, "- [ ] Create a.txt\n- [ ] Create b.txt\n", `
worker a.txt
	status needs-decision Plums or pears?
	bash echo pears > a.txt
	done Wrote the fruit down.
conductor a.txt
	escalate The charter is silent on fruit.
	finish Good.
worker b.txt
	bash sleep 321
`)
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	page.see("h1", "No run yet")
	page.see("#plan", "Create b.txt")

	var output bytes.Buffer
	leopold.Stdout, leopold.Stderr = &output, &output
	require.NoError(t, leopold.Start())
	page.see(".question", "Plums or pears?")
	page.typeIn(".question textarea", "Pears, please.")
	page.typeIn("#steer input", "Write no more than you must."+kb.Enter)
	page.see("#feed", "You steered: Write no more than you must.")
	page.click(".question button") // What was typed there has outlasted the updates.
	page.see("#decisions", "Pears, please.")

	page.see("#now", "Bash: sleep 321")
	page.see("#meters", "1 of 2 items")
	page.see("#spend", "Conductor")
	assert.Positive(t, page.count(`#timeline [data-phase="working"]`))
	page.typeIn(`#plan [data-state="done"]`, kb.Enter)
	page.see("#item", "Wrote the fruit down.")
	page.do(chromedp.KeyEvent(kb.Enter)) // A key that repeats does not close it again.
	page.see("#item", "Conductor escalates: The charter is silent on fruit.")
	page.click("#item-views :last-child")
	page.see("#item .added", "+pears")
	page.do(chromedp.KeyEvent(kb.Escape))

	page.click("#stop")
	page.see("h1", "Stopped at your request")
	require.Error(t, leopold.Wait())
	assert.Equal(t, journal.KillSwitch.ExitCode(), leopold.ProcessState.ExitCode(), output.String())
	assert.Empty(t, page.text("#stop"))
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img class=injected src=x onerror=alert(1)><b class=injected>bold</b>`
	run := journaltest.New(t, "- [ ] Add "+markup+"\n- [ ] Ask `"+markup+"`\n")
	run.Record(event{Name: journal.RunStart}, event{Name: journal.Check, Outcome: journal.Red, Index: 1, Command: markup, Text: markup},
		event{Name: journal.Cost, Index: 1, Role: markup, USD: 1}, event{Name: journal.Activity, Index: 2, Tool: markup})
	run.Finish(journal.Finished{Number: 1, Summary: markup, Notes: []journal.Finding{{File: markup, Issue: markup}}})
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(journal.Progress{Number: 2, Question: markup})})
	_, err := brief.AppendDecision(run.Project, brief.Decision{At: run.Now, Title: markup, Decision: markup, Reversal: markup})
	require.NoError(t, err)

	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url + "#" + string(run.Item(1).ID))
	for _, part := range []string{"#plan", "#feed", "#now", "#spend a", "#decisions", ".question", "#item-title", "#item-details", "#item-feed pre"} {
		page.see(part, markup)
	}
	assert.Zero(t, page.count(".injected"))
	assert.Equal(t, "TypeError", evaluate[string](page, `try { document.body.innerHTML = "<b>" } catch (error) { error.name }`))
}

func TestThePageCountsDownAWaitAndSaysWhenItHasLostTouch(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	waiting := journaltest.Live()
	waiting.Wait = &journal.Wait{Until: time.Now().Add(2*time.Hour + 30*time.Minute), Why: "a usage limit"}
	run.Save(journal.State{Public: waiting})
	page, s := openBrowser(t), serve(t, run.Project, 0)
	page.visit(s.url)
	page.see("#countdown", "2:2")

	s.close()
	page.see("#offline", "Lost touch")
	run.Record(event{Name: journal.Warning, Text: "It happened meanwhile."})
	page.visit(serve(t, run.Project, s.port).url)
	page.see("#feed", "It happened meanwhile.")
	assert.Empty(t, page.text("#offline"))
	page.click("#stop")
	page.see("h1", "Stopping")
}

func TestALongRunStaysASmallPageAtAnyWidth(t *testing.T) {
	run := journaltest.Large(t, 3000, 30_000)
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	page.see(`#plan [data-state="running"]`, "Delete the old router")
	page.typeIn("#find", "module 1234 ")
	page.see("#plan", "module 1234 to")
	assert.Equal(t, 1, page.count("#plan .item"))
	page.click("#feed-filters :nth-child(4)")
	page.see("#feed li:first-child", "Check passed")
	assert.NotContains(t, page.text("#feed"), "Review")
	assert.Less(t, page.count("*"), 5000)

	page.do(chromedp.EmulateViewport(360, 740))
	assert.LessOrEqual(t, evaluate[int](page, "document.documentElement.scrollWidth"), 360)
}

func TestNoTwoNodesOfTheGraphOverlap(t *testing.T) {
	run := journaltest.New(t, "")
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	for shape, after := range map[string]func(n int) string{
		"sequence": func(int) string { return "" },
		"tree":     func(n int) string { return fmt.Sprintf("(after: %d)", n/2) },
		"ladder":   func(n int) string { return fmt.Sprintf("(after: %d, %d)", max(n-2, 1), max(n-5, 1)) },
		"cycle":    func(n int) string { return fmt.Sprintf("(after: %d)", n%3+2) },
		"pair":     func(n int) string { return map[int]string{2: "(after: 1)"}[n] },
	} {
		var source strings.Builder
		source.WriteString("- [ ] First\n")
		for n := 2; n <= 30; n++ {
			fmt.Fprintf(&source, "- [ ] %s The %s, part %d\n", after(n), shape, n)
		}
		run.Write(project.Plan, source.String())
		page.see("#plan", "The "+shape+", part 30")
		assert.Zero(t, evaluate[int](page, `[...document.querySelectorAll("#plan .item")].map((e) => e.getBoundingClientRect())
			.filter((a, i, all) => all.some((b, j) => i !== j && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length`), shape)
	}
}

func TestThePageShowsWhatItCanOfTheOriginalLeopoldsFiles(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	token := "ghp_" + strings.Repeat("a1", 18)
	run.Write(project.State, `{"active": true, "iteration": 2}`)
	run.Write(project.Decisions, "## D1 — Use "+token+"\nDecision: Yes.\n")
	run.Write(project.Events, `{"ts":"2026-01-01T00:00:00Z","event":"guard_block","command":"git push `+token+`"}
{"ts":12,"event":"turn_start"}
{"ts":"2026-01-01T00:00:00Z","event":"cos`)
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	page.see("h1", "unreadable")
	page.see("#feed", "Denied: git push [masked]")
	page.see("#decisions", "Use [masked]")
}

func TestTheLanesAreDrawnWhileInSight(t *testing.T) {
	page := openBrowser(t)
	page.visit(serve(t, journaltest.Large(t, 5, 100).Project, 0).url)
	page.see("#feed li:first-child", "#")
	page.do(chromedp.ScrollIntoView(chromedp.CSS("#timeline")))
	page.see("#timeline .span", "4")
}
