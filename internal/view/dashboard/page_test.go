package dashboard_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"leopold/internal/brief"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/journal/roster"
	"leopold/internal/project"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img class=injected src=x onerror=alert(1)><b class=injected>bold`
	run := newRepository(t, "- [ ] Add "+markup+"\n- [ ] Ask `"+markup+"`\n", "")
	run.Record(
		event{Name: journal.RunStart},
		event{Name: journal.Check, Outcome: journal.Red, Index: 1, Command: markup, Text: markup},
		event{Name: journal.Cost, Index: 1, Role: markup, USD: 1},
		event{Name: journal.Activity, Index: 2, Tool: markup})
	run.finish(journal.Finished{
		Number:   1,
		Summary:  markup,
		Next:     []string{markup},
		Notes:    []journal.Finding{{File: markup, Issue: markup}},
		Doubts:   []journal.AcceptedDoubt{{Doubt: evidence.Doubt{Kind: markup, Evidence: markup}, Why: markup}},
		Spending: journal.Spending{SpentUSD: 1},
	}, fmt.Sprintf("echo '%s &amp;' > '%[1]s.html'", markup))
	asking := journal.Progress{Number: 2, Question: markup, Options: []string{markup}}
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(asking)})
	decide(t, run.Run, brief.Decision{Title: markup, Decision: markup, Reversal: markup})

	page := watch(t, run.Run)
	for _, part := range []string{"#plan", "#feed", "#now", "#spend a", "#decisions", "#needs", ".asked", ".options"} {
		page.see(part, markup)
	}
	page.openItem(1)
	for _, part := range []string{"#item-title", ".summary", "#item-details pre", ".path", ".line"} {
		page.see(part, markup)
	}
	page.settle()
	assert.Equal(t, markup+" &amp;", page.text(".code"))
	page.click("#item-tabs :nth-child(2)")
	page.see("#item-feed pre", markup)

	assert.Zero(t, page.count(".injected"))
	attempt := `(() => { try { document.body.innerHTML = "<b>" } catch (error) { return error.name } })()`
	assert.Equal(t, "TypeError", evaluate[string](page, attempt))
}

func TestThePageCountsDownAWait(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	waiting := journaltest.Live()
	waiting.Wait = &journal.Wait{Until: time.Now().Add(2*time.Hour + 30*time.Minute), Why: "a usage limit"}
	run.Save(journal.State{Public: waiting})
	watch(t, run).see("#countdown", "2:2")
}

func TestThePageShowsTokensAndWhichAgentDidWhat(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	run.Record(
		event{Name: journal.RunStart},
		event{Name: journal.Cost, Index: 1, Role: "worker", Agent: "claude", USD: 1.2, Tokens: 10_000},
		event{Name: journal.Cost, Index: 1, Role: "reviewer", Agent: "codex", Tokens: 34_000, Unpriced: 34_000})
	totals := journaltest.Live()
	totals.ReviewAgent = "codex"
	totals.Spending = journal.Spending{SpentUSD: 1.2, SpentTokens: 44_000, UnpricedTokens: 34_000}
	totals.BudgetTokens = 2_000_000
	parts := journal.Parts{{Role: "worker", Agent: "claude"}, {Role: "reviewer", Agent: "codex"}}
	run.Finish(journal.Finished{Number: 1, Spending: totals.Spending, Parts: parts})
	working := journal.Progress{Number: 2, Phase: journal.Working, Attempt: &journal.Attempt{Agent: "claude"}}
	run.Save(journal.State{Public: totals, Items: run.Begun(working)})

	page := watch(t, run)
	page.see("#meters", "$1.20 no limit", "44k of 2M")
	page.see("#terms", "Codex reviews")
	page.see("#spend", "eviewer · Codex", "34k tokens")
	page.see("#now", "Claude Code")
	page.see("#plan", "$1.20 + 34k tokens")
	page.openItem(1)
	page.see("#item-details", "Claude Code as worker; Codex as reviewer")
}

func TestThePageListsThePersonsOtherRuns(t *testing.T) {
	here := newRepository(t, "- [ ] Add a\n", "")
	other := newRepository(t, "- [ ] Add b\n", "")
	here.Save(journal.State{Public: journaltest.Live()})
	asking := journal.Progress{Number: 1, Question: "Which?"}
	other.Save(journal.State{Public: journaltest.Live(), Items: other.Begun(asking)})
	require.NoError(t, roster.Add(here.Project))
	require.NoError(t, roster.Add(other.Project))

	page := watch(t, here.Run)
	page.see("#runs", other.Root, "Waiting for your answer", "0 of 1 item done")
	assert.Equal(t, 1, page.count("#runs li"))
}

func TestTheDecisionsAreAFewKeysAway(t *testing.T) {
	run := journaltest.Large(t, 130, 1300)
	decide(t, run, brief.Decision{Title: "Use tabs", Why: "They are there."})
	page := watch(t, run)
	page.see("#feed", "Check passed")

	stops := 0
	for ; !evaluate[bool](page, first("#decisions")+`.matches(":focus-within")`); stops++ {
		require.Less(t, stops, 20)
		page.press(kb.Tab)
	}

	page.typeIn("#plan a", kb.ArrowDown+kb.ArrowDown)
	page.see(":focus", "module 123 ")
	page.press("d")
	page.see(":focus", "Decisions made for you")
	page.press("?")
	page.see("#help", "The next item that you have not looked at")
}

func TestALongRunStaysASmallPageAtAnyWidth(t *testing.T) {
	run := journaltest.Large(t, 3000, 30_000)
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	page.see(`#plan [data-state="running"]`, "Delete the old router")
	for _, typed := range []string{"module 1234 ", "item 1234", "#1234"} {
		evaluate[string](page, first("#find")+`.value = ""`)
		page.typeIn("#find", typed)
		page.see("#plan", "module 1234 to")
		assert.Equal(t, 1, page.count("#plan .item"), typed)
	}
	page.click("#feed-filters :nth-child(4)")
	page.await(`!` + first("#feed") + `.innerText.includes("Review")`)
	page.see("#feed", "Check passed")
	assert.Less(t, page.count("*"), 5000)

	page.chromium().becomePhone()
	page.settle()
	assert.LessOrEqual(t, evaluate[int](page, "document.documentElement.scrollWidth"), 390)
}

