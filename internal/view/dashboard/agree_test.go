package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/view/dashboard"

	"github.com/chromedp/cdproto/emulation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// assertAllSay has the page's part, and each of the commands, hold the texts.
func (r *repository) assertAllSay(page *browser, selector string, commands []string, texts ...string) {
	r.t.Helper()
	page.see(selector, texts...)
	for _, command := range commands {
		printed := strings.NewReplacer("**", "", "`", "").Replace(r.sh("leopold " + command))
		for _, text := range texts {
			assert.Contains(r.t, strings.Join(strings.Fields(printed), " "), text, command)
		}
	}
}

var statusAndReport = []string{"status", "report"}

func TestACompletePlanIsNotGreenWhileSomethingNeedsThePerson(t *testing.T) {
	run := newRepository(t, "- [ ] Add a\n", "")
	run.Finish(journal.Finished{Number: 1, Omitted: []string{"big.bin"}})
	run.Save(journal.State{Public: stopped(journal.PlanComplete)})
	decide(t, run.Run, brief.Decision{Title: "Drop the old column", Class: "irreversible"})

	page := watch(t, run.Run)
	run.assertAllSay(page, "h1", statusAndReport, "The plan is complete, and 2 things need you")
	run.assertAllSay(page, "#needs", statusAndReport, "no checkpoint holds", "big.bin", "D1, Drop the old column")
	assert.Zero(t, page.count(`#hero[data-tone="good"]`))
}

func TestAnEarlierRunsUncommittedWorkKeepsItsDecisionsAndItsOneCost(t *testing.T) {
	run := newRepository(t, "- [ ] Add a\n- [ ] Add b\n", "")
	costing := func(usd float64) journal.Finished {
		run.Record(event{Name: journal.Cost, Index: 1, Role: "worker", USD: usd})
		return journal.Finished{Number: 1, Spending: journal.Spending{SpentUSD: usd}}
	}
	run.Record(event{Name: journal.RunStart})
	run.finish(costing(7), "echo first > a.txt")
	run.sh("leopold undo 1")
	run.Write(project.Plan, "- [ ] Add a\n- [ ] Add b\n")
	run.finish(costing(2), "echo second > a.txt")
	decide(t, run.Run, brief.Decision{Title: "Use tabs", Item: run.Item(1).ID})
	run.Save(journal.State{Public: stopped(journal.KillSwitch)})

	page := watch(t, run.Run)
	run.assertAllSay(page, "#plan", []string{"report"}, "$2.00")
	assert.NotContains(t, page.text("#plan, #spend a + * + b"), "$9.00")

	later := journaltest.In(t, run.Project, "- [x] Add the letter a\n- [ ] Add b\n")
	later.ID = "run-2"
	later.Record(event{Name: journal.RunStart})
	later.Save(journal.State{Public: journaltest.Live()})
	page.see("h1", "Running")
	run.assertAllSay(page, "#plan", []string{"report"}, "Add the letter a", "$2.00")
	run.assertAllSay(page, "#decisions", []string{"report"}, "Use tabs")

	page.openItem(1)
	run.assertAllSay(page, "#item-details", []string{"report"}, "$2.00, 1m, in an earlier run")
	run.assertAllSay(page, "#item-diff", []string{"diff 1"}, "second")
}

func TestAnItemLinksToAllThatItWaitsFor(t *testing.T) {
	after := strings.ReplaceAll(strings.TrimSpace(numbered("%d", 1, 25)), "\n", ", ")
	run := newRepository(t, numbered("- [ ] Step %d", 1, 25)+"- [ ] Probe\n  @emit ready\n"+
		"- [ ] (after: "+after+") Ship\n  @needs ready\n", "")
	page := watch(t, run.Run)
	page.openItem(27)
	page.see("#item-details", "Step 20", "more items", "The signal ready", "Probe")

	page.click("#item-details summary")
	page.click(fmt.Sprintf(`#item-details a[href="#%s"]`, run.Item(25).ID))
	page.see("#item-title", "Step 25")
}

func TestAQuestionDoesNotSeemToExpireWithAUsageLimit(t *testing.T) {
	run := newRepository(t, "- [ ] Add a\n", "")
	waiting := journaltest.Live()
	waiting.Wait = &journal.Wait{Until: time.Now().Add(time.Hour), Why: "a usage limit"}
	run.Save(journal.State{Public: waiting, Items: run.Begun(journal.Progress{Number: 1, Question: "Which?"})})

	page := watch(t, run.Run)
	run.assertAllSay(page, "#hero", []string{"status"}, "Waiting for your answer", "does not expire", "by a usage limit")
	assert.Empty(t, page.text("#countdown"))
}

func TestAnInvalidPlanIsToBeMendedBeforeItIsRun(t *testing.T) {
	run := newRepository(t, "- [ ] (after: 7) Add a\n", "")
	page := watch(t, run.Run)
	run.assertAllSay(page, "main", statusAndReport, "Mend .leopold/PLAN.md first", "PLAN.md:1")
	assert.NotContains(t, page.text("main"), "start with")
}

func TestNoTimeLeftIsGivenWhileAnItemWaitsForThePersonOrIsOverdue(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n- [ ] @human Sign\n")
	run.Finish(journal.Finished{Number: 1})
	working := journal.Progress{Number: 2, Phase: journal.Working}
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(working)})
	page := watch(t, run)
	page.see("#next", "left")

	asking := journal.Progress{Number: 3, Kind: plan.Human, Question: "Sign."}
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(working, asking)})
	page.see("h1", "Waiting for your answer")
	assert.Equal(t, "1 item in progress", page.text("#next"))

	run.Now = run.Now.Add(-time.Hour)
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(working)})
	page.see("h1", "Running")
	assert.Equal(t, "1 item in progress", page.text("#next"))
}

func TestARunAcrossMidnightHasDatesAndTheZoneOfTheCommands(t *testing.T) {
	run := newRepository(t, "- [ ] Add a\n", "")
	run.Now = time.Date(2026, time.March, 3, 23, 59, 58, 0, time.Local)
	reset := time.Date(2026, time.March, 4, 3, 0, 0, 0, time.Local)
	run.Record(event{Name: journal.RunStart}, event{Name: journal.WaitBegins, Until: reset})
	run.Save(journal.State{Public: stopped(journal.Interrupted)})

	page := openBrowser(t)
	elsewhere := emulation.SetTimezoneOverrideParams{TimezoneID: "Pacific/Marquesas"}
	call(page.chromium(), emulation.SetTimezoneOverride, elsewhere)
	page.show(serve(t, run.Project, 0))
	told := []string{"Tuesday 3 March 2026", "23:59:59", "Wednesday 4 March 2026", "00:00:00", "Waiting until 03:00"}
	run.assertAllSay(page, "#feed", []string{"log"}, told...)
	assert.Regexp(t, `(?s)Wednesday.*00:00:00.*Tuesday.*23:59:59`, page.text("#feed"))
}

func TestAWorkflowIsNotShownAsNoRun(t *testing.T) {
	d, err := dashboard.Listen(journaltest.New(t, "- [ ] Add a\n").Project, 0)
	require.NoError(t, err)
	d.AskAboutWorkflows(func() bool { return true })
	serveListening(t, d).stream().until("Running as a workflow")
}
