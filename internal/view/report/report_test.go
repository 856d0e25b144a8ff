package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
	"leopold/internal/view/report"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type event = journal.Event

func markdown(t *testing.T, run *journaltest.Run) string {
	t.Helper()
	r, err := report.Read(run.Project)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, r.WriteMarkdown(&out))
	return out.String()
}

func assertInOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	rest := page
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		require.True(t, found, "%q is missing or out of order in:\n%s", part, page)
	}
}

func TestOnlyThePersonsDecisionsAreShownAsTheirs(t *testing.T) {
	run := journaltest.New(t, "- [ ] One\n")
	decide(t, run,
		brief.Decision{By: brief.ByPersonSteering, Title: "Steering"},
		brief.Decision{By: brief.ByConductor, Title: "Steering", Why: "The person said so."})

	decisions, err := report.ReadDecisions(run.Project, time.Time{})
	require.NoError(t, err)
	require.Len(t, decisions, 2)
	assert.Equal(t, report.NoReversal, decisions[0].Risk)
	assert.Equal(t, report.Yours, decisions[1].Risk)
}

func decide(t *testing.T, run *journaltest.Run, decisions ...brief.Decision) {
	t.Helper()
	for _, d := range decisions {
		d.At = run.Now
		_, err := brief.AppendDecision(run.Project, d)
		require.NoError(t, err)
	}
}

func TestTheReportTellsWhatNeedsYouThenWhatHappenedThenWhatToType(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n- [ ] Add c\n")
	denial := event{Name: journal.GuardBlock, Index: 1, Command: "git push", Text: "It pushes."}
	run.Record(event{Name: journal.RunStart}, denial, denial, event{Name: journal.Warning, Text: "A tick was forged."},
		event{Name: journal.Check, Index: 1, Command: "make", Outcome: journal.Flaky}, event{Name: journal.ItemLeft, Item: "Add z"})
	run.Finish(journal.Finished{
		Number: 1, Summary: "Made a.", Files: []string{"a.go"}, FileCount: 3,
		Spending: journal.Spending{SpentUSD: 0.5}, Attempts: 2, Omitted: []string{"big.bin"},
		Checks: []journal.CheckResult{{Command: "make", Outcome: journal.Flaky}}, Notes: []journal.Finding{{File: "a.go", Issue: "Long."}},
	})
	decide(t, run,
		brief.Decision{Title: "Plain", Class: "reversible", Charter: "Never fail silently.", Decision: "A map.", Reversal: "Swap it."},
		brief.Decision{Title: "Guessed", Class: "reversible", Decision: "Blue.", Reversal: "Paint it."},
		brief.Decision{Title: "Final", Class: "irreversible", Charter: "Drop old data.", Decision: "Drop it.", Reversal: "A backup."})
	run.Save(journal.State{
		Public: journal.Public{
			StoppedReason: journal.Escalation, Spending: journal.Spending{SpentUSD: 0.75}, Estimated: true,
		},
		Items:    run.Begun(journal.Progress{Number: 2, Question: "Which b?", Attempts: 2, Omitted: []string{"half.bin"}, Tried: []string{"It stalled."}}),
		Baseline: []journal.CheckResult{{Command: "lint", Outcome: journal.StillRed, Output: "3 problems"}},
	})
	assertInOrder(t, markdown(t, run),
		"# Leopold: A decision needs you", "1 of 3 items done", "$0.75 (estimate)",
		"## Needs you", "Which b?", "leopold answer --item 2", "A check is red:** `lint`", "3 problems", "no checkpoint holds", "`big.bin`", "Item 2 changed", "`half.bin`", "D3",
		"### 1. Add a", "Made a.", "`a.go` and 2 more", "**flaky**", "$0.50, 1m, 2 attempts", "Review note on `a.go`: Long.",
		"### Begun", "It stalled.", "### Open", "Item 3: Add c", "### Left the plan", "Add z",
		"Final (**hard to reverse**)", "To reverse: A backup.", "Guessed (**the charter is silent**)", "Plain\n",
		"## What the lock denied", "`git push` (2 times, first in item 1): It pushes.",
		"## Warnings", "A tick was forged.", "Flaky check: `make`",
		"## Next", "leopold answer", "leopold diff 1", "leopold commit")
}