func TestTheGraphReadsDownwardsAndNoTwoNodesOverlap(t *testing.T) {
	run := journaltest.New(t, "")
	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	for shape, after := range map[string]func(n int) string{
		"sequence": func(int) string { return "" },
		"tree":     func(n int) string { return fmt.Sprintf("(after: %d)", n/2) },
		"ladder":   func(n int) string { return fmt.Sprintf("(after: %d, %d)", max(n-2, 1), max(n-5, 1)) },
		"fan":      func(int) string { return "(after: 1)" },
		"chains":   func(n int) string { return map[bool]string{true: fmt.Sprintf("(after: %d)", n-7)}[n > 7] },
		"layers":   func(n int) string { return fmt.Sprintf("(after: %d, %d)", max(n-8, 1), max(n-7-n%3, 1)) },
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

		type box struct{ Left, Right, Top, Bottom float64 }
		boxes := evaluate[[]box](page, `[...document.querySelectorAll("#plan a")].map((e) => e.getBoundingClientRect())`)
		upsideDown := 0
		for i, a := range boxes {
			for _, b := range boxes[i+1:] {
				require.False(t, a.Left < b.Right && b.Left < a.Right && a.Top < b.Bottom && b.Top < a.Bottom, shape)
				if a.Left == b.Left {
					upsideDown += cmp.Compare(a.Top, b.Top)
				}
			}
		}
		assert.LessOrEqual(t, upsideDown, 0, "%s: in a column, later items are mostly on top", shape)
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
	page.see("#feed", "#")
	page.centre("#timeline")
	page.see("#timeline .span", "4")
	assert.Equal(t, "Work\nChecks", page.text("#legend li"), "nothing was reviewed")
}
