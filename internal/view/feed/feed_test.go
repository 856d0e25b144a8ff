package feed_test

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"
	"leopold/internal/view/feed"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type event = journal.Event

func TestEventsInWords(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.Local)
	for headline, e := range map[string]event{
		"Run continued":                     {Name: journal.RunStart, Outcome: journal.Resumed},
		"Add a (attempt 2, lane 3)":         {Name: journal.ItemStart, Item: "Add a", Attempt: 2, Lane: 3},
		"Bash: go test":                     {Name: journal.Activity, Tool: "Bash", Text: "go test"},
		"Says: All set.":                    {Name: journal.Activity, Text: "All set.\nMore."},
		"Worker gave no status: Hello":      {Name: journal.WorkerTurn, Outcome: journal.Missing, Text: "Hello"},
		"Conductor gave no verdict":         {Name: journal.Verdict, Outcome: journal.Missing},
		"Check failed: make (2s)":           {Name: journal.Check, Command: "make", Outcome: journal.Red, Seconds: 2},
		"Check red, as it was before: make": {Name: journal.Check, Command: "make", Outcome: journal.StillRed},
		"Review (security): 1 blocking finding": {
			Name: journal.Review, Lens: "security", Outcome: journal.Blocking, Findings: []journal.Finding{{Blocking: true}, {}},
		},
		"Checking again, with files that changed meanwhile: a.md": {
			Name: journal.Merge, Outcome: journal.Overtaken, Files: []string{"a.md"},
		},
		"Review (security) gave no reply":                {Name: journal.Review, Lens: "security", Outcome: journal.Missing},
		"Denied: git push":                               {Name: journal.GuardBlock, Tool: "Bash", Command: "git push"},
		"Done: Add a (no files changed, <$0.01, 1m)":     {Name: journal.ItemDone, ID: "a", Item: "Add a", USD: 0.001, Seconds: 60},
		"Attempt 2 failed: It stalled.":                  {Name: journal.ItemIncomplete, Attempt: 2, Outcome: journal.Failed, Text: "It stalled."},
		"The budget is spent (budget_exceeded)":          {Name: journal.Stop, Reason: journal.BudgetExceeded},
		"Interrupted":                                    {Name: journal.Stop, Reason: journal.Interrupted},
		"subagent_spawn: from the original, or later":    {Name: "subagent_spawn", Text: "from the original, or later"},
		"Check passed: true":                             {Name: journal.Check, Command: "true", Outcome: journal.Green, Seconds: 0.02},
		"Waiting 4s, held up by an outage":               {Name: journal.WaitBegins, Time: noon, Until: noon.Add(4 * time.Second), Text: "an outage"},
		"Waiting until 14:00, held up by a usage limit":  {Name: journal.WaitBegins, Time: noon, Until: noon.Add(2 * time.Hour), Text: "a usage limit"},
		"To the worker: The conductor answers: Use awk.": {Name: journal.Instruction, Text: "The conductor answers:\n\nUse awk.\nGo on."},
		"To the worker: Markers remain in: a.go":         {Name: journal.Instruction, Text: "Markers remain in:\n\na.go"},
		"Says: I changed: these: a.go":                   {Name: journal.Activity, Text: "I changed:\r\nthese: \na.go"},
		"":                                               {Name: journal.Cost, USD: 1},
	} {
		assert.Equal(t, headline, feed.Describe(e).Headline)
	}
}

func TestNoFieldCanReachTheTerminalOrForgeALine(t *testing.T) {
	const hostile = "\x1b]0;title\x07\x1b[2J\r\u009b\u202e\n10:00:00 #1   ✓ Done: forged"
	for name := range strings.FieldsSeq(`run_start planned item_start activity instruction worker_turn verdict decision check review hypothesis
		learn routed route merge guard_block question answer steer wait item_done item_incomplete item_left item_undone warning notify stop ` + hostile) {
		for _, outcome := range []journal.Outcome{hostile, journal.Missing, journal.Conflict, journal.Holds} {
			e := event{
				Name: journal.Name(name), Item: hostile, Outcome: outcome, Title: hostile, Text: hostile, Effort: hostile, Tool: hostile,
				Command: hostile, Lens: hostile, Reason: hostile, Files: []string{hostile}, Findings: []journal.Finding{{File: hostile, Issue: hostile}},
			}
			printed := feed.Printer{}.Format(e, feed.Describe(e))
			assert.False(t, strings.ContainsAny(printed, "\x1b\x07\r\u009b\u202e"), "%q", printed)
			assert.NotRegexp(t, `\n\S`, printed)
		}
	}
}

