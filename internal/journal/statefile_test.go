package journal_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/project"
)

func save(t *testing.T, j *journal.Journal, s *journal.State) {
	t.Helper()
	snapshot, err := s.Snapshot()
	require.NoError(t, err)
	require.NoError(t, j.Save(snapshot))
}

const password = "DB_PASSWORD=correct-horse-9"

func steered() *journal.State {
	return &journal.State{Public: journal.Public{Run: "a", Iteration: 3}, Steering: []string{password}}
}

func TestOnlyTheRunItselfReadsTheStateUnmasked(t *testing.T) {
	p, j := open(t)
	save(t, j, steered())

	own, err := j.ReadState()
	require.NoError(t, err)
	assert.Equal(t, []string{password}, own.Steering)

	shown, err := journal.ReadState(p)
	require.NoError(t, err)
	assert.Equal(t, []string{"DB_PASSWORD=[masked]"}, shown.Steering)

	assert.NotContains(t, read(t, p, project.State), "steering")
	private, err := os.Stat(p.Private("resume.json"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), private.Mode().Perm())
}

func TestStateJSONNamesTheRunAndNeverOutranksIt(t *testing.T) {
	for view, want := range map[string]*journal.State{
		``: steered(),
		`{"version": 2, "run": "a", "iteration": 0, "updated_at": "2999-01-01T00:00:00Z"}`: steered(),
		`{"version": 1, "run": "a", "iteration": 1, "updated_at": "2001-01-01T00:00:00Z"}`: steered(),
		`{"version": 1, "run": "a", "iteration": 4, "updated_at": "2999-01-01T00:00:00Z"}`: {Public: journal.Public{Iteration: 4}},
		`{"version": 2, "run": "from elsewhere", "iteration": 7}`:                          {Public: journal.Public{Iteration: 7}},
	} {
		p, j := open(t)
		save(t, j, steered())
		write(t, p, project.State, view)

		got, err := j.ReadState()
		require.NoError(t, err, view)
		assert.Equal(t, want.Iteration, got.Iteration, view)
		assert.Equal(t, want.Steering, got.Steering, view)
	}
}

func TestDeletingStateJSONForgetsTheRun(t *testing.T) {
	p, j := open(t)
	save(t, j, steered())
	require.NoError(t, os.Remove(p.Path(project.State)))

	state, err := j.ReadState()
	require.NoError(t, err)
	assert.Nil(t, state)
}

func TestFormatOneKeepsThePersonsWordsAndNamesNoSessionThatWasNeverOpened(t *testing.T) {
	p, j := open(t)
	write(t, p, project.State, `{"version": 1, "run": "a", "items": {
		"x": {"attempt": {"session": "opened", "opened": true, "next": "Use DB_PASSWORD=[masked]"}},
		"y": {"attempt": {"session": "only named"}}}}`)
	require.NoError(t, disk.Replace(p.Private("said", "digest"), []byte("Use "+password), 0o600))

	for _, format := range []int{1, 2} {
		state, err := j.ReadState()
		require.NoError(t, err)
		assert.Equal(t, format, state.Version)
		assert.Equal(t, &journal.Attempt{Session: "opened", Next: "Use " + password}, state.Items["x"].Attempt)
		assert.Empty(t, state.Items["y"].Attempt.Session)
		save(t, j, state)
	}
	assert.NoDirExists(t, p.Private("said"))
}
