package journal_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/project"
)

func TestAnArchivedMissionLeavesOnlyItsLedger(t *testing.T) {
	p, j := open(t)
	write(t, p, project.Plan, "- [x] Old\n")
	say(t, j, "in an archived run")
	require.NoError(t, j.Archive())
	say(t, j, "in the last run")
	require.NoError(t, inbox.PostSteering(p, "Old steering."))
	require.NoError(t, j.AddToLedger(journal.Finished{Key: "old"}))

	dir, err := j.ArchiveMission(project.Plan)
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "PLAN.md"))
	assert.Empty(t, inbox.Read(p))
	require.NoError(t, journal.NewReader(p).Read(func(e *journal.Event, _ journal.Position) { t.Error(e.Text) }))

	require.NoError(t, j.AddToLedger(journal.Finished{Key: "new"}))
	require.NoError(t, j.AddToLedger(journal.Finished{Key: "old", Commit: "abc"}))
	ledger, err := journal.ReadLedger(p)
	require.NoError(t, err)
	assert.Equal(t, []journal.Finished{
		{Version: 1, Key: "old", Commit: "abc", Archived: true},
		{Version: 1, Key: "new", Mission: 1},
	}, ledger)
}

func TestFinishedItemsHaveTheNumbersOfThePlanAsItIsNow(t *testing.T) {
	p, j := open(t)
	for _, item := range plan.Parse("", []byte("- [x] One\n- [x] Two\n- [x] Three\n")).Items {
		require.NoError(t, j.AddToLedger(journal.Finished{Key: item.Title, ID: item.ID, Number: item.Number}))
	}
	write(t, p, project.Plan, "- [x] Three\n- [x] Two, reworded\n- [x] One\n")

	ledger, err := journal.ReadLedger(p)
	require.NoError(t, err)
	assert.Equal(t, []int{3, 2, 1}, []int{ledger[0].Number, ledger[1].Number, ledger[2].Number})
}
