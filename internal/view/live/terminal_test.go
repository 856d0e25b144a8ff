package live_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/view/live"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/term"
)

// A terminal is a view on a pseudo-terminal, in a run whose two items both wait for the person.
type terminal struct {
	*output
	t         *testing.T
	run       *journaltest.Run
	view      *live.View
	keys, tty *os.File
	before    *term.State
}

func openTerminal(t *testing.T) *terminal {
	t.Helper()
	t.Setenv("TERM", "xterm")
	keys, tty, err := pty.Open()
	require.NoError(t, err)
	require.NoError(t, pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 80}))
	s := &terminal{output: collect(keys), t: t, run: journaltest.New(t, twoItems), keys: keys, tty: tty}
	s.before = s.mode()
	s.run.Save(journal.State{
		Public: journaltest.Live(),
		Items:  s.run.Begun(journal.Progress{Number: 1, Question: "Tabs?"}, journal.Progress{Number: 2, Question: "Spaces?", Phase: journal.Reviewing}),
	})
	require.True(t, live.CanAsk(tty, tty))
	s.view = live.Start(s.run.Project, tty, tty)
	t.Cleanup(func() {
		s.view.Close()
		assert.Equal(t, s.before, s.mode(), "the terminal is left as it was found")
		tty.Close()
		keys.Close()
	})
	s.show(event{Name: journal.RunStart})
	return s
}

func (s *terminal) show(events ...event) {
	for _, e := range events {
		s.view.Show(s.run.Stamp(e))
	}
}

func (s *terminal) press(keys string) {
	_, err := s.keys.WriteString(keys)
	require.NoError(s.t, err)
}

func (s *terminal) mode() *term.State {
	mode, err := term.GetState(int(s.tty.Fd()))
	require.NoError(s.t, err)
	return mode
}

func TestTheBoardShowsEachLaneAndTheTotals(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := openTerminal(t)
	s.show(event{Name: journal.ItemStart, Index: 1}, event{Name: journal.ItemDone, Index: 1},
		event{Name: journal.PhaseChange, Index: 2, Phase: journal.Working}, event{Name: journal.Activity, Index: 2, Tool: "Read", Text: "b.go"})
	s.await(t, "Read: b.go")
	assert.Regexp(t, `#2 Add b\r\n  working · \w+ · Read: b.go\r\n━+─+ 1 of 2 items done`, s.String())
	assert.NotRegexp(t, `\x1b\[[\d;]*m`, s.String())
}

func TestQuestionsAreAskedInTurnWhileTheRunGoesOn(t *testing.T) {
	s := openTerminal(t)
	s.press("typed too early\n")
	s.await(t, "typed too early")
	s.show(event{Name: journal.Question, Index: 1, Text: "Tabs?"}, event{Name: journal.Question, Index: 2, Text: "Spaces?"})
	s.await(t, "Your answer for item 1")
	s.press("\n\x04Tabz\x7f")
	s.show(event{Name: journal.Warning, Text: "meanwhile"})
	s.await(t, "meanwhile")
	s.press("s.\r")
	s.await(t, "Your answer for item 2")
	s.press("Two pasted\nlines.\n")

	require.Eventually(t, func() bool { return len(inbox.Read(s.run.Project)) == 2 }, time.Minute, 5*time.Millisecond)
	notes := inbox.Read(s.run.Project)
	assert.Equal(t, []string{"Tabs.", "Two pasted lines."}, []string{notes[0].Text, notes[1].Text})
	assert.Equal(t, s.run.Item(2).ID, notes[1].Answers)
}

func TestAnAnswerOnTheTerminalCanAllowWhatWasDenied(t *testing.T) {
	s := openTerminal(t)
	asking := journal.Progress{Number: 1, Question: "Drop it?", Options: []string{"Drop it."}}
	asking.Permits.NoteDenied("dropdb app", strings.Clone)
	s.run.Save(journal.State{Items: s.run.Begun(asking)})

	s.show(event{Name: journal.Question, Index: 1, Options: asking.Options, Denied: []string{"dropdb app"}})
	s.await(t, "after --allow to allow")
	s.press("--allow 1\r")

	require.Eventually(t, func() bool { return len(inbox.Read(s.run.Project)) == 1 }, time.Minute, 5*time.Millisecond)
	note := inbox.Read(s.run.Project)[0]
	assert.Equal(t, "Drop it.", note.Text)
	assert.True(t, note.Allows)
}

