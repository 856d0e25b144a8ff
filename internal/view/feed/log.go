package feed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"leopold/internal/journal"
	"leopold/internal/project"
)

// A Log prints a project's events in full.
type Log struct {
	Project project.Project
	// Item, unless it is 0, is the number of the only item to print.
	Item int
	// Follow goes on printing until the run stops. In a project that has never run, it waits for a run.
	Follow bool
}

// Print writes the log to out, and returns how many entries it had.
func (l Log) Print(ctx context.Context, out io.Writer) (int, error) {
	const interval = 100 * time.Millisecond
	// A run that is started beside this command needs a moment to go live.
	const grace = 2 * time.Second

	w := &logWriter{out: bufio.NewWriter(out), printer: NewPrinter(out), item: l.Item}
	reader := journal.NewReader(l.Project)
	began := time.Now()
	wasLive := false
	for {
		state, stateErr := journal.ReadState(l.Project)
		hasRun := state != nil || stateErr != nil
		ended := hasRun && !state.Live() && (wasLive || time.Since(began) > grace)
		wasLive = wasLive || state.Live()
		if ended && l.Follow {
			time.Sleep(2 * interval) // The stop event is written just after the state that says so.
		}

		if reader.Stale() {
			reader = journal.NewReader(l.Project)
			w.rereading = true
		}
		if err := errors.Join(reader.Read(w.write), w.out.Flush()); err != nil {
			return w.entries, fmt.Errorf("print the log: %w", err)
		}
		if ended || !l.Follow {
			return w.entries, nil
		}

		select {
		case <-ctx.Done():
			return w.entries, nil
		case <-time.After(interval):
		}
	}
}

type logWriter struct {
	out     *bufio.Writer
	printer Printer
	item    int
	entries int
	day     time.Time

	// rereading is set when the file is read again under a new name, until the last event seen has gone by.
	rereading bool
	lastTime  time.Time
	lastSeq   int
}

func (w *logWriter) write(e *journal.Event, _ journal.Position) {
	if w.rereading && (e.Time.Before(w.lastTime) || e.Time.Equal(w.lastTime) && e.Seq <= w.lastSeq) {
		return
	}
	w.rereading = false
	w.lastTime = e.Time
	w.lastSeq = e.Seq

	if w.item != 0 && e.Index != w.item {
		return
	}
	entry := Describe(*e)
	if entry.Weight == Silent {
		return
	}

	local := e.Time.Local()
	day := time.Date(local.Year(), local.Month(), local.Day(), 0, 0, 0, 0, time.Local)
	if !day.Equal(w.day) && !e.Time.IsZero() {
		w.day = day
		fmt.Fprintln(w.out, w.printer.Paint(Faint, day.Format("Monday 2 January 2006")))
	}
	w.entries++
	fmt.Fprint(w.out, w.printer.Format(*e, entry))
}
