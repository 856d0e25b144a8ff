package dashboard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/launch"
	"leopold/internal/plan"
	"leopold/internal/project"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stoppedToAsk returns a run that has stopped with a question on its first item.
func stoppedToAsk(t *testing.T, asking journal.Progress) *repository {
	run := newRepository(t, "- [ ] Pick a fruit\n", "")
	asking.Number = 1
	asking.Attempt = &journal.Attempt{}
	run.Save(journal.State{Public: stopped(journal.Escalation), Items: run.Begun(asking)})
	return run
}

// deliver has a stopped run act on its inbox, as `leopold answer` does.
func deliver(t *testing.T, p project.Project) {
	t.Helper()
	_, err := launch.Deliver(p)
	require.NoError(t, err)
	require.Empty(t, inbox.Read(p))
}

func TestADraftOutlastsAnAnswerFromElsewhere(t *testing.T) {
	run := stoppedToAsk(t, journal.Progress{Question: "Plums or pears?"})
	s := serve(t, run.Project, 0)
	a := openBrowser(t).show(s)
	b := a.newTab().show(s)

	b.typeIn(".question textarea", "Plums, because")
	a.typeIn(".question textarea", "Pears.")
	a.send()
	a.see(".question", "Answered: Pears.")
	b.see(".question", "Answered: Pears.")
	assert.Equal(t, "Plums, because", b.value(".question textarea"))

	run.sh("leopold answer Figs.")
	b.see(".question", "Answered: Figs.", "Dismiss")
	assert.Equal(t, "Plums, because", b.value(".question textarea"))
	b.click(".question .primary")
	b.seeNo(".question")
}

func TestOfTwoAnswersAtOnceTheOneThatLosesIsToldAndKept(t *testing.T) {
	run := stoppedToAsk(t, journal.Progress{Question: "Plums or pears?"})
	s := serve(t, run.Project, 0)
	tunnel := forward(t, s)
	page := openBrowser(t)
	page.visit(tunnel.url)
	page.typeIn(".question textarea", "Plums.")

	// The page sends before it has heard of the other answer.
	tunnel.flow.Lock()
	page.send()
	require.NoError(t, inbox.PostAnswer(run.Project, 1, "Pears."))
	tunnel.flow.Unlock()

	page.see(".question .receipt", `has just been answered: "Pears."`)
	assert.Equal(t, "Plums.", page.value(".question textarea"))
	page.see(".question .primary", "Change the answer")
	page.click(".question .primary")
	page.see(".question", "Answered: Plums.")
	require.Len(t, inbox.Read(run.Project), 1)
	assert.Equal(t, "Plums.", inbox.Read(run.Project)[0].Text)
}

func TestADraftOutlastsAnEditOfThePlanAndAReload(t *testing.T) {
	run := stoppedToAsk(t, journal.Progress{Question: "Plums or pears?"})
	page := watch(t, run.Run)
	page.typeIn(".question textarea", "Pears, but")

	run.Write(project.Plan, "- [ ] Wash up\n- [ ] Pick a fruit\n")
	page.see(".question", "Item 2 needs")
	page.press(" ripe")
	assert.Equal(t, "Pears, but ripe", page.value(".question textarea"))

	page.reload()
	run.assertAllSay(page, ".question", []string{"status"}, "Item 2 needs")
	assert.Equal(t, "Pears, but ripe", page.value(".question textarea"))

	run.sh("leopold answer --item 2 Figs.")
	page.see(".question", "Answered: Figs.")
}

func TestADoubleClickTicksOnlyTheItemThatWasClicked(t *testing.T) {
	run := newRepository(t, "- [ ] @human Sign the form\n- [ ] @human Post the form\n  Use the blue box.\n", "")
	run.Save(journal.State{Public: stopped(journal.AwaitingHuman), Items: run.Begun(
		journal.Progress{Number: 1, Question: "This item is yours to do:\nSign the form"},
		journal.Progress{Number: 2, Question: "This item is yours to do:\nPost the form\nUse the blue box."})})
	page := watch(t, run.Run)
	const second = ".question + .question"
	page.see(second, "Use the blue box.")
	assert.Equal(t, 1, strings.Count(page.text(second), "Post the form"))
	page.typeIn(second+" textarea", "Half way")

	was := page.top(second)
	button := page.centre(".question .primary")
	page.clickAt(button)
	page.see(".question", "Answered: Done.")
	deliver(t, run.Project)
	page.see(".question", "Dismiss")
	page.chromium().do(chromedp.MouseClickXY(button.X, button.Y, chromedp.ClickCount(2)))
	page.settle()

	assert.InDelta(t, was, page.top(second), 0)
	assert.Equal(t, "Half way", page.value(second+" textarea"))
	assert.Empty(t, inbox.Read(run.Project))
	ticked, err := plan.Read(run.Path(project.Plan))
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false}, []bool{ticked.Items[0].Done, ticked.Items[1].Done})
}

