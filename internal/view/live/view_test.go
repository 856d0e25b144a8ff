package live_test

import (
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/view/live"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type event = journal.Event

const twoItems = "- [ ] Add a\n- [ ] Add b\n"

// An output collects what a view writes.
type output struct {
	mu    sync.Mutex
	text  strings.Builder
	ended chan struct{}
}

func collect(from io.Reader) *output {
	o := &output{ended: make(chan struct{})}
	go func() {
		defer close(o.ended)
		_, _ = io.Copy(o, from) // A terminal ends with an error.
	}()
	return o
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) await(t *testing.T, text string) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Contains(t, o.String(), text) }, time.Minute, 5*time.Millisecond)
}

func pipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}

func TestAPipeGetsPlainLinesAndASummary(t *testing.T) {
	run := journaltest.New(t, twoItems)
	run.Save(journal.State{Public: journal.Public{BudgetUSD: 2, Estimated: true}})
	reader, writer := pipe(t)
	assert.False(t, live.CanAsk(reader, writer))
	view := live.Start(run.Project, reader, writer)
	for _, e := range []event{
		{Name: journal.RunStart},
		{Name: journal.ItemStart, Index: 1},
		{Name: journal.Activity, Index: 1, Tool: "Bash", Text: "make \x1b[31mall"},
		{Name: journal.ItemDone, Index: 1},
		{Name: journal.Stop, Reason: journal.BudgetExceeded, Text: journal.BudgetExceeded.Next(), USD: 2.1, Seconds: 65},
		{Name: journal.Notify, Title: "said twice"},
	} {
		view.Show(run.Stamp(e))
	}
	view.Close()
	writer.Close()
	out := collect(reader)
	<-out.ended
	assert.Regexp(t, `(?m)^\d\d:\d\d:\d\d #1   · Bash: make all$`, out.String())
	assert.NotContains(t, out.String(), "\x1b")
	_, summary, _ := strings.Cut(out.String(), "\n\n")
	assert.Equal(t, "! The budget is spent (budget_exceeded)\n"+
		"  1 of 2 items done · $2.10 of $2.00 (estimate) · 1m05s\n"+
		"  Continue with `leopold run --budget-usd N` and a higher N, or `none`.\n", summary)
}

func TestAReaderThatStallsHoldsNothingUpAndLosesNoWarning(t *testing.T) {
	run := journaltest.New(t, twoItems)
	reader, writer := pipe(t)
	view := live.Start(run.Project, reader, writer)
	for range 10_000 {
		view.Show(event{Name: journal.Activity, Text: strings.Repeat("x", 200)})
	}
	view.Show(event{Name: journal.Warning, Text: "mind this"})
	out := collect(reader)
	out.await(t, "Warning: mind this")
	assert.Contains(t, out.String(), "not shown here; `leopold log` has them")
	view.Close()
}

func TestCloseGivesUpOnAReaderThatIsGoneOrNeverReads(t *testing.T) {
	t.Parallel()
	for _, gone := range []bool{true, false} {
		reader, writer := pipe(t)
		if gone {
			reader.Close()
		}
		view := live.Start(journaltest.New(t, twoItems).Project, nil, writer)
		view.Show(event{Name: journal.Warning, Text: strings.Repeat("x", 1<<20)})
		began := time.Now()
		view.Close()
		assert.Less(t, time.Since(began), time.Minute)
	}
}
