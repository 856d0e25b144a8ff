package checker

import (
	"context"

	"leopold/internal/journal/event"
	"leopold/internal/lazy"
	"leopold/internal/lock"
)

// ownFile matches a path in .leopold, or in Leopold's part of git's directory.
var ownFile = lazy.Regexp(`\.leopold\b|\.git/\S*leopold/`)

// A Copy returns the job in a copy of its files that has none of Leopold's own.
type Copy func(context.Context) (Job, error)

// runWithoutOwnFiles runs a check. One that fails and names a file of Leopold's is decided in a copy
// without those, since no worker may change them. That takes no knowledge of the tool, and excuses nothing else.
func (c *Checker) runWithoutOwnFiles(ctx context.Context, job Job, command string) (lock.Exit, error) {
	exit, err := c.Command(ctx, job, command)
	if err != nil || exit.Code == 0 || job.Copy == nil || !ownFile().MatchString(exit.Output) {
		return exit, err
	}

	inCopy, err := job.Copy(ctx)
	if ctx.Err() != nil {
		return exit, context.Cause(ctx)
	}
	if err != nil {
		job.Record(event.Warningf("`%s` names Leopold's own files, and could not be tried without them: %v",
			command, err))
		return exit, nil
	}

	exit, err = c.Command(ctx, inCopy, command)
	if err == nil && exit.Code == 0 && c.isFirstExcuse(command) {
		job.Record(event.Warningf("`%s` fails only on Leopold's own files, so it runs in a copy without them. "+
			"To spare that, and have it pass when you run it, make it skip .leopold.", command))
	}
	return exit, err
}

func (c *Checker) isFirstExcuse(command string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()

	first := !c.excused[command]
	c.excused[command] = true
	return first
}
