package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

// Browsers differ in how they keep a reader's place, so these run in two.
func TestNothingMovesUnderTheReader(t *testing.T) {
	t.Parallel()
	stories := map[string]func(*testing.T, *browser){
		"a scrolled plan":   aScrolledPlanStays,
		"a focused plan":    aFocusedPlanStays,
		"scrolled activity": scrolledActivityStays,
		"an open diff":      anOpenDiffStays,
	}

	t.Run("Chromium", func(t *testing.T) {
		for name, story := range stories {
			t.Run(name, func(t *testing.T) { story(t, openBrowser(t)) })
		}
	})
	t.Run("Firefox", func(t *testing.T) {
		firefox := startFirefox(t)
		for name, story := range stories {
			t.Run(name, func(t *testing.T) { story(t, firefox.open(t)) })
		}
		firefox.t = t
	})
}

// A longRun has 130 items, and is at work on one of them.
type longRun struct {
	*journaltest.Run
	page *browser
}

func showLongRun(t *testing.T, page *browser) longRun {
	run := longRun{journaltest.New(t, ""), page}
	run.write(38)
	page.show(serve(t, run.Project, 0))
	page.see(`#plan [data-state="running"]`, "Step 38")
	page.settle()
	return run
}

func (r longRun) write(at int) {
	r.Write(project.Plan, numbered("- [x] Step %d", 1, at-1)+numbered("- [ ] Step %d", at, 130))
	working := journal.Progress{Number: at, Phase: journal.Working}
	r.Save(journal.State{Public: journaltest.Live(), Items: r.Begun(working)})
}

func (r longRun) advance(to int) {
	r.write(to)
	r.page.see("#now", fmt.Sprint("Step ", to))
	r.page.see("#meters", fmt.Sprint(to-1, " of 130"))
	r.page.settle()
}

// assertStays has the run go on to the next item and then to the next page, and the plan show neither.
func (r longRun) assertStays(t *testing.T) {
	was := r.page.top("#plan a")
	for _, at := range []int{39, 45} {
		r.advance(at)
		assert.Contains(t, r.page.text("#pager-range"), "1 to 40")
		assert.InDelta(t, was, r.page.top("#plan a"), 1)
	}
}

func aScrolledPlanStays(t *testing.T, page *browser) {
	run := showLongRun(t, page)
	page.scroll("#plan", -200)
	run.assertStays(t)

	page.click("#follow")
	page.see(`#plan [data-state="running"]`, "Step 45")
	page.clickAt(point{1, 1})
	run.advance(90)
	page.see(`#plan [data-state="running"]`, "Step 90")
}

func aFocusedPlanStays(t *testing.T, page *browser) {
	run := showLongRun(t, page)
	page.typeIn("#plan a", kb.ArrowDown)
	page.settle()
	run.assertStays(t)

	run.Write(project.Plan, "- [ ] A new first step\n"+numbered("- [ ] Step %d", 1, 130))
	page.see("#plan", "A new first step")
	assert.Contains(t, page.text(":focus"), "Step 2")
}

func TestAPlanThatIsScrolledByTouchStays(t *testing.T) {
	page := openBrowser(t)
	page.chromium().becomePhone()
	run := showLongRun(t, page)

	at := page.centre("#plan")
	followed := page.top("#plan a")
	page.chromium().swipe(at, -150)
	page.settle()
	assert.Greater(t, page.top("#plan a"), followed+50)
	run.assertStays(t)
}

func scrolledActivityStays(t *testing.T, page *browser) {
	run := journaltest.Large(t, 30, 300)
	page.show(serve(t, run.Project, 0))
	page.see("#feed", "Check passed")
	page.centre("#timeline .lane")
	page.scroll("#feed", 400)
	evaluate[string](page, first("#feed li:nth-child(18)")+`.id = "read"`)
	was := page.top("#read")

	for _, burst := range []int{1, 30, 400} {
		for range burst {
			run.Record(event{Name: journal.Warning, Text: fmt.Sprint("One of ", burst)})
		}
		run.Save(journal.State{Public: journal.Public{Active: true, Owner: journaltest.Live().Owner, Iteration: burst}})
		page.see("#meters", fmt.Sprint(burst, " of 50"))
		page.see("#feed .pill", "New activity")
		page.settle()
		assert.InDelta(t, was, page.top("#read"), 1)
	}

	page.scroll("#feed", -1000)
	page.see("#feed li:nth-child(2)", "One of 400")
	page.seeNo("#feed .pill")
}

func anOpenDiffStays(t *testing.T, page *browser) {
	run := newRepository(t, "- [ ] Write it\n", "")
	begun := journal.Progress{Number: 1, Phase: journal.Checking}
	begun.Start.Tree = run.tree()
	run.sh("seq 300 | sed 's/^/const n = /' > b.js")
	run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(begun)})

	tunnel := forward(t, serve(t, run.Project, 0))
	page.visit(tunnel.url)
	page.openItem(1)
	page.click("#item-tabs :first-child")
	page.see(".line", "const n = 1")
	page.scroll("#item-change", 700)
	page.scroll("#item-change", 700)
	const read = `[data-label="80 +"]`
	page.await(first(read))
	was := page.top(read)

	run.sh("seq 20 > a.txt")
	summary := strings.Repeat("It is done, and this is said at length. ", 20)
	run.Finish(journal.Finished{Number: 1, Summary: summary, Before: begun.Start.Tree, After: run.tree()})
	run.Save(journal.State{Public: journaltest.Live()})
	page.see("#item-change", "It is done")
	page.await(first(`[data-path="a.txt"]`))
	page.settle()
	assert.InDelta(t, was, page.top(read), 4, "when the item finishes")

	tunnel.reconnect(page)
	page.settle()
	assert.InDelta(t, was, page.top(read), 4, "when the page reconnects")
	for _, control := range []string{"#item form button", "#item-tabs"} {
		assert.Positive(t, page.top(control), "%s is in sight", control)
	}
}
