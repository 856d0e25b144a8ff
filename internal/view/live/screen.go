package live

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A screen prints lines that scroll away and, on a terminal, keeps the board below them.
//
// The cursor rests above the board, where erasing downwards is right however the terminal has been resized.
// While a question is asked, the board and then the question are pinned right above its prompt.
// Only then is a mode of the terminal changed.
type screen struct {
	out       *os.File
	redraws   bool
	printer   feed.Printer
	board     *board
	questions *questions
	// drawn is the board as it stands on the terminal.
	drawn string
	// printedWhole says that the question being asked is among the lines that scroll, and not only pinned.
	printedWhole bool
}

func newScreen(p project.Project, in, out *os.File) *screen {
	s := &screen{out: out, redraws: feed.IsScreen(out), printer: feed.NewPrinter(out), board: newBoard(p)}
	s.printer.Brief = true
	s.questions = &questions{project: p, in: in, out: out, withdrawn: s.keepQuestion}
	return s
}

func (s *screen) show(e journal.Event) {
	if e.Time.IsZero() {
		e.Time = time.Now() // It did not come through the journal.
	}
	entry := feed.Describe(e)
	s.board.observe(e, entry)
	s.questions.observe(e)

	switch {
	case e.Name == journal.Stop:
		if e.Reason == journal.Interrupted && len(s.questions.waiting) > 0 {
			entry.Detail = s.questions.project.Worktree.Advise(journal.Escalation.Next())
		}
		s.close()
		s.draw(s.summary(entry))
	case entry.Weight == feed.Silent, entry.Weight == feed.Routine && s.redraws:
	case e.Name == journal.Notify:
		// What the notification says is on the screen already, so only the bell is rung.
		if s.redraws {
			s.write(string(rune(ansi.BEL)))
		}
	case e.Name == journal.Question:
		s.ask()
		if asked, asking := s.questions.asked(); !asking {
			s.draw(s.printer.Format(e, entry))
		} else if asked.ID != e.ID {
			entry.Detail = "You will be asked in turn."
			s.draw(s.printer.Format(e, entry))
		}
	default:
		s.draw(s.printer.Format(e, entry))
	}
	s.ask()
}

// ask opens a prompt if a question has none. That drops the keys that were pressed, so it comes before the question.
func (s *screen) ask() {
	question, due := s.questions.due()
	if !due {
		return
	}

	s.write(s.erase())
	label := fmt.Sprintf("Your answer for item %d", question.Index)
	if len(question.Options) > 1 {
		label += fmt.Sprintf(" (1-%d, or your own words)", len(question.Options))
	}
	if len(question.Denied) > 0 {
		label += ", after " + allowWord + " to allow"
	}
	if s.questions.open(s.printer.Paint(feed.Asking, label+" › ")) {
		s.printedWhole = false
		s.draw("")
	}
}

// keepQuestion puts a question that is no longer pinned among the lines that scroll.
func (s *screen) keepQuestion(question journal.Event) {
	if !s.printedWhole {
		s.write(s.printer.Format(question, feed.Describe(question)))
	}
}

// drawAsking is draw while the prompt is open. A question that does not fit is printed whole, and pinned in part.
func (s *screen) drawAsking(question journal.Event, lines string) {
	width, height := s.questions.prompt.size()
	whole := s.printer.Format(question, feed.Describe(question))
	rows := strings.Split(ansi.Hardwrap(strings.TrimSuffix(whole, "\n"), width-1, true), "\n")

	// The rest is for the progress and for an answer of a few lines.
	const leastRows, reserved = 3, 6
	room := max(height-reserved, leastRows)
	if (len(rows) > room || !s.redraws) && !s.printedWhole {
		lines += whole
		s.printedWhole = true
	}
	if !s.redraws {
		s.questions.prompt.draw(lines, nil)
		return
	}

	// Its end has the options.
	if len(rows) > room {
		gap := s.printer.Paint(feed.Faint, "  … all of it is above")
		rows = slices.Concat(rows[:1], []string{gap}, rows[len(rows)-room+2:])
	}
	board := s.board.rows(s.printer, width-1, max(height-len(rows)-reserved+1, 1), time.Now())
	s.questions.prompt.draw(lines, slices.Concat([]string{""}, board, rows))
}

func (s *screen) answer(answer string) {
	if err := s.questions.post(answer); err != nil {
		s.draw(s.printer.Block(feed.Bad, "That answer was not taken: "+text.Plain(err.Error()), 0))
	}
	s.ask()
}

func (s *screen) skipped(events int) {
	s.draw(s.printer.Block(feed.Faint, "… "+text.Count(events, "event")+" not shown here; `leopold log` has them", 0))
}

func (s *screen) summary(stop feed.Entry) string {
	return "\n" + s.printer.Block(stop.Tone, stop.Tone.Mark()+" "+stop.Headline, 0) +
		s.printer.Block(feed.Faint, s.board.totals(time.Now()), 2) +
		s.printer.Block(feed.Neutral, stop.Detail, 2)
}

// draw prints lines, and the board below them if it has changed.
func (s *screen) draw(lines string) {
	width, height, _ := term.GetSize(int(s.out.Fd())) // A pipe has no size.
	if s.redraws {
		s.printer.Width = width
	}
	if question, asking := s.questions.asked(); asking {
		s.drawAsking(question, lines)
		return
	}

	board := ""
	if s.redraws && inForeground(s.out) {
		rows := s.board.rows(s.printer, cmp.Or(width, 80)-1, cmp.Or(height, 24)-2, time.Now())
		if len(rows) > 0 {
			board = "\n" + strings.Join(rows, "\n") + "\r" + ansi.CursorUp(len(rows))
		}
	} else if s.redraws {
		s.drawn = "" // The shell has the terminal now, and what is below the cursor is not ours.
	}

	if lines != "" || board != s.drawn {
		s.write(s.erase() + lines + board)
		s.drawn = board
	}
}

// erase returns the codes that take the board off the terminal, for the caller to write.
func (s *screen) erase() string {
	if s.drawn == "" {
		return ""
	}
	s.drawn = ""
	return "\r" + ansi.EraseScreenBelow
}

func (s *screen) write(data string) {
	if data != "" {
		_, _ = io.WriteString(s.out, data) // A run goes on when its reader has gone; the journal has it all.
	}
}

// cutShort stands in for the summary of a run that was given no time to stop.
func (s *screen) cutShort() {
	if !s.board.hidden {
		s.close()
		s.draw("\n" + s.printer.Block(feed.Caution, feed.Caution.Mark()+" Cut short", 0) +
			s.printer.Block(feed.Neutral, "Finished items are safe. "+journal.Interrupted.Next(), 2))
	}
}

// close takes down the prompt and the board for good. Lines are still printed.
func (s *screen) close() {
	s.questions.end()
	s.board.hidden = true
	s.write(s.erase())
}
