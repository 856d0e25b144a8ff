package changes

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"leopold/internal/git/gittest"
	"leopold/internal/installer"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/workspace"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

func TestUndo(t *testing.T) {
	for name, c := range map[string]struct {
		story        []string
		n            int
		want         files
		boxes, index string
	}{
		"takes back later items too": {
			[]string{"item: echo 1 > a", "item: echo 2 >> a; touch b", "item: true", "item: rm a"}, 2, files{"a": "1\n"}, "x---", "",
		},
		"brings back what an item destroyed": {
			[]string{"echo 1 > a; commit; echo mine >> a; echo mine > notes", "item: git checkout -q .; rm notes"},
			1,
			files{"a": "1\nmine\n", "notes": "mine\n"},
			"-", "",
		},
		"keeps edits between and after the items": {
			[]string{"seq 5 > a; commit", "item: seq 6 > a", "touch between", "item: touch b", "seq 0 6 > a; echo s > staged; git add staged"},
			1,
			files{"a": "0\n1\n2\n3\n4\n5\n", "between": "", "staged": "s\n"},
			"--", "+s",
		},
		"unstages the work but not the person's edit of the same file": {
			[]string{"seq 5 > a; commit", "item: seq 6 > a; echo 1 > b; git add -A", "item: echo 2 > b", "seq 0 6 > a; git add a"},
			1,
			files{"a": "0\n1\n2\n3\n4\n5\n"},
			"--", "+0",
		},
		"unstages what a worker staged halfway":   {[]string{"touch a; commit", "item: echo 1 > b; git add b; echo 2 > b"}, 1, files{"a": ""}, "-", ""},
		"leaves a worker's commit in the history": {[]string{"touch a; commit", "item: touch b; commit"}, 1, files{"a": ""}, "-", ""},
		"keeps a file that the item ignored":      {[]string{"echo s > .env", "item: echo .env > .gitignore"}, 1, files{".env": "s\n"}, "-", ""},
		"keeps a file that the item uncovered": {
			[]string{"echo s > .env; echo .env > .gitignore", "item: rm .gitignore"}, 1, files{".env": "s\n", ".gitignore": ".env\n"}, "-", "",
		},
		"keeps what was left out before": {[]string{makeHuge + "big", "item: echo 1 > big; touch a"}, 1, files{"big": "1\n"}, "-", ""},
		"follows an item whose number changed": {
			[]string{"item: touch a", "item: touch b", `printf -- '- [ ] New\n%s\n' "$(cat .leopold/PLAN.md)" > .leopold/PLAN.md`}, 3, files{"a": ""}, "-x-", "",
		},
		"follows an item that was reworded": {
			[]string{"item: touch a", "echo '- [x] Other words' > .leopold/PLAN.md"}, 1, files{}, "-", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "").play(c.story...)
			before, refs := r.Files(), r.Sh("git for-each-ref")
			done, err := Undo(t.Context(), r.p, c.n)
			require.NoError(t, err)
			assert.Equal(t, c.want, r.Files())
			assert.Equal(t, c.boxes, r.boxes())
			assert.Equal(t, refs, r.Sh("git for-each-ref"))
			assert.Equal(t, c.index, r.Sh("git diff --cached | grep '^[-+][^-+]' || true"))
			assert.Equal(t, c.index != "", r.Sh("git diff --cached --name-only") != "")
			assert.Equal(t, fmt.Sprint(len(done.Items)), r.Sh("grep -c item_undone .leopold/events.jsonl"))

			_, err = Undo(t.Context(), r.p, c.n)
			requireRefusal(t, err, "has no change on record")
			r.In(".leopold").Sh("git gc -q --prune=now; " + done.ReverseCommand)
			assert.Equal(t, before, r.Files(), "after the command that undo gave")
		})
	}
}

