package report

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/roster"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// Runs are the latest run of each of the person's projects.
type Runs []ProjectRun

// A ProjectRun is a project's status, with where it is.
type ProjectRun struct {
	Project string `json:"project"`
	// A run in a worktree has its name, and the project that it was made from.
	Worktree string `json:"worktree,omitempty"`
	Checkout string `json:"checkout,omitempty"`
	*Status
}

// ReadRuns returns first the runs that need the person, then the live ones, and then the rest, the latest first.
func ReadRuns() (Runs, error) {
	projects, err := roster.Projects()
	if err != nil {
		return nil, err
	}

	runs := Runs{}
	for _, p := range projects {
		status, err := ReadStatus(p)
		if err != nil {
			// One project must not hide the others. `leopold status` there says what is wrong.
			unreadable := Mission{Overview: Overview{Condition: Unreadable, State: &journal.State{}, Plan: &Survey{}}}
			status = unreadable.Status(nil)
		}
		if status.Condition == Unstarted {
			continue
		}

		run := ProjectRun{Project: p.Root, Worktree: p.Worktree.Name, Status: status}
		if run.Worktree != "" {
			run.Checkout = filepath.Join(p.Worktree.Home, p.Prefix())
		}
		runs = append(runs, run)
	}

	slices.SortFunc(runs, func(a, b ProjectRun) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), b.mission.State.UpdatedAt.Compare(a.mission.State.UpdatedAt))
	})
	return runs, nil
}

func (r ProjectRun) rank() int {
	switch {
	case r.mission.unanswered() > 0:
		return 0
	case r.Active:
		return 1
	default:
		return 2
	}
}

// Text lays the runs out for a terminal.
func (runs Runs) Text(p feed.Printer) string {
	if len(runs) == 0 {
		return "No project has a run for its current plan. In a project, start one with `leopold run \"what you want done\"`.\n"
	}

	var entries []string
	for _, r := range runs {
		v := r.Verdict()
		entry := p.Block(feed.Opening, r.Place(), 0)
		entry += p.Block(v.Tone, v.Tone.Mark()+" "+v.title(), 2)
		if figures := r.Figures(); figures != "" {
			entry += p.Block(feed.Faint, figures, 2)
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, "\n")
}

// Verdict says how the run stands.
func (r ProjectRun) Verdict() Verdict { return r.mission.Verdict() }

// Figures has the run's progress, spending and start, if its state can be read.
func (r ProjectRun) Figures() string {
	if r.Public == nil {
		return ""
	}
	figures := []string{r.Progress.String(), r.mission.Spend(), "started " + feed.Clock(r.StartedAt, time.Now())}
	return strings.Join(figures, " · ")
}

// Place says where to type a command about the run, and what to add to it.
func (r ProjectRun) Place() string {
	if r.Worktree == "" {
		return text.Plain(fromHome(r.Project))
	}
	return text.Plain(fromHome(r.Checkout) + " --worktree " + r.Worktree)
}

func fromHome(path string) string {
	home := disk.Resolve(filepath.Clean("/" + os.Getenv("HOME")))
	if relative, err := filepath.Rel(home, path); err == nil && home != "/" && disk.Within(home, path) {
		return filepath.Join("~", relative)
	}
	return path
}
