package custody

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/backup"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/lock/shell"
	"leopold/internal/proc"
	"leopold/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A fixture is a checkout in custody, with an item at work in it.
type fixture struct {
	gittest.Dir
	repo   *workspace.Repo
	keeper *Keeper
	mark   proc.Mark
	item   Item

	mu     sync.Mutex
	events []journal.Event
}

func newFixture(t testing.TB, script string) *fixture {
	const start = `printf '%s\n' '.env*' '*.db*' lib/ build/ node_modules/ > .gitignore; seq 9 > list; commit` + "\n"
	f := &fixture{Dir: gittest.New(t, start+script), mark: proc.NewMark()}
	t.Cleanup(func() { proc.Sweep(f.mark) })

	f.launch()
	f.nextItem()
	return f
}

// launch stands for a new process: it knows nothing but what is on disk.
func (f *fixture) launch() {
	var err error
	f.repo, err = workspace.Open(f.T.Context(), f.Project())
	require.NoError(f.T, err)

	f.keeper = New(Config{Project: f.Project(), Repo: f.repo, Record: f.record})
	f.T.Cleanup(f.keeper.Close)
	require.NoError(f.T, f.keeper.Open(f.T.Context(), "run", time.Now(), f.item.Key))
}

func (f *fixture) record(e journal.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, e)
}

func (f *fixture) warnings() string {
	f.mu.Lock()
	defer f.mu.Unlock()

	var all strings.Builder
	for _, e := range f.events {
		fmt.Fprintln(&all, e.Text, e.Command)
	}
	return all.String()
}

func (f *fixture) nextItem() {
	f.item.Number++
	f.item.Key = fmt.Sprint("item-", f.item.Number)
	f.look()
}

func (f *fixture) look() Sighting {
	f.T.Helper()
	seen, err := f.keeper.Follow(f.T.Context(), f.item, workspace.Checkpoint{}, "")
	require.NoError(f.T, err)
	return seen
}

var command = agent.ToolCall{Actions: []agent.Action{agent.Run{}}}

// begin begins a worker's command, and returns what ends it.
func (f *fixture) begin() (end func()) {
	f.T.Helper()
	ended, err := f.keeper.Track(command, f.mark)
	require.NoError(f.T, err)
	return func() { require.NoError(f.T, ended()) }
}

func (f *fixture) worker(script string) {
	f.T.Helper()
	defer f.begin()()
	// A subshell shows only the environment with which its shell was started.
	f.Sh(shell.Quote("env", string(f.mark), "sh", "-ec", script))
}

// fileTool adds a line to a file without a shell.
func (f *fixture) fileTool(file, line string) {
	f.T.Helper()
	ended, err := f.keeper.Track(agent.ToolCall{Dir: f.Path, Actions: []agent.Action{agent.Write{Path: file}}}, f.mark)
	require.NoError(f.T, err)
	f.Sh("echo " + line + " >> " + file)
	require.NoError(f.T, ended())
}

func (f *fixture) check(script string) {
	f.T.Helper()
	ended, err := f.keeper.TrackCheck(script)
	require.NoError(f.T, err)
	f.Sh(script)
	require.NoError(f.T, ended())
}

// duringCheck has something happen while a check runs that has run before, and did nothing then.
func (f *fixture) duringCheck(script string) {
	f.T.Helper()
	for _, happens := range []string{"true", script} {
		ended, err := f.keeper.TrackCheck("make test")
		require.NoError(f.T, err)
		f.Sh(happens)
		require.NoError(f.T, ended())
	}
}

// person runs a script while the model thinks, clear of the file system's clock ticks on either side.
func (f *fixture) person(script string) {
	f.T.Helper()
	f.Sh("sleep 0.02\n" + script + "\nsleep 0.02")
}

// think lets as much time pass as a model takes: the keeper finishes what it does after a call.
func (f *fixture) think() {
	f.keeper.background.Wait()
	require.NoError(f.T, f.keeper.update(func(u *update) error {
		u.QuietSince = u.QuietSince.Add(-time.Minute)
		return nil
	}))
}

// change returns the lines that the item has added and removed, and the files that it has changed.
func (f *fixture) change() (lines string, files []string) {
	f.T.Helper()
	seen := f.look()
	files, err := f.repo.Changed(f.T.Context(), seen.Start.Tree, seen.Now.Tree)
	require.NoError(f.T, err)

	diff := fmt.Sprintf("git diff-tree -p %s %s", seen.Start.Tree, seen.Now.Tree)
	return f.Sh(diff + " | grep '^[-+][^-+]' | xargs"), files
}

func (f *fixture) files() []string {
	f.T.Helper()
	_, files := f.change()
	return files
}

// undo takes back the ignored changes of the items from one to another.
func (f *fixture) undo(first, last int) backup.Reversed {
	f.T.Helper()
	var reversal backup.Reversal
	for n := first; n < last; n++ {
		reversal.Earlier = append(reversal.Earlier, backup.Owner(fmt.Sprint("item-", n)))
	}

	reversed, err := Ignored(f.Project(), fmt.Sprint("item-", last)).TakeBack(reversal)
	require.NoError(f.T, err)
	return reversed
}

// kill leaves the calls that are running as a process would that died now.
func (f *fixture) kill() {
	f.keeper.Close()
	require.NoError(f.T, f.keeper.update(func(u *update) error {
		for i := range u.Calls {
			u.Calls[i].Tracker.Born = "in another life"
		}
		return nil
	}))
	time.Sleep(lastWrites)
}