func TestACorrectionFromTheTerminalWinsAndIsLoggedWhole(t *testing.T) {
	run := stoppedToAsk(t, journal.Progress{Question: "Which?", Options: []string{"Plums", "Pears"}})
	page := watch(t, run.Run)
	page.click(".options button")
	page.see(".question", "Answered: Plums", "waits for the next leopold run")
	page.reload()
	page.see(".question", "Plums It waits")

	long := "Pears" + strings.Repeat(", and more pears", 900) + ", to the end."
	run.sh(fmt.Sprintf("leopold answer %q", long))
	page.see("#decisions", long)
	assert.Equal(t, 1, page.count("#decisions article"))

	state, err := journal.ReadState(run.Project)
	require.NoError(t, err)
	assert.Contains(t, state.Items[run.Item(1).ID].Attempt.Next, long)
}

func TestDeniedCommandsAreShownAndAllowedOnlyOnPurpose(t *testing.T) {
	asking := journal.Progress{Question: "May I?", Options: []string{"Yes", "No"}}
	asking.Permits.NoteDenied("dropdb shop", func(s string) string { return s })
	run := stoppedToAsk(t, asking)
	page := watch(t, run.Run)
	page.see(".denied", "dropdb shop")

	page.click(".options :last-child")
	page.see(".question", "Answered: No")
	assert.False(t, inbox.Read(run.Project)[0].Allows)

	page.typeIn(".question textarea", "Not yet.")
	page.send()
	page.see(".question", "Answered: Not yet.")
	assert.False(t, inbox.Read(run.Project)[0].Allows)

	page.click(".allow")
	page.see(".question", "Answered: Go ahead.", "It allows")
	assert.True(t, inbox.Read(run.Project)[0].Allows)

	page.click(".options :last-child")
	page.see(".question", "Answered: No")
	assert.False(t, inbox.Read(run.Project)[0].Allows, "a change of mind takes the allowance back")
}

func TestStopWorksWithSevenTabsOpen(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	s := serve(t, run.Project, 0)
	page := openBrowser(t).show(s)
	for range 6 {
		page.newTab().show(s)
	}

	page.click("#stop")
	page.see("h1", "Stopping")
	assert.True(t, inbox.StopRequested(run.Project))
}

func TestASilentServerIsNoticedAndItsErrorsGoWhenItIsBack(t *testing.T) {
	t.Parallel() // It spends its time waiting.
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	tunnel := forward(t, serve(t, run.Project, 0))
	page := openBrowser(t)
	page.visit(tunnel.url)
	page.see("h1", "Running")

	tunnel.flow.Lock()
	page.see("#offline", "Lost touch")
	page.click("#stop")
	page.typeIn("#steer input", "Go slow."+kb.Enter)
	page.see("#stop-failure, #steer .receipt", "Nothing was sent")
	run.Record(event{Name: journal.Warning, Text: "It happened meanwhile."})
	tunnel.flow.Unlock()

	page.see("#feed", "It happened meanwhile.")
	assert.Empty(t, strings.TrimSpace(page.text("#offline, #stop-failure, #steer .receipt")))
	assert.Equal(t, "Go slow.", page.value("#steer input"))
	assert.False(t, inbox.StopRequested(run.Project))
}

func TestSteeringCanPrecedeTheFirstRunAndItsReceiptStays(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	page := watch(t, run)
	page.typeIn("#steer input", "Keep it small."+kb.Enter)
	page.see("#steering", "Keep it small.")

	run.Save(journal.State{Public: journaltest.Live()})
	page.see("h1", "Running")
	page.typeIn("#steer input", "Use tabs."+kb.Enter)
	page.see("#steer .receipt", "Sent to the run: Use tabs.")
	require.NoError(t, os.RemoveAll(run.Path(project.Inbox)))
	run.Record(event{Name: journal.Steer, Text: "Use tabs."})
	page.see("#feed", "You steered: Use tabs.")
	assert.Contains(t, page.text("#steer .receipt"), "Use tabs.")
}
