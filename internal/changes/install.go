package changes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/evidence"
	"leopold/internal/installer"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// oweInstalls notes the installs that an undo calls for, so that the next run makes up for any that Install does not.
func (r *Records) oweInstalls(broughtBack []string, done *Undone) {
	lockFiles := slices.DeleteFunc(slices.Concat(done.Files, broughtBack), isNoLockFile)
	next := " The next `leopold run` installs it too."
	if err := r.here.OweInstalls(lockFiles); err != nil {
		next = fmt.Sprintf(" No run will do that for you: %v", err)
	}

	for _, command := range installer.Commands(r.project.Top, r.project.Top, lockFiles) {
		done.Installs = append(done.Installs,
			fmt.Sprintf("%s has changed. To install what it says now, run `%s` beside it.%s",
				command.LockFile, command.Line, next))
	}
}

func isNoLockFile(file string) bool { return !installer.IsLockFile(file) }

// Install brings the checkout's dependencies into step with the lock files that an undo has changed, by the brief's
// `install` or else the commands that they imply. It announces each. What fails stays owed to the next run.
// The commands are the person's own, so like a commit's hooks they run under no lock.
func Install(ctx context.Context, p project.Project, announce func(command string)) error {
	b, err := brief.Load(p, nil, os.Getenv)
	if err != nil {
		return err
	}
	if b.Settings.Sandbox == brief.SandboxOn {
		return errors.New("`sandbox: on` keeps the scripts of dependencies confined, which only a run can do")
	}

	run := func(dir, line string) error {
		announce(line)
		return runInstall(ctx, b.Settings, dir, line)
	}
	install := func(implied []installer.Command) error {
		if b.Settings.Install != "" {
			return run(p.Root, b.Settings.Install)
		}
		for _, command := range implied {
			if command.Missing != "" {
				return fmt.Errorf("%s is not on PATH", command.Missing)
			}
			if err := run(filepath.Join(p.Top, filepath.Dir(command.LockFile)), command.Line); err != nil {
				return err
			}
		}
		return nil
	}
	return withRunLock(ctx, p, p.Root, func(r *Records) error {
		return r.here.CatchUp(workspace.Commands{Install: install})
	})
}

func runInstall(ctx context.Context, settings brief.Settings, dir, line string) error {
	ctx, cancel := proc.WithAwakeTimeout(ctx, settings.CheckTimeout, errors.New("it ran for longer than check_timeout"))
	defer cancel()

	output := evidence.NewOutput(dir)
	command := proc.Shell(line)
	command.Dir = dir
	command.Stdout = output
	command.Stderr = output

	err := proc.Run(ctx, command)
	if code, ran := proc.ExitCode(err); ran && code != 0 {
		printed := strings.TrimSpace(text.MaskAndClip(output.Excerpt(), 2<<10))
		return fmt.Errorf("`%s` exited with status %d:\n%s", line, code, printed)
	}
	return err
}
