// Package journaltest writes the files that a run leaves in .leopold, for the tests of what reads them.
package journaltest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/project"

	"github.com/stretchr/testify/require"
)

// A Run is a project and a made-up run in it.
type Run struct {
	project.Project
	// ID goes into the state, and into the events and ledger entries.
	ID string
	// Now is the time of the last event. Each event takes a second.
	Now time.Time

	t     testing.TB
	plan  *plan.Plan
	began time.Time
	seq   int
}

// New returns a project with that plan, which has never run.
func New(t testing.TB, source string) *Run {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, ".git"), 0o755))
	return In(t, project.Project{Root: root, Top: root, GitDir: filepath.Join(root, ".git")}, source)
}

// In is New in a project that exists.
func In(t testing.TB, p project.Project, source string) *Run {
	t.Helper()
	began := time.Now().UTC().Add(-time.Minute).Truncate(time.Second)
	r := &Run{Project: p, ID: "run-1", Now: began, t: t, began: began}
	r.Write(project.Plan, source)
	return r
}

// Write replaces a file in .leopold.
func (r *Run) Write(file project.File, content string) {
	r.t.Helper()
	require.NoError(r.t, disk.Replace(r.Path(file), []byte(content), 0o644))
	if file == project.Plan {
		r.plan = plan.Parse("PLAN.md", []byte(content))
	}
}

// Item returns the plan's item with that number.
func (r *Run) Item(number int) *plan.Item { return r.plan.Numbered(number) }

// RecordEnd returns the flow after the item with that number has ended.
func (r *Run) RecordEnd(number int, ok bool) (flow plan.Flow) {
	flow.RecordEnd(r.Item(number), r.plan, ok, nil)
	return flow
}

// Begun returns the state's items, given each one's progress with only its Number to say which it is.
func (r *Run) Begun(all ...journal.Progress) map[plan.ID]*journal.Progress {
	items := map[plan.ID]*journal.Progress{}
	for _, progress := range all {
		item := r.Item(progress.Number)
		progress.Title, progress.Kind, progress.Began = item.Title, item.Kind, r.Now
		items[item.ID] = &progress
	}
	return items
}

// Live is the public state of a run that this process owns.
func Live() journal.Public {
	return journal.Public{Active: true, Owner: journal.Owner{Engine: journal.Driver, Identity: proc.Self()}}
}

// Crashed is the public state of a run whose owner is dead.
func Crashed() journal.Public {
	s := Live()
	s.Owner.Born = "long ago"
	return s
}

// Save writes state.json, with the run's id and times and the default limits.
func (r *Run) Save(s journal.State) {
	r.t.Helper()
	s.Version, s.Run, s.StartedAt, s.UpdatedAt = journal.Version, r.ID, r.began, time.Now()
	s.MaxIterations, s.MaxFailures = cmp.Or(s.MaxIterations, 50), cmp.Or(s.MaxFailures, 3)
	data, err := json.Marshal(s)
	require.NoError(r.t, err)
	r.Write(project.State, string(data))
}

// Stamp returns e as the journal would: with its time, run and number, and the item that its Index names.
func (r *Run) Stamp(e journal.Event) journal.Event {
	r.Now, r.seq = r.Now.Add(time.Second), r.seq+1
	e.Time, e.Version, e.Run, e.Seq = r.Now, journal.LogVersion, r.ID, r.seq
	if item := r.Item(e.Index); item != nil {
		e.ID, e.Item = item.ID, item.Title
	}
	return e
}

// Record appends events.
func (r *Run) Record(events ...journal.Event) {
	r.t.Helper()
	r.append(project.Events, func(out *json.Encoder) {
		for _, e := range events {
			require.NoError(r.t, out.Encode(r.Stamp(e)))
		}
	})
}