func TestAnAnswerFromElsewhereWithdrawsTheQuestion(t *testing.T) {
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: "Tabs?"})
	s.await(t, "Your answer for item 1")
	assert.NotEqual(t, s.before, s.mode())
	s.show(event{Name: journal.Answer, Index: 1, Text: "From the dashboard."}, event{Name: journal.Warning, Text: "afterwards"})
	s.await(t, "afterwards")
	assert.Equal(t, s.before, s.mode())
	assert.Empty(t, inbox.Read(s.run.Project))
}

func TestASignalGivesTheTerminalBackBeforeTheRunHasStopped(t *testing.T) {
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: "Tabs?"})
	s.await(t, "Your answer for item 1")
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
	assert.Eventually(t, func() bool { return *s.before == *s.mode() }, time.Minute, 5*time.Millisecond)
}

func TestARunThatIsCutShortSaysHowToGoOn(t *testing.T) {
	s := openTerminal(t)
	s.view.Abort()
	s.await(t, "Continue with `leopold run`.")
}

func TestThePromptFollowsAResize(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: "Tabs?"})
	s.await(t, "Your answer for item 1")
	require.NoError(t, pty.Setsize(s.tty, &pty.Winsize{Rows: 24, Cols: 30}))
	s.press("#")
	s.await(t, "› #")
	s.press("bcdefgh")
	s.await(t, "\r\nfgh") // The label and five characters fill the line.
}

// shownAfter waits for first and then last to be written, and returns what came between them.
func (s *terminal) shownAfter(first, last string) (shown string) {
	require.Eventually(s.t, func() bool {
		_, after, _ := strings.Cut(s.String(), first)
		var found bool
		shown, _, found = strings.Cut(after, last)
		return found
	}, time.Minute, 5*time.Millisecond)
	return shown
}

func TestAQuestionAndTheProgressStayRightAboveItsPrompt(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := openTerminal(t)
	tabs := journal.Progress{Number: 1, Question: "Tabs?", Options: []string{"Yes", "No"}}
	s.run.Save(journal.State{Public: journaltest.Live(), Items: s.run.Begun(tabs)})
	s.show(event{Name: journal.Question, Index: 1, Text: tabs.Asked(), Options: tabs.Options},
		event{Name: journal.Question, Index: 2, Text: "Spaces?"})

	shown := s.shownAfter("Needs you: Add b", "Your answer for item 1 (1-2, or your own words)")
	assert.Regexp(t, `(?s)0 of 2 items done.*Needs you: Add a\s+Tabs\?\s+1\. Yes\s+2\. No\r\n$`, strings.ReplaceAll(shown, "\r\r", "\r"))
	assert.NotContains(t, s.String(), "Spaces?")

	s.press("2\r")
	s.shownAfter("Spaces?", "Your answer for item 2")
	assert.Equal(t, "No", inbox.Read(s.run.Project)[0].Text)
}

func TestAQuestionTooLongToPinIsPrintedWholeAndKeepsItsOptionsInSight(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: "Opening\n" + strings.Repeat("line\n", 50) + "1. Yes"})

	pinned := s.shownAfter("1. Yes", "Your answer for item 1")
	assert.Less(t, strings.Count(pinned, "\n"), 24)
	assert.Regexp(t, `(?s)items done.*all of it is above.*1\. Yes`, pinned)
	assert.Equal(t, 1, strings.Count(s.String(), "Opening"))
}

func TestAResumedItemShowsThePhaseThatItTakesUp(t *testing.T) {
	s := openTerminal(t)
	s.show(event{Name: journal.ItemStart, Index: 2, Outcome: journal.Resumed})
	s.await(t, "reviewing · ")
}

func TestAPinnedQuestionHasNoBlankRowAfterAFullOne(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: strings.Repeat("its ", 39) + "end"}) // Sixteen fill a row.

	assert.Regexp(t, `^(\r+\n +\w[\w ]*)+\r+\n$`, s.shownAfter("Needs you: Add a", "Your answer for item 1"))
}

func TestARunThatIsInterruptedAtAQuestionSaysHowToAnswerIt(t *testing.T) {
	s := openTerminal(t)
	s.show(event{Name: journal.Question, Index: 1, Text: "Tabs?"}, event{Name: journal.Stop, Reason: journal.Interrupted})
	assert.Contains(t, s.shownAfter("Interrupted", "leopold run"), "leopold answer")
}
