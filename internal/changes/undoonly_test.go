package changes

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
)

func TestUndoOnlyLeavesTheOthersToBeShownCommittedAndUndone(t *testing.T) {
	story := []string{"seq 9 > a; commit", "item: seq 0 9 > a", "item: seq 0 10 > a; touch b", "item: sed s/5/five/ a > c; mv c a"}
	const without2 = "0\n1\n2\n3\n4\nfive\n6\n7\n8\n9\n"

	r := newRun(t, "").play(story...)
	done, err := UndoOnly(t.Context(), r.p, 2)
	require.NoError(t, err)
	assert.Equal(t, files{"a": without2}, r.Files())
	assert.Equal(t, "x-x", r.boxes())
	assert.Contains(t, strings.Join(done.Notes, ""), "No check has run")

	_, err = Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
	require.NoError(t, err)
	assert.Empty(t, r.Sh("git status --porcelain"))
	assert.Equal(t, "Task 3\nTask 1", r.Sh("git log -2 --format=%s"))

	r = newRun(t, "").play(story...)
	_, err = UndoOnly(t.Context(), r.p, 2)
	require.NoError(t, err)
	r.play("item: touch b")
	_, err = Undo(t.Context(), r.p, 1)
	require.NoError(t, err)
	assert.Empty(t, r.Sh("git status --porcelain"))
}

func TestUndoOnlyNamesTheFileAndTheItemInTheWay(t *testing.T) {
	r := newRun(t, "").play("item: echo 1 > a; touch b", "item: touch c", "item: echo 3 > a")
	before := r.everything()

	_, err := UndoOnly(t.Context(), r.p, 1)
	requireRefusal(t, err, "later edits to a; nothing was changed\nLater, item 3 ")
	assert.Equal(t, before, r.everything())
}

func TestUndoOnlyNamesWhatBuildsOnTheItem(t *testing.T) {
	r := newRun(t, "").play("item: touch a", "item: touch b", "item: touch c",
		`printf -- '- [x] Task 1\n- [x] Task 2\n- [x] (after: 1) Task 3\n' > .leopold/PLAN.md`)

	done, err := UndoOnly(t.Context(), r.p, 1)
	require.NoError(t, err)
	assert.Contains(t, done.Notes[0], "until it is done again: item 3.")
}

func TestAnUndoneItemsDecisionsNoLongerStand(t *testing.T) {
	r := newRun(t, "").play("item: touch a", "item: touch b", "item: touch c")
	ledger := r.records(".").ledger
	decide := func(id plan.ID, words string) {
		_, err := brief.AppendDecision(r.p, brief.Decision{Item: id, Decision: words})
		require.NoError(t, err)
	}
	standing := func() (words []string) {
		decisions, err := brief.ReadDecisions(r.p)
		require.NoError(t, err)
		for _, d := range decisions {
			words = append(words, d.Decision)
		}
		return words
	}
	for _, f := range ledger {
		decide(f.ID, f.Title)
	}
	decide("", "general")
	r.Sh("mkdir -p .leopold/runs/1; mv .leopold/DECISIONS.md .leopold/runs/1")

	_, err := UndoOnly(t.Context(), r.p, 2)
	require.NoError(t, err)
	decide(ledger[1].ID, "anew")
	assert.Equal(t, []string{"Task 1", "Task 3", "general", "anew"}, standing())

	_, err = Undo(t.Context(), r.p, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"general", "anew"}, standing())
}

func TestUndoOnlyExcusesNothingThatUnfinishedWorkHasBroken(t *testing.T) {
	for work, kept := range map[string]bool{"true": false, "touch broken": true} {
		r := newRun(t, "").play("item: touch a")
		r.begin(func(p *journal.Progress) {
			r.Sh(work)
			p.Paused = r.checkpoint("").Tree
		})
		r.record(func(j *journal.Journal) error {
			state, err := j.ReadState()
			require.NoError(t, err)
			state.Baseline = journal.CheckResults{{Command: "test", Outcome: journal.Green}}
			return save(j, state)
		})

		_, err := UndoOnly(t.Context(), r.p, 1)
		require.NoError(t, err)
		state := r.records(".").state
		assert.Len(t, state.Items, 1)
		assert.Equal(t, kept, state.Baseline != nil, work)
	}
}

func TestUndoneWorkThatWasCommittedIsTakenBackByTheNextCommit(t *testing.T) {
	for name, c := range map[string]struct {
		undo          func(context.Context, project.Project, int) (Undone, error)
		n             int
		before, after []string
		want          string
	}{
		"alone":       {undo: UndoOnly, n: 1, want: `Take back "Task 1"`},
		"with others": {undo: Undo, n: 1, want: "Take back 2 items"},
		"beside uncommitted work": {
			undo: UndoOnly, n: 1, before: []string{"item: echo 3 > b"}, want: "Task 3\nTake back \"Task 1\"",
		},
		"with uncommitted work": {undo: Undo, n: 2, before: []string{"item: echo 3 > b"}, want: `Take back "Task 2"`},
		"and done anew": {
			undo: UndoOnly, n: 1, after: []string{"item: echo new > a"}, want: "Take back \"Task 1\"\nTask 3",
		},
		"committed by hand": {undo: UndoOnly, n: 1, after: []string{"commit"}},
		"brought back":      {undo: UndoOnly, n: 1, after: []string{"git checkout -q ."}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "echo 0 > a; commit").play("item: echo 1 > a", "item: echo 2 > b")
			request := CommitRequest{Dir: r.Path}
			_, err := Commit(t.Context(), r.p, request)
			require.NoError(t, err)

			_, err = c.undo(t.Context(), r.play(c.before...).p, c.n)
			require.NoError(t, err)
			head := r.play(c.after...).Sh("git rev-parse HEAD")
			for range 2 {
				_, err = Commit(t.Context(), r.p, request)
				require.NoError(t, err)
			}
			assert.Equal(t, c.want, r.Sh("git log --reverse --format=%s "+head+".."))
			assert.Empty(t, r.Sh("git status --porcelain"))
		})
	}
}
