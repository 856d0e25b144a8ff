package changes

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/workspace"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// fileClockLag is more than the time of a file can be behind the clock.
const fileClockLag = 15 * time.Millisecond

// A run records items as the real one does, with a shell script for each worker.
type run struct {
	gittest.Dir
	p     project.Project
	repo  *workspace.Repo
	items int
}

func newRun(t testing.TB, setup string) *run {
	r := &run{Dir: gittest.New(t, "echo .leopold >> .git/info/exclude; : > .leopold/PLAN.md\n"+setup)}
	r.p = r.Project()
	var err error
	r.repo, err = workspace.Open(t.Context(), r.p)
	require.NoError(t, err)
	return r
}

// play takes each script that begins with "item: " for a finished item's work, and any other for the person's.
func (r *run) play(scripts ...string) *run {
	for _, script := range scripts {
		if work, isItem := strings.CutPrefix(script, "item: "); isItem {
			r.finish(func() { r.Sh(work) })
		} else {
			r.Sh(script)
		}
	}
	return r
}

func (r *run) nextItem(mark string) *plan.Item {
	r.items++
	r.Sh(fmt.Sprintf("echo '- [%s] Task %d' >> .leopold/PLAN.md", mark, r.items))
	p, err := plan.Read(r.p.Path(project.Plan))
	require.NoError(r.T, err)
	return p.Items[len(p.Items)-1]
}

func (r *run) checkpoint(since workspace.Tree) workspace.Checkpoint {
	now, err := r.repo.Checkout().CheckpointSince(r.T.Context(), since)
	require.NoError(r.T, err)
	return now
}

func (r *run) record(write func(*journal.Journal) error) {
	j, err := journal.Open(r.p)
	require.NoError(r.T, err)
	require.NoError(r.T, write(j))
	require.NoError(r.T, j.Close())
}

func (r *run) finish(work func()) {
	item, began, before := r.nextItem("x"), time.Now(), r.checkpoint("")
	head, err := r.repo.History().Head(r.T.Context())
	require.NoError(r.T, err)
	time.Sleep(fileClockLag)
	work()
	after := r.checkpoint(before.Tree)
	r.record(func(j *journal.Journal) error {
		return j.AddToLedger(journal.Finished{
			Key: fmt.Sprint(r.items), ID: item.ID, Number: item.Number, Title: item.Title, Began: began, Ended: time.Now(),
			Before: before.Tree, After: after.Tree, Omitted: workspace.OmittedChanges(before, after),
			Head: head.Tree, Checked: after.Tree,
			Checks: journal.CheckResults{{Command: "test", Outcome: journal.Green}, {Command: "lint", Outcome: journal.StillRed}},
		})
	})
	time.Sleep(fileClockLag)
}

// begin leaves an item in flight, after edit has had its say on the record.
func (r *run) begin(edit func(*journal.Progress)) {
	item := r.nextItem(" ")
	progress := &journal.Progress{Number: item.Number, Title: item.Title, Began: time.Now(), Start: r.checkpoint("")}
	edit(progress)
	r.record(func(j *journal.Journal) error {
		return save(j, &journal.State{Public: journal.Public{Run: "run"}, Items: map[plan.ID]*journal.Progress{item.ID: progress}})
	})
}

func (r *run) records(dir string) *Records {
	records, err := Open(r.T.Context(), r.p, r.In(dir).Path)
	require.NoError(r.T, err)
	return records
}

// boxes returns the plan's marks, with a dash for an open one.
func (r *run) boxes() string {
	source, err := os.ReadFile(r.p.Path(project.Plan))
	require.NoError(r.T, err)
	return strings.ReplaceAll(regexp.MustCompile(`(?s).*?\[(.)\][^[]*`).ReplaceAllString(string(source), "$1"), " ", "-")
}

// everything describes all that a refusal must leave as it was.
func (r *run) everything() string {
	return fmt.Sprint(r.Files(), r.Sh("git ls-files --stage; git for-each-ref; cat .leopold/PLAN.md .leopold/ledger.jsonl"))
}

func requireRefusal(t *testing.T, err error, says string) {
	t.Helper()
	require.ErrorAs(t, err, new(Refusal))
	require.ErrorContains(t, err, says)
}

const makeHuge = "dd if=/dev/zero bs=1048576 seek=11 count=0 2>/dev/null of="

func save(j *journal.Journal, state *journal.State) error {
	snapshot, err := state.Snapshot()
	if err != nil {
		return err
	}
	return j.Save(snapshot)
}
