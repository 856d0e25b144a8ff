package extension

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"leopold/internal/text"
)

const (
	// outputLimit bounds what is kept of a step's output, to explain a failure.
	outputLimit = 16 << 10
	// explanationLines is how much of that is shown.
	explanationLines = 20

	redrawEvery = 200 * time.Millisecond
	reportEvery = 15 * time.Second
	reportWidth = 120
)

// Progress shows each step as it begins and, while it lasts, its time and its latest output.
type Progress struct {
	Out io.Writer
	// Columns is the terminal's width. At zero, Out is a log: it gets a line now and then, and no escape codes.
	Columns int
}

func (p Progress) run(ctx context.Context, label string, step Step, secrets []string) error {
	fmt.Fprintln(p.Out, label, mask(step.Title, secrets))
	output := newTranscript(secrets)
	done := make(chan error, 1)
	go func() { done <- step.run(ctx, output) }()

	began := time.Now()
	every := reportEvery
	if p.Columns > 0 {
		every = redrawEvery
		defer fmt.Fprint(p.Out, "\r"+ansi.EraseEntireLine)
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()

	for {
		select {
		case err := <-done:
			if err != nil {
				return fmt.Errorf("%q failed: %w", step.Title, output.explain(err))
			}
			return nil
		case <-ticker.C:
			latest := text.Line(output.last(1), reportWidth)
			p.report(fmt.Sprintf("      %s  %s", text.Duration(time.Since(began)), latest))
		}
	}
}

func (p Progress) report(line string) {
	if p.Columns == 0 {
		fmt.Fprintln(p.Out, line)
		return
	}
	// A line that wrapped could not be erased.
	fmt.Fprint(p.Out, "\r"+ansi.EraseEntireLine+ansi.Truncate(line, p.Columns-1, "…"))
}

// A transcript is a program's output, which can be read while it is being written.
type transcript struct {
	secrets []string

	mu   sync.Mutex
	kept text.Ends
}

func newTranscript(secrets []string) *transcript {
	return &transcript{secrets: secrets, kept: text.Ends{Limit: outputLimit}}
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.kept.Write(p)
}

// last returns the last n lines that are not blank.
func (t *transcript) last(n int) string {
	t.mu.Lock()
	defer t.mu.Unlock()

	all := mask(strings.ReplaceAll(t.kept.String(), "\r", "\n"), t.secrets)
	var lines []string
	for line := range strings.Lines(all) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, "    "+line)
		}
	}
	return strings.TrimRight(strings.Join(lines[max(len(lines)-n, 0):], ""), "\n")
}

// explain adds the end of the output to a program's error, if there is one.
func (t *transcript) explain(err error) error {
	if end := t.last(explanationLines); err != nil && end != "" {
		return fmt.Errorf("%w\n%s", err, end)
	}
	return err
}

// probe runs a command for a doctor.
func probe(ctx context.Context, c command, secrets []string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	output := newTranscript(secrets)
	return output.explain(c.run(ctx, output))
}
