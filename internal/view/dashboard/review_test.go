package dashboard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/plan"
	"leopold/internal/project"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nightsWork is a complete run of three items.
func nightsWork(t *testing.T) *repository {
	run := newRepository(t, "- [ ] Raise the limit\n- [ ] Add b\n- [ ] Add c\n",
		`printf 'let a = 1\nlet limit = 10\n' > a.js`)
	doubt := evidence.Doubt{Kind: evidence.WeakerChecks, Evidence: "a.test.js lost 3 lines"}
	run.finish(journal.Finished{
		Number:  1,
		Summary: "Raised it.\n\nThen: Fixed the test.",
		Next:    []string{"Restart the server."},
		Checks:  journal.CheckResults{{Command: "npm test", Outcome: journal.Flaky}},
		Doubts:  []journal.AcceptedDoubt{{Doubt: doubt, Why: "The item asks for it."}},
		Notes:   []journal.Finding{{File: "a.js", Issue: "The name is vague."}},
		Ignored: journal.IgnoredChanges{Changed: []string{".env"}},
	}, `printf 'let a = 1\nlet limit = 99\n' > a.js; echo note > z.txt`)
	run.finish(journal.Finished{Number: 2, Summary: "Made b."}, "echo b > b.txt")
	run.finish(journal.Finished{Number: 3, Summary: "Made c."}, "echo c > c.txt")
	decide(t, run.Run, brief.Decision{Title: "Stay under 100", Item: run.Item(1).ID})
	run.Save(journal.State{Public: stopped(journal.PlanComplete)})
	return run
}

func TestAMorningsReviewByKeyboardAlone(t *testing.T) {
	run := nightsWork(t)
	page := watch(t, run.Run)
	page.see("#review", "Review 3 items")
	page.see("#plan", "Made b.", "1 doubt")

	page.press("n")
	page.see("#item-details", "Raised it.\n\nThen: Fixed the test.",
		"tests or checks were changed", "a.test.js lost 3 lines", "The item asks for it.",
		"The name is vague.", "Restart the server.", "npm test", "flaky", ".env", "Stay under 100")
	page.see(".line", "limit = 99")
	page.press("]" + kb.ArrowDown + kb.ArrowDown + "cWhy did this go?" + kb.Escape)
	page.press(kb.ArrowDown + "cName it." + kb.Escape)
	page.press("]" + kb.ArrowDown + "c" + kb.Escape + "rNearly there.")
	page.see("#revise-send", "Send 2 comments")
	page.send()
	page.see("#revise .receipt", "Added to the plan as item 4")
	assert.Zero(t, page.count(".comment"))

	revised, err := plan.Read(run.Path(project.Plan))
	require.NoError(t, err)
	require.Len(t, revised.Items, 4)
	assert.Equal(t, run.Item(1).ID, revised.Items[3].Revises)
	for _, said := range []string{
		"Nearly there.",
		"a.js:2 (a line that was removed): Why did this go?", "> let limit = 10",
		"a.js:2: Name it.", "> let limit = 99",
	} {
		assert.Contains(t, revised.Items[3].Text, said)
	}

	page.press(kb.Escape + "n")
	page.see("#item-details", "Made b.")
	page.press("u")
	page.see(":focus", "Keep it")
	page.press(kb.Tab + kb.Enter)
	page.see("#revise .receipt", "Item 2 is undone", "To bring its work back")
	assert.NoFileExists(t, filepath.Join(run.Root, "b.txt"))
	assert.FileExists(t, filepath.Join(run.Root, "c.txt"))
	page.seeNo("#item-details .summary")

	page.press("n")
	page.see("#item-details", "Made c.")
	page.see("#item-next", "All looked at")
	page.seeNo("#review")
	page.press("n")
	page.seeNo("#item")
}

func TestWhatWasLookedAtIsKnownToEveryBrowser(t *testing.T) {
	run := nightsWork(t)
	page := watch(t, run.Run)
	page.openItem(2)
	page.see("#review", "Review 2 items")

	other := watch(t, run.Run)
	other.see("#review", "Review 2 items")
	assert.NotContains(t, other.text("#plan .unseen"), "Add b")
	assert.Contains(t, other.text("#plan .unseen"), "Add c")
}

