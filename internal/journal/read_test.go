package journal_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func warning(text string) journal.Event { return journal.Event{Name: journal.Warning, Text: text} }

func readNew(t *testing.T, r *journal.Reader) (texts []string, positions []journal.Position) {
	t.Helper()
	require.NoError(t, r.Read(func(e *journal.Event, at journal.Position) {
		texts, positions = append(texts, e.Text), append(positions, at)
	}))
	return texts, positions
}

func TestReaderTakesEachEventOnceAndWaitsForATornLine(t *testing.T) {
	run := journaltest.New(t, "- [ ] a\n")
	reader := journal.NewReader(run.Project)
	texts, _ := readNew(t, reader)
	assert.Empty(t, texts)

	const whole = `{"event":"warning","text":"one"}` + "\nnot json\n[]\n" + `{"event":"stop","text":"two","index":"of another type"}` + "\n"
	run.Write(project.Events, whole+`{"event":"warning","te`)
	texts, _ = readNew(t, reader)
	assert.Equal(t, []string{"one", "two"}, texts)

	require.NoError(t, os.WriteFile(run.Path(project.Events), []byte(whole+`{"event":"warning","text":"three"}`+"\n"), 0o644))
	assert.False(t, reader.Stale())
	texts, _ = readNew(t, reader)
	assert.Equal(t, []string{"three"}, texts)
}

func TestReaderFindsTheLatestRunInItsArchive(t *testing.T) {
	run := journaltest.New(t, "- [ ] a\n")
	run.Record(journal.Event{Name: journal.RunStart, Text: "older"})
	run.Archive()
	run.Record(journal.Event{Name: journal.RunStart, Text: "start"}, warning("moved"))
	reader := journal.NewReader(run.Project)
	texts, _ := readNew(t, reader)
	assert.Equal(t, []string{"start", "moved"}, texts)

	run.Archive()
	assert.True(t, reader.Stale())
	run.Record(warning("afterwards"))
	reader = journal.NewReader(run.Project)
	texts, positions := readNew(t, reader)
	assert.Equal(t, []string{"start", "moved", "afterwards"}, texts)

	again, err := reader.At(positions[1:])
	require.NoError(t, err)
	assert.Equal(t, []string{"moved", "afterwards"}, []string{again[0].Text, again[1].Text})
}

func TestRecentEventsReadsOnlyTheEnd(t *testing.T) {
	run := journaltest.Large(t, 2, 2000)
	run.Record(warning("last"))
	events, err := journal.RecentEvents(run.Project)
	require.NoError(t, err)
	assert.Less(t, len(events), 1000)
	assert.Equal(t, "last", events[len(events)-1].Text)
}

// Whatever a text holds, it comes back as the standard library would read it.
func FuzzReadEvents(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b[2J\u2028<&>", "\xff😀\\\"", strings.Repeat("long ", 20_000)} {
		f.Add(seed, 0.1)
	}
	f.Fuzz(func(t *testing.T, text string, usd float64) {
		line, err := json.Marshal(journal.Event{Name: journal.Review, Text: text, USD: usd, Findings: []journal.Finding{{Issue: text}}})
		if err != nil {
			return // Not a number.
		}
		var want journal.Event
		require.NoError(t, json.Unmarshal(line, &want))
		path := t.TempDir() + "/events"
		require.NoError(t, os.WriteFile(path, append(line, "\n"+strings.ReplaceAll(text, "event", "")+"\n"...), 0o644))
		var got []journal.Event
		_, err = journal.ReadEvents(path, 0, func(e journal.Event) { got = append(got, e) })
		require.NoError(t, err)
		require.NotEmpty(t, got)
		assert.Equal(t, want, got[0])
	})
}