func TestTheReportListsWhatRoutesWentAround(t *testing.T) {
	run := journaltest.New(t, "- [ ] Try it\n  @on fail -> 3\n- [ ] (after: 1) Ship it\n- [ ] Roll back\n")
	run.Record(event{Name: journal.RunStart}, event{Name: journal.ItemIncomplete, Index: 1, Text: "It broke."})
	run.Save(journal.State{Public: journal.Public{StoppedReason: journal.PlanComplete}, Flow: run.RecordEnd(1, false)})
	run.Finish(journal.Finished{Number: 3})
	assertInOrder(t, markdown(t, run), "The plan is complete", "1 of 3 items done, 1 bypassed, 1 settled", "Nothing needs you.",
		"### Bypassed", "Item 2: Ship it", "settled by a route", "Item 1: Try it", "It broke.")
}

func TestAnAnswerIsShownWithItsQuestion(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{})
	decide(t, run, brief.Decision{By: brief.ByPersonAnswering, Fork: "Which store? A: SQLite. B: Postgres.", Decision: "B"})

	assertInOrder(t, markdown(t, run), "Question: Which store? A: SQLite. B: Postgres.", "Your answer: B")
}

func TestArchivingChangesNothingInTheReport(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Record(event{Name: journal.RunStart}, event{Name: journal.GuardBlock, Command: "git push"})
	run.Finish(journal.Finished{Number: 1})
	decide(t, run, brief.Decision{Title: "Tabs", Decision: "Tabs."})
	run.Save(journal.State{Public: journal.Public{StoppedReason: journal.PlanComplete}})
	before := markdown(t, run)
	assertInOrder(t, before, "Tabs.", "git push")
	run.Archive()
	assert.Equal(t, before, markdown(t, run))
}

func TestAnEarlierRunShowsOnlyInWorkThatIsNotCommitted(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n- [ ] Add c\n")
	run.Record(event{Name: journal.RunStart}, event{Name: journal.Warning, Text: "Old news."})
	run.Finish(journal.Finished{Number: 1, Commit: "abc"})
	run.Finish(journal.Finished{Number: 2})
	run.ID = "run-2"
	run.Record(event{Name: journal.RunStart})
	run.Save(journal.State{Public: journaltest.Crashed()})
	page := markdown(t, run)
	assertInOrder(t, page, "The run died", "## Needs you", "Add b", "in an earlier run", "leopold run")
	assert.NotContains(t, page, "Add a")
	assert.NotContains(t, page, "Old news")
}

func TestTextStaysTextInTheReport(t *testing.T) {
	for text, want := range map[string]string{
		"Use `Map<K>` in a_b.go if x < y":       "Use `Map<K>` in a_b.go if x < y",
		"<img src=x> ![a](http://example.com)":  `\<img src=x> ![a]\(http://example.com)`,
		"one\n## Needs you\n\x1b[2J<!--":        `one ## Needs you \<!--`,
		"## Forged":                             `\## Forged`,
		"1. listed":                             `1\. listed`,
		"[a]: http://example.com":               `\[a]: http://example.com`,
		"```\nopen":                             "\\`\\`\\` open",
		"\\`<b>`":                               "\\\\`<b>`",
		"`` <b> `":                              "\\`\\` \\<b> \\`",
		"token ghp_" + strings.Repeat("a1", 18): "token ",
	} {
		run := journaltest.New(t, "- [ ] Add a\n")
		run.Finish(journal.Finished{Number: 1, Summary: text, Files: []string{"a`b"}})
		page := markdown(t, run)
		assert.Contains(t, page, "Add a\n\n"+want)
		assert.Contains(t, page, "Files: `` a`b ``")
		assert.NotContains(t, page, "a1a1a1")
	}
}

