package live

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// A Spinner shows that one thing is under way, outside any run: on a terminal as a line that redraws itself,
// and in a pipe as a line for each step. It is safe for concurrent use.
type Spinner struct {
	out   *os.File
	doing string
	began time.Time

	mu     sync.Mutex
	latest string
	spent  journal.Spending

	stop    chan struct{}
	drawing sync.WaitGroup
}

// Spin starts a spinner, which the caller stops.
func Spin(out *os.File, doing string) *Spinner {
	s := &Spinner{out: out, doing: doing, began: time.Now(), stop: make(chan struct{})}
	if feed.IsScreen(out) {
		s.drawing.Go(s.redraw)
	}
	return s
}

// Show takes an event of the session that is at work.
func (s *Spinner) Show(e journal.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()

	entry := feed.Describe(e)
	switch {
	case e.Name == journal.Cost:
		s.spent.AddSpending(e.Spending())
	case entry.Weight == feed.Silent:
	case feed.IsScreen(s.out):
		s.latest = entry.Headline
	default:
		fmt.Fprintln(s.out, "  "+entry.Headline)
	}
}

func (s *Spinner) redraw() {
	frames := time.NewTicker(frameInterval)
	defer frames.Stop()

	for {
		select {
		case now := <-frames.C:
			s.replaceLine(s.line(now))
		case <-s.stop:
			s.replaceLine("")
			return
		}
	}
}

func (s *Spinner) replaceLine(line string) {
	if inForeground(s.out) {
		fmt.Fprint(s.out, "\r"+line+ansi.EraseLineRight)
	}
}

func (s *Spinner) line(now time.Time) string {
	s.mu.Lock()
	defer s.mu.Unlock()

	facts := []string{"", text.Duration(max(now.Sub(s.began).Truncate(time.Second), time.Second))}
	if cost := feed.Cost(s.spent); cost != "" {
		facts = append(facts, cost)
	}
	if s.latest != "" {
		facts = append(facts, text.Line(s.latest, 200))
	}

	p := feed.NewPrinter(s.out)
	line := p.Paint(feed.Choice, spinner(now)) + " " + s.doing + p.Paint(feed.Faint, strings.Join(facts, " · "))
	return ansi.Truncate(line, cmp.Or(p.Width, 80)-1, "…")
}

// Stop takes the line off the terminal.
func (s *Spinner) Stop() {
	close(s.stop)
	s.drawing.Wait()
}