// Finish enters the item that f.Number names in the ledger, and ticks it.
func (r *Run) Finish(f journal.Finished) {
	r.t.Helper()
	item := r.Item(f.Number)
	f.Key, f.Run, f.ID, f.Title, f.Began, f.Ended = r.ID+string(item.ID), r.ID, item.ID, item.Title, r.began, r.began.Add(time.Minute)
	r.append(project.Ledger, func(out *json.Encoder) { require.NoError(r.t, out.Encode(f)) })
	r.Write(project.Plan, string(r.plan.Tick(item.ID).Source()))
}

// Archive moves the events and decisions away, as on_finish: archive does.
func (r *Run) Archive() {
	r.t.Helper()
	dir := filepath.Join(r.Path(project.Archive), r.Now.Format("20060102T150405Z"))
	require.NoError(r.t, os.MkdirAll(dir, 0o755))
	for _, file := range []project.File{project.Events, project.Decisions} {
		if disk.Exists(r.Path(file)) {
			require.NoError(r.t, os.Rename(r.Path(file), filepath.Join(dir, string(file))))
		}
	}
}

func (r *Run) append(file project.File, write func(*json.Encoder)) {
	r.t.Helper()
	f, err := os.OpenFile(r.Path(file), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	require.NoError(r.t, err)
	defer f.Close()
	buffer := bufio.NewWriter(f)
	write(json.NewEncoder(buffer))
	require.NoError(r.t, buffer.Flush())
}

// Large returns a live run on its last item, with about so many events shared out between so many items.
func Large(t testing.TB, items, events int) *Run {
	t.Helper()
	var source strings.Builder
	for n := 1; n < items; n++ {
		fmt.Fprintf(&source, "- [x] Move the handlers of module %d to the new router\n", n)
	}
	r := New(t, source.String()+"- [ ] Delete the old router\n")
	r.began = r.began.Add(-time.Duration(events) * time.Second)
	r.Now = r.began
	r.Record(journal.Event{Name: journal.RunStart})
	for n := 1; n <= items; n++ {
		life := itemLife(n, events/items)
		if n == items {
			life = life[:len(life)-5] // It is still being worked on.
		}
		r.Record(life...)
	}
	r.append(project.Ledger, func(out *json.Encoder) {
		for _, item := range r.plan.Items[:items-1] {
			require.NoError(t, out.Encode(journal.Finished{
				Key: string(item.ID), Run: r.ID, ID: item.ID, Number: item.Number, Title: item.Title, Began: r.began, Ended: r.began.Add(time.Minute),
				Summary: "Moved the handlers and their tests.", Files: []string{"module/handlers.go"}, FileCount: 1, Attempts: 1,
			}))
		}
	})
	r.Save(journal.State{Public: Live(), Items: r.Begun(journal.Progress{Number: items, Phase: journal.Working})})
	return r
}

func itemLife(number, events int) []journal.Event {
	life := []journal.Event{{Name: journal.ItemStart, Attempt: 1}, {Name: journal.PhaseChange, Phase: journal.Working}}
	for len(life) < events-5 {
		life = append(life,
			journal.Event{Name: journal.Activity, Tool: "Bash", Text: `grep -rn "router.Handle(" --include='*.go' module/ | head -40`},
			journal.Event{Name: journal.Cost, Role: "worker", USD: 0.0123})
	}
	life = append(life,
		journal.Event{Name: journal.WorkerTurn, Outcome: "done", Text: "Moved the handlers and their tests."},
		journal.Event{Name: journal.PhaseChange, Phase: journal.Checking},
		journal.Event{Name: journal.Check, Command: "go test ./...", Outcome: journal.Green, Seconds: 1},
		journal.Event{Name: journal.Review, Lens: "correctness", Outcome: journal.Clean},
		journal.Event{Name: journal.ItemDone, Text: "Moved the handlers and their tests.", Files: []string{"module/handlers.go"}, Seconds: 60})
	for i := range life {
		life[i].Index = number
	}
	return life
}