func TestALongPlanIsCountedRatherThanListed(t *testing.T) {
	page := markdown(t, journaltest.New(t, strings.Repeat("- [ ] Again\n", 500)))
	assertInOrder(t, page, "No run yet", "Item 20: Again\n- and 480 more", "leopold run --dry-run")
}

func TestDecisionsBeforeAMomentAreLeftOut(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Write(project.Decisions, "## D1 — By hand\nDecision: Undated.\n")
	decide(t, run, brief.Decision{Title: "Old"})
	run.Now = run.Now.Add(time.Hour)
	decide(t, run, brief.Decision{Title: "New"})
	decisions, err := report.ReadDecisions(run.Project, run.Now.Add(time.Millisecond))
	require.NoError(t, err)
	assert.Len(t, decisions, 2)
	assert.False(t, slices.ContainsFunc(decisions, func(d report.Decision) bool { return d.Title == "Old" }))
}

func TestADenialIsToldByItsHarmAlone(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	denied := guard.New(guard.Site{Project: run.Project, Dir: run.Root, Top: run.Root}).Command(run.Root, "npm publish")
	var denial *agent.Denial
	require.ErrorAs(t, denied, &denial)

	run.Record(
		event{Name: journal.GuardBlock, Command: "npm publish", Text: denial.Reason, Harm: denial.Harm},
		event{Name: journal.GuardBlock, Command: "git push"},
	)
	assert.Regexp(t, "\n- `npm publish`: it [^.]+\\.\n- `git push`\n", markdown(t, run))
}

func TestALongScriptIsToldByThePartThatWasDenied(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	script := strings.Repeat("echo getting ready\n", 30) + "git push origin main"
	denied := guard.New(guard.Site{Project: run.Project, Dir: run.Root, Top: run.Root}).Command(run.Root, script)
	var denial *agent.Denial
	require.ErrorAs(t, denied, &denial)

	run.Record(event{Name: journal.GuardBlock, Command: script, Action: denial.Action, Harm: denial.Harm})
	assert.Contains(t, markdown(t, run), "\n- `git push origin main` in `echo getting ready ")
}

func TestAnItemThatIsPutBackHasNotLeftThePlan(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Record(event{Name: journal.ItemLeft, Index: 1})
	assert.NotContains(t, markdown(t, run), "Left the plan")
	run.Write(project.Plan, "- [ ] Add b\n")
	assertInOrder(t, markdown(t, run), "Left the plan", "Add a")
}

func TestAnOpenItemNamesTheSignalsThatItLacks(t *testing.T) {
	run := journaltest.New(t, "- [ ] Probe\n  @emit ready\n- [ ] Ship\n  @needs ready\n")
	assertInOrder(t, markdown(t, run), "Item 2: Ship", "Lacks the signals: ready")
}

func TestTheReportCarriesWhatWorkersLeftWhatWasDoubtedAndWhatWasNotTried(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Record(event{Name: journal.RunStart})
	doubt := evidence.Doubt{Kind: evidence.WeakerChecks, Evidence: "a_test.go lost 3 lines"}
	run.Finish(journal.Finished{
		Number: 1, Summary: "Made a.\n\nThen: Fixed it.", Next: []string{"Run the install."},
		Doubts: []journal.AcceptedDoubt{{Doubt: doubt, Why: "The item renames it."}},
	})
	run.Save(journal.State{
		Public: journal.Public{StoppedReason: journal.PlanComplete},
		Audit:  &journal.Audit{Untried: []journal.Gap{{Criterion: "It prints.", Evidence: "There is no printer."}}},
	})

	assertInOrder(t, markdown(t, run), "## Needs you", "Run the install.", "It prints.", "There is no printer.", "over a doubt",
		"other criteria", "Made a. Then: Fixed it.", "lost 3 lines", "The item renames it.")
}