func TestAReloadKeepsTheItemItsTabAndItsComments(t *testing.T) {
	page := watch(t, nightsWork(t).Run)
	page.openItem(1)
	page.click(".line.added .gutter")
	page.press("Name it.")
	page.click("#item-tabs :nth-child(4)")

	page.reload()
	page.see(`#item-tabs [aria-pressed="true"]`, "Checks")
	page.see("#item-title", "Raise the limit")
	page.click("#item-tabs :first-child")
	page.await(first(".comment textarea"))
	assert.Equal(t, "Name it.", page.value(".line.added + .comment textarea"))
}

func TestDuringARunARevisionIsSentToItAndAnUndoIsRefused(t *testing.T) {
	run := nightsWork(t)
	run.Save(journal.State{Public: journaltest.Live()})
	page := watch(t, run.Run)
	page.openItem(2)
	page.click("#undo")
	page.see("#revise .receipt", "while the run is live")

	page.typeIn("#revise textarea", "Shorter.")
	page.send()
	page.see("#revise .receipt", "Sent to the run")
	assert.Equal(t, run.Item(2).ID, inbox.Read(run.Project)[0].Revises)
}

func TestAnUndoTakesTheItemOnThePageWhateverItsNumberIsNow(t *testing.T) {
	run := nightsWork(t)
	run.Write(project.Plan, "- [ ] Wash up\n- [x] Raise the limit\n- [x] Add b\n- [x] Add c\n")
	ledger, err := journal.ReadLedger(run.Project)
	require.NoError(t, err)
	s := serve(t, run.Project, 0)

	undoB := fmt.Sprintf(`{"id": %q, "key": %q}`, ledger[1].ID, ledger[1].Key)
	_, said := s.request("POST", "/api/undo", undoB, nil)
	assert.Contains(t, said, "Item 3 is undone")
	assert.NoFileExists(t, filepath.Join(run.Root, "b.txt"))

	_, said = s.request("POST", "/api/undo", undoB, nil)
	assert.Contains(t, said, "has been undone since")
	assert.FileExists(t, filepath.Join(run.Root, "c.txt"))
}

func TestTheDiffSaysWhatBecameOfEachFile(t *testing.T) {
	run := newRepository(t, "- [ ] Tidy\n",
		"seq 30 > old.txt; echo gone > gone.txt; echo true > run.sh; echo real > link")
	token := "ghp_" + strings.Repeat("a1", 18)
	run.finish(journal.Finished{Number: 1}, `mv old.txt 'new näme.txt'; rm gone.txt; chmod +x run.sh
		printf '\0' > data.bin; rm link; ln -s run.sh link
		printf -- '-----BEGIN PRIVATE KEY-----\nsecret\n-----END PRIVATE KEY-----\n`+token+`\n\033[2Jlast' > z.txt`)

	page := watch(t, run.Run)
	page.openItem(1)
	for path, told := range map[string]string{
		"data.bin":     "Binary",
		"gone.txt":     "Deleted",
		"link":         "Symbolic link",
		"new näme.txt": "old.txt → new näme.txtRenamed",
		"run.sh":       "Made executable",
	} {
		page.see(fmt.Sprintf("[data-path='%s'] summary", path), told)
	}

	page.centre("[data-path='z.txt']")
	page.see(`[data-path='z.txt'] [data-label="5 +"] + .code`, `\x1b[2Jlast`)
	assert.Equal(t, 4, strings.Count(page.text("[data-path='z.txt']"), "[masked]"))
}

func TestCodeIsColouredAndALongDiffIsWholeAndSmall(t *testing.T) {
	if !disk.Exists("web/highlight/highlight.js") && os.Getenv("CI") == "" {
		t.Skip("run `make highlighter`")
	}
	run := newRepository(t, "- [ ] Write it\n", "")
	run.finish(journal.Finished{Number: 1}, `seq 20000 | sed 's/.*/const n& = "text";/' > long.ts`)

	page := watch(t, run.Run)
	page.openItem(1)
	page.see(".hljs-keyword", "const")
	assert.Less(t, page.count("#item *"), 5000)
	assert.True(t, evaluate[bool](page, `find("n19999 =")`), "the browser's own search")

	page.press(kb.End)
	page.centre(".block:last-child")
	page.see(`.line:has([data-label="20000 +"]) .hljs-string`, `"text"`)
}