func TestUndoThatCannotFinishChangesNothing(t *testing.T) {
	for says, story := range map[string][]string{
		"later edits to b":   {"item: touch a; echo 1 > b", "item: touch c", "echo mine > b"},
		"other changes to b": {"echo 1 > b", "item: rm b; touch a", "echo b >> .git/info/exclude; echo mine > b"},
		"no longer has":      {"item: touch a", "git reflog expire --expire=now --all; git gc -q --prune=now"},
		"not ticked by a run": {
			"item: touch a", `printf -- '- [x] Mine\n%s\n' "$(cat .leopold/PLAN.md)" > .leopold/PLAN.md`,
		},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "").play(story...)
			before := r.everything()
			_, err := Undo(t.Context(), r.p, 1)
			requireRefusal(t, err, says)
			assert.Equal(t, before, r.everything())
		})
	}
}

func TestUndoTakesBackTheUnfinishedItemAsFarAsItIsKnownToBeItsWork(t *testing.T) {
	for n, want := range map[int]files{1: {"later": ""}, 2: {"a": "", "later": ""}} {
		r := newRun(t, "").play("item: touch a")
		r.begin(func(p *journal.Progress) {
			r.Sh("touch half")
			p.Latest = r.checkpoint("").Tree
		})
		r.Sh("touch later")
		done, err := Undo(t.Context(), r.p, n)
		require.NoError(t, err)
		assert.Equal(t, want, r.Files())
		assert.Contains(t, strings.Join(done.Notes, ""), "stay: later.")
		assert.Empty(t, r.records(".").inFlight())
	}
}

func TestUndoOfAnItemInALaneSaysWhereItsWorkIs(t *testing.T) {
	r := newRun(t, "")
	r.begin(func(p *journal.Progress) {
		r.Sh("echo 1 > a")
		p.Lane, p.Latest = 1, r.checkpoint("").Tree
		r.Sh("rm a")
	})
	done, err := Undo(t.Context(), r.p, 1)
	require.NoError(t, err)
	assert.Empty(t, r.records(".").inFlight())
	_, command, _ := strings.Cut(done.Notes[0], "\n")
	r.Sh(command)
	assert.Equal(t, files{"a": "1\n"}, r.Files())
}

func TestTheNextRunInstallsALockFileThatIsUndone(t *testing.T) {
	r := newRun(t, "echo {} > package.json; echo 1 > pnpm-lock.yaml; commit").play("item: echo 2 > pnpm-lock.yaml")
	_, err := Undo(t.Context(), r.p, 1)
	require.NoError(t, err)

	var installed []installer.Command
	require.NoError(t, r.repo.Checkout().CatchUp(workspace.Commands{Install: func(owed []installer.Command) error {
		installed = owed
		return nil
	}}))
	require.Len(t, installed, 1)
	assert.Equal(t, "pnpm-lock.yaml", installed[0].LockFile)
}

func TestUndoAndCommitWaitForALiveRun(t *testing.T) {
	r := newRun(t, "").play("item: touch a")
	refused := func() {
		_, err := Undo(t.Context(), r.p, 1)
		requireRefusal(t, err, "another run is live")
		_, err = Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
		requireRefusal(t, err, "another run is live")
	}
	r.record(func(j *journal.Journal) error {
		refused()
		return save(j, &journal.State{Public: journal.Public{Run: "run", Active: true, Owner: journal.Owner{Identity: proc.Self()}}})
	})
	refused() // A run inside a session holds no lock between its hooks.
}

func TestRandomItemsCommitAndUndoOneByOne(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r, random := newRun(t, "touch start; commit"), rand.New(rand.NewPCG(seed, 1))
			history := []files{r.Files()}
			for i := range 5 {
				next := gittest.Mutate(random, history[i], "")
				next["step"] = fmt.Sprint(i)
				history = append(history, next)
				r.finish(func() {
					r.Become(next)
					r.Sh([]string{"", "", "git add -A"}[random.IntN(3)])
				})
			}
			commits, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
			require.NoError(t, err)
			require.Empty(t, r.Sh("git status --porcelain"))
			for i, c := range commits.Each {
				require.Equal(t, string(c.Item.finished.After), r.Sh("git rev-parse "+c.Commit+"^{tree}"), "item %d", i+1)
			}
			for n := 5; n > 0; n -= 1 + random.IntN(2) {
				_, err := Undo(t.Context(), r.p, n)
				require.NoError(t, err)
				require.Equal(t, history[n-1], r.Files())
			}
		})
	}
}
