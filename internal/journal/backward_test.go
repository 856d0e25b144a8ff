package journal_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadingBackwardFindsWhatReadingForwardDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	record := func(count int) {
		for range count {
			name := []journal.Name{journal.Check, journal.Warning, journal.Activity}[random.IntN(3)]
			said := `"event":"check" ` + string(run.Item(1).ID) + strings.Repeat("x", 1<<random.IntN(18))
			run.Record(journal.Event{Name: name, Index: random.IntN(3), Text: said})
		}
	}
	record(40)
	run.Archive()
	record(40)

	file, err := os.OpenFile(run.Path(project.Events), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = file.WriteString(`{"event": "check"}` + "\nno event\n" + `{"event":"check"}`)
	require.NoError(t, err)
	require.NoError(t, file.Close())

	for _, filter := range []journal.Filter{
		{Wanted: func(journal.Name) bool { return true }},
		{Wanted: func(name journal.Name) bool { return name == journal.Check }},
		{Wanted: func(name journal.Name) bool { return name != journal.Check }, Item: run.Item(1).ID},
	} {
		reader := journal.NewReader(run.Project)
		var forward, backward []journal.Position
		require.NoError(t, reader.Read(func(e *journal.Event, at journal.Position) {
			if filter.Wanted(e.Name) && (filter.Item == "" || e.ID == filter.Item) {
				forward = append(forward, at)
			}
		}))

		for before := journal.End; ; before = backward[len(backward)-1] {
			found, err := reader.Latest(before, 7, filter)
			require.NoError(t, err)
			if len(found) == 0 {
				break
			}
			for _, e := range found {
				backward = append(backward, e.At)
			}
		}
		slices.Reverse(backward)
		assert.NotEmpty(t, forward)
		assert.Equal(t, forward, backward)
	}
}
