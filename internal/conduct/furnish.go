package conduct

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"leopold/internal/conduct/checker"
	"leopold/internal/installer"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// An installError is an install that ran and failed.
type installError struct {
	command string
	output  string
	status  int
}

func (e *installError) Error() string {
	return fmt.Sprintf("the install `%s` exited with status %d:\n%s", e.command, e.status, e.output)
}

// explainInstall says where an install has failed, and what the person can do. Other errors stay as they are.
func explainInstall(err error, where string) error {
	if _, failed := errors.AsType[*installError](err); !failed {
		return err
	}
	return fmt.Errorf("dependencies are needed, and in %s %w\n"+
		"Mend the cause, or name another command as `install:` in .leopold/GUARDRAILS.md", where, err)
}

// openLane returns a lane that holds tree on top of base. It is yet to be furnished.
func (r *Run) openLane(ctx context.Context, number int, base, tree workspace.Tree) (Workspace, error) {
	space, _, err := r.config.Repo.Lane(ctx, number, tree)
	if err != nil {
		return nil, err
	}
	return space, space.Reset(ctx, base, tree)
}

// commands returns the person's setup and install, to be run as a job.
func (r *Run) commands(ctx context.Context, job checker.Job) workspace.Commands {
	commands := workspace.Commands{
		Install: func(implied []installer.Command) error { return r.install(ctx, job, implied) },
	}
	if r.settings.Setup != "" {
		commands.Setup = func() error { return r.setUp(ctx, job) }
	}
	return commands
}

func (r *Run) setUp(ctx context.Context, job checker.Job) error {
	job.Site.Author = guard.Setup
	exit, err := r.checker.Command(ctx, job, r.settings.Setup)
	if err != nil || exit.Code == 0 {
		return err
	}
	return fmt.Errorf("the setup command `%s` exited with status %d in a new copy of the project; "+
		"fix it in .leopold/GUARDRAILS.md:\n%s", r.settings.Setup, exit.Code, exit.Output)
}

// install runs the person's own command, or else those that the lock files imply.
func (r *Run) install(ctx context.Context, job checker.Job, implied []installer.Command) error {
	if r.settings.Install != "" {
		return r.runInstall(ctx, job, r.settings.Install)
	}

	for _, command := range implied {
		if command.Missing != "" {
			job.Record(event.Warningf("%s calls for an install, but %s is not on PATH, so nothing was installed. "+
				"Name a command as `install:` in .leopold/GUARDRAILS.md.", command.LockFile, command.Missing))
			continue
		}

		line := command.Line
		// Both are absolute, so there is no error.
		if dir, _ := filepath.Rel(job.Site.Dir, filepath.Join(job.Site.Top, command.LockFile, "..")); dir != "." {
			line = "cd " + shell.Quote("./"+dir) + " && " + line
		}
		if err := r.runInstall(ctx, job, line); err != nil {
			return err
		}
	}
	return nil
}

// runInstall tries twice, since an install depends on the network.
func (r *Run) runInstall(ctx context.Context, job checker.Job, command string) error {
	job.Record(event.Activity("Install", command))
	exit, err := r.checker.Command(ctx, job, command)
	if err == nil && exit.Code != 0 {
		exit, err = r.checker.Command(ctx, job, command)
	}

	if err != nil || exit.Code == 0 {
		return err
	}
	return &installError{command: command, status: exit.Code, output: text.MaskAndClip(exit.Output, 4<<10)}
}

// catchUpCheckout installs in the checkout what has landed there, also if an earlier launch failed or died first.
// In a new worktree it runs the setup. Nothing may land meanwhile.
func (r *Run) catchUpCheckout(ctx context.Context) error {
	checkout := r.config.Repo.Checkout()
	job := r.job(checkout)
	job.Mark = r.mark.Sub("install")
	return explainInstall(checkout.CatchUp(r.commands(ctx, job)), r.checkoutName())
}

// readyCheckout is catchUpCheckout for the start of a launch.
func (r *Run) readyCheckout(ctx context.Context) error {
	if err := r.catchUpCheckout(ctx); err != nil {
		return refuse(ctx, err)
	}
	r.nameLeftOut(r.config.Repo.Checkout())
	return nil
}

// installAfterLanding lets the run go on if the install fails, since each lane has its own dependencies.
func (r *Run) installAfterLanding(ctx context.Context) {
	err := r.catchUpCheckout(ctx)
	if err == nil || ctx.Err() != nil {
		return
	}

	title := "Dependencies are not installed in " + r.checkoutName()
	body := "It is tried again before the last checks: " + err.Error()
	r.books.warn("%s. %s", title, body)
	r.overseer.Notify(journal.Notice{Title: title, Body: body, Reason: journal.Error})
}

// leftOutOf describes the checkout's ignored files that a lane or a worktree was not given.
func leftOutOf(w Workspace) []string {
	leftOut, _ := w.LeftOut() // Furnishing has failed already if this cannot be read.

	var described []string
	for _, left := range leftOut {
		described = append(described, left.String())
	}
	return firstFiles(described)
}

// nameLeftOut tells the person, once for each list, what the workers must do without.
func (r *Run) nameLeftOut(w Workspace) {
	leftOut := leftOutOf(w)
	if len(leftOut) == 0 {
		return
	}

	var isNew bool
	err := r.books.save(func(s *journal.State) {
		isNew = !slices.Equal(s.LeftOut, leftOut)
		s.LeftOut = leftOut
	})
	if isNew && err == nil { // A failure has halted the run.
		r.books.warn("The workers' copies of the project lack these ignored files: %s. Where files cannot be cloned, "+
			"%d GiB are copied, and whatever .worktreeinclude names.", text.Names(leftOut), workspace.CopyLimit>>30)
	}
}
