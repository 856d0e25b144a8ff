package changes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
)

func TestReviseAddsOneItemForTheSameFeedback(t *testing.T) {
	r := newRun(t, "").play("item: touch a", "item: touch b")
	for range 2 {
		revision, err := Revise(r.p, 1, "a:1: say more\n\nb:2: and less")
		require.NoError(t, err)
		assert.Equal(t, "item 3 (Revise \"Task 1\": a:1: say more)", revision.Item.String())
		assert.Equal(t, "xx-", r.boxes())
	}
	assert.Contains(t, r.Sh("cat .leopold/PLAN.md"), "  a:1: say more\n\n  b:2: and less\n")
}

func TestReviseLeavesThePlanOfALiveRunToThatRun(t *testing.T) {
	r := newRun(t, "").play("item: touch a")
	r.record(func(*journal.Journal) error {
		revision, err := Revise(r.p, 1, "More.")
		assert.True(t, revision.Live)
		return err
	})

	assert.Equal(t, "x", r.boxes())
	notes := inbox.Read(r.p)
	require.Len(t, notes, 1)
	assert.Equal(t, r.records(".").ledger[0].ID, notes[0].Revises)
}

func TestReviseRefuses(t *testing.T) {
	r := newRun(t, "").play("item: touch a", "echo '- [ ] Open' >> .leopold/PLAN.md")
	before := r.everything()
	for says, c := range map[string]struct {
		n        int
		feedback string
	}{
		"is not finished": {2, "More."},
		"no item 3":       {3, "More."},
		"is empty":        {1, " \x1b[0m\n"},
		"over 16 KiB":     {1, strings.Repeat("a", 17<<10)},
	} {
		_, err := Revise(r.p, c.n, c.feedback)
		requireRefusal(t, err, says)
	}
	assert.Equal(t, before, r.everything())
}