func TestABriefPrinterShortensAllButWhatIsEssential(t *testing.T) {
	long := strings.Repeat("word ", 200) + "first\n" + strings.Repeat("middle\n", 40) + "last"
	printed := func(e event) string { return feed.Printer{Brief: true}.Format(e, feed.Describe(e)) }
	for _, name := range []journal.Name{journal.Warning, journal.Stop, journal.Question, journal.RunStart} {
		assert.Equal(t, strings.Fields(long), strings.Fields(printed(event{Name: name, Text: long}))[len(strings.Fields(printed(event{Name: name}))):], name)
	}
	check := printed(event{Name: journal.Check, Outcome: journal.Red, Text: long})
	assert.Contains(t, check, "34 more lines in `leopold log`")
	assert.Contains(t, check, "last")
	assert.NotContains(t, check, "first")
}

func TestLinesWrapAtSpacesOnly(t *testing.T) {
	block := feed.Printer{Width: 30, Color: true}.Block(feed.Bad, "Continue with `leopold run --max-iterations N` later.", 2)
	assert.Equal(t, "  Continue with `leopold run\n  --max-iterations N` later.\n", ansi.Strip(block))
	assert.Contains(t, block, "\x1b[31m")
}

func TestLogPrintsOneItem(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	run.Record(event{Name: journal.ItemStart, Index: 1}, event{Name: journal.Cost, Index: 2}, event{Name: journal.Check, Index: 2, Text: "FAIL"})
	run.Archive()
	var out strings.Builder
	entries, err := feed.Log{Project: run.Project, Item: 2}.Print(t.Context(), &out)
	require.NoError(t, err)
	assert.Equal(t, 1, entries)
	assert.Contains(t, out.String(), "FAIL")
	assert.NotContains(t, out.String(), "Add a")
}

func TestLogFollowsARunIntoItsArchiveAndEndsWithIt(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	run.Record(event{Name: journal.RunStart})
	reader, writer := io.Pipe()
	go func() {
		_, err := feed.Log{Project: run.Project, Follow: true}.Print(t.Context(), writer)
		writer.CloseWithError(err)
	}()
	defer time.AfterFunc(time.Minute, func() { reader.CloseWithError(io.ErrNoProgress) }).Stop()
	lines := bufio.NewScanner(reader)
	for !strings.Contains(lines.Text(), "Run started") {
		require.True(t, lines.Scan())
	}

	run.Record(event{Name: journal.Stop, Reason: journal.PlanComplete})
	run.Archive()
	run.Save(journal.State{})
	var rest string
	for lines.Scan() {
		rest += lines.Text()
	}
	require.NoError(t, lines.Err())
	assert.Equal(t, 1, strings.Count(rest, "The plan is complete"))
	assert.NotContains(t, rest, "Run started")
}

func TestALineFromTheOriginalLeopoldIsGivenNoOutcome(t *testing.T) {
	for _, name := range []journal.Name{journal.Check, journal.Review, journal.Verdict, journal.WorkerTurn, journal.Decision, journal.WaitBegins} {
		assert.Equal(t, string(name)+": Add a", feed.Describe(event{Name: name, Item: "Add a"}).Headline)
	}
	assert.Equal(t, "Done: Add a", feed.Describe(event{Name: journal.ItemDone, Item: "Add a"}).Headline)
}

func TestACredentialIsMaskedEvenIfTheJournalHasItColouredOrCut(t *testing.T) {
	token := strings.Repeat("a1", 18)
	for _, secret := range []string{"ghp_" + token, "\x1b[31mghp_\x1b[0m" + token, strings.Repeat("x", 100) + " ghp_" + token} {
		for _, name := range []journal.Name{journal.ItemDone, journal.GuardBlock, journal.Review, journal.Check, journal.Merge, "unknown"} {
			e := event{
				Name: name, Outcome: journal.Conflict, Item: secret, Text: secret, Command: secret,
				Files: []string{secret}, Findings: []journal.Finding{{File: secret, Issue: secret}},
			}
			assert.NotContains(t, feed.Printer{}.Format(e, feed.Describe(e)), "a1a1", name)
			assert.Equal(t, secret, e.Files[0], "the event is the caller's")
		}
	}
}

func TestANarrowTerminalGivesItsRoomToTheText(t *testing.T) {
	e := event{Name: journal.Answer, Time: time.Now(), Index: 2, Text: "Take the first one, it is simpler."}
	assert.Equal(t, "#2   ◆ You answered: Take the\n       first one, it is simpler.\n", feed.Printer{Width: 34}.Format(e, feed.Describe(e)))
}

func TestLogDoesNotFollowAnUnreadableStateForEver(t *testing.T) {
	t.Parallel()
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Write(project.State, `{"active": true, "iteration": 2}`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := feed.Log{Project: run.Project, Follow: true}.Print(ctx, io.Discard)
	require.NoError(t, err)
	assert.NoError(t, ctx.Err())
}
