package journal_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// The files in testdata/format1 are those of a paused parallel run, and are never to be edited.
var format1 = project.Project{Root: "testdata/format1"}

func TestAStateOfFormatOneOpensWhole(t *testing.T) {
	state, err := journal.ReadState(format1)
	require.NoError(t, err)

	// A cache of green trees and a hint to the old scheduler are gone, and an attempt has a session only once that is open.
	dropped := regexp.MustCompile(`"green": \[[^]]*\],|"opened": true,|"ahead": true,`)
	assertWhole(t, dropped.ReplaceAllString(read(t, format1, project.State), ""), state)
}

func TestALedgerOfFormatOneOpensWholeAndNamesTheSameItems(t *testing.T) {
	entries, err := journal.ReadLedger(format1)
	require.NoError(t, err)
	stored := strings.Split(strings.TrimSpace(read(t, format1, project.Ledger)), "\n")
	require.Len(t, entries, len(stored))
	p, err := plan.Read(format1.Path(project.Plan))
	require.NoError(t, err)
	for i, entry := range entries {
		assertWhole(t, stored[i], entry)
		assert.Equal(t, p.Items[i].ID, entry.ID)
	}
}

func assertWhole[T any](t *testing.T, stored string, opened T) {
	t.Helper()
	again, err := json.Marshal(opened)
	require.NoError(t, err)
	assert.JSONEq(t, stored, string(again))
}
