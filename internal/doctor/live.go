package doctor

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/debug"
	"leopold/internal/git"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
)

const (
	liveBudgetUSD    = "2"
	liveBudgetTokens = "500k"
	liveTimeLimit    = 10 * time.Minute
	// longestLiveWait is the longest pause, for a usage limit or an outage, that a person at the terminal sits out.
	longestLiveWait = 15 * time.Second
)

//go:embed livebrief
var liveBrief embed.FS

// A LiveTest is one tiny item in a scratch project, for the person's own agent, login and settings.
type LiveTest struct {
	dir    string
	launch *launch.Launch
}

// PrepareLiveTest makes the scratch project, and finds the agent and its login. It calls no model.
// The caller closes the test.
func PrepareLiveTest(ctx context.Context, options launch.Options) (*LiveTest, error) {
	dir, err := os.MkdirTemp("", "leopold-live-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch directory: %w", err)
	}

	options.Scratch = true
	l, err := openScratchRun(ctx, dir, options)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return &LiveTest{dir: dir, launch: l}, nil
}

func openScratchRun(ctx context.Context, dir string, options launch.Options) (*launch.Launch, error) {
	p, err := makeLiveProject(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("make a scratch project: %w", err)
	}

	options.Settings = liveSettings(options.Settings)
	l, err := launch.Read(p, options)
	if err != nil {
		return nil, err
	}
	return l, l.Open(ctx)
}

// liveSettings chooses the agent of the project from which the person asks, and a budget that can hold it.
func liveSettings(flags *brief.Overrides) *brief.Overrides {
	profile := launch.Adapters(settingsHere(flags))[0].Profile()
	flags = flags.With("agent", string(profile.Name))

	if !profile.ReportsDollars {
		return flags.With("budget_usd", "none").With("budget_tokens", liveBudgetTokens)
	}
	if theirs, _ := flags.Settings(os.Getenv); theirs.BudgetUSD > 0 { // Reading the launch reports a bad value.
		return flags
	}
	return flags.With("budget_usd", liveBudgetUSD)
}

func makeLiveProject(ctx context.Context, dir string) (project.Project, error) {
	for _, args := range [][]string{{"init", "-q"}, {"commit", "-q", "--allow-empty", "-m", "Start"}} {
		if err := scratchGit(dir).Run(ctx, args...); err != nil {
			return project.Project{}, err
		}
	}

	files, err := fs.Sub(liveBrief, "livebrief")
	if err != nil {
		return project.Project{}, err
	}
	if err := os.CopyFS(filepath.Join(dir, project.DirName), files); err != nil {
		return project.Project{}, err
	}
	return project.Find(dir)
}

// scratchGit needs nothing of the person's: no name, no key to sign with, and none of their hooks.
func scratchGit(dir string) git.Runner {
	return git.Runner{Dir: dir}.WithSettings(
		"user.name=Leopold", "user.email=doctor@example.invalid", "commit.gpgSign=false", "core.hooksPath=/dev/null")
}

// Offer says what the test would do and who would pay, for the person to agree to.
func (t *LiveTest) Offer() string {
	agent := t.launch.Agent()
	limit := "one attempt of " + text.Count(t.launch.Brief.Settings.MaxTurnsPerItem, "turn")
	if budget := t.launch.Brief.Settings.BudgetUSD; budget > 0 {
		limit += ", or once it has spent " + text.Dollars(budget)
	}
	if budget := t.launch.Brief.Settings.BudgetTokens; budget > 0 {
		limit += ", or once it has used " + text.Tokens(budget)
	}

	return fmt.Sprintf("This runs one tiny item in a scratch project, with %s %s and a real model.\n"+
		"It uses %s, and stops after %s.", agent.Title, agent.Version, agent.Billing.Description, limit)
}

// Run does the item. It returns what worked and what did not, and the path of the debug log, which it leaves behind.
func (t *LiveTest) Run(ctx context.Context) (findings []Finding, logPath string, err error) {
	if !debug.On() {
		stop, err := debug.StartAt(t.dir + ".log")
		if err != nil {
			return nil, "", fmt.Errorf("start the debug log: %w", err)
		}
		defer stop()
	}

	seen := &observations{client: t.launch.Agent()}
	seen.result, seen.cutShort = t.drive(ctx, seen)
	if state, _ := journal.ReadState(t.launch.Project); state != nil { // There is none if the run could not begin.
		seen.totals = state.Public
	}

	commits, err := scratchGit(t.dir).Text(context.WithoutCancel(ctx), "rev-list", "--count", "--all")
	if err != nil {
		return nil, debug.Path(), fmt.Errorf("count the scratch project's commits: %w", err)
	}
	seen.committed = commits != "1"
	return seen.findings(), debug.Path(), nil
}

// drive conducts the run. The error says why it was cut short, if it was.
func (t *LiveTest) drive(ctx context.Context, seen *observations) (conduct.Result, error) {
	ctx, cancel := proc.WithAwakeTimeout(ctx, liveTimeLimit, errors.New("no end after "+text.Duration(liveTimeLimit)))
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)

	result, err := t.launch.Drive(ctx, func(e journal.Event) {
		seen.note(e)
		if e.Name == journal.WaitBegins && time.Until(e.Until) > longestLiveWait {
			giveUp(fmt.Errorf("a run would now wait until %s for %s", e.Until.Local().Format("15:04"), e.Text))
		}
	})
	return result, cmp.Or(err, result.Refused, context.Cause(ctx))
}

// Close removes the scratch project.
func (t *LiveTest) Close() {
	_ = t.launch.Close() // The lock goes with its directory.
	os.RemoveAll(t.dir)
}
