// Package live shows a run on the terminal that started it: a view that redraws itself, or plain lines in a pipe.
package live

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/view/feed"
)

const (
	frameInterval = 125 * time.Millisecond
	// maxBacklog is how many events may wait for a reader that has stopped reading.
	// Past it, only essential ones are kept.
	maxBacklog = 1024
	// closeTimeout is how long Close waits for a reader that takes nothing.
	closeTimeout = 2 * time.Second
)

// A View shows the events of one run. One goroutine does all the writing, so the run never waits for its reader.
type View struct {
	mu      sync.Mutex
	queue   []journal.Event
	dropped int
	aborted atomic.Bool

	wake, wrote, closing, closed chan struct{}
	closeOnce                    sync.Once
}

// Start opens a view on out. If CanAsk, it reads the answers to questions from in.
func Start(p project.Project, in, out *os.File) *View {
	proc.SurviveClosedPipes()
	v := &View{
		wake:    make(chan struct{}, 1),
		wrote:   make(chan struct{}, 1),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
	go v.serve(newScreen(p, in, out))
	return v
}

// Show adds an event to the view. It returns at once.
func (v *View) Show(e journal.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.queue) >= maxBacklog && e.Name != journal.Answer && feed.Describe(e).Weight != feed.Essential {
		v.dropped++
		return
	}
	v.queue = append(v.queue, e)
	signal(v.wake)
}

// Close shows what is still to be shown, and gives the terminal back as it was.
func (v *View) Close() {
	v.closeOnce.Do(func() { close(v.closing) })
	for {
		select {
		case <-v.closed:
			return
		case <-v.wrote:
		case <-time.After(closeTimeout):
			return
		}
	}
}

// Abort is Close for a run that ends with no stop event, as at a second Ctrl-C.
func (v *View) Abort() {
	v.aborted.Store(true)
	v.Close()
}

func (v *View) serve(s *screen) {
	defer close(v.closed)
	var frames <-chan time.Time
	if s.redraws {
		ticker := time.NewTicker(frameInterval)
		defer ticker.Stop()
		frames = ticker.C
	}

	for {
		select {
		case <-v.wake:
			v.drain(s)
		case <-frames:
			s.ask() // The run may have come to the foreground.
			s.draw("")
		case answer := <-s.questions.answers():
			s.answer(answer)
		case <-v.closing:
			s.questions.end()
			v.drain(s)
			if v.aborted.Load() {
				s.cutShort()
			}
			s.close()
			return
		}
	}
}

func (v *View) drain(s *screen) {
	v.mu.Lock()
	events := v.queue
	dropped := v.dropped
	v.queue = nil
	v.dropped = 0
	v.mu.Unlock()

	if dropped > 0 {
		s.skipped(dropped)
	}
	for _, e := range events {
		s.show(e)
		signal(v.wrote)
	}
}

// signal sends on a channel with room for one value, unless it is full.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
