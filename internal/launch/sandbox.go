package launch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/lock/sandbox"
)

// resolveWritable refuses a path that the sandbox cannot open. Without the sandbox, the list is only prose.
func (l *Launch) resolveWritable() error {
	if !l.Brief.Settings.Sandbox.Wanted() {
		return nil
	}

	var errs []error
	for _, entry := range l.Brief.Writable {
		path, err := sandbox.Resolve(l.Site(time.Now()), entry.Path)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %q cannot be writable: %w", entry.Where, entry.Path, err))
		}
		l.writable = append(l.writable, path)
	}
	return errors.Join(errs...)
}

// readySandbox makes sure that every agent can have the sandbox. If one cannot, `on` refuses and `auto` goes without.
func (l *Launch) readySandbox(ctx context.Context) error {
	mode := &l.Brief.Settings.Sandbox
	if !mode.Wanted() {
		return nil
	}

	displaced, err := sandbox.Try(ctx, l.clients, l.Project.Root)
	warn := func(format string, args ...any) { l.sandboxWarnings = []string{fmt.Sprintf(format, args...)} }
	switch {
	case *mode == brief.SandboxOn && err != nil:
		return fmt.Errorf("the sandbox cannot start: %w, or set `sandbox: off`", err)
	case *mode == brief.SandboxOn && displaced != "":
		warn("Leopold's sandbox takes the place of %s in this run.", displaced)
	case err != nil:
		*mode = brief.SandboxOff
		warn("This run goes without the sandbox, which cannot start: %v, or set `sandbox: off`.", err)
	case displaced != "":
		*mode = brief.SandboxOff
		warn("This run goes without Leopold's sandbox, which would take the place of %s. "+
			"To choose, set `sandbox: on` or `sandbox: off`.", displaced)
	}

	l.sandboxed = mode.Wanted()
	return nil
}

func (l *Launch) describeSandbox() []string {
	mode := l.Brief.Settings.Sandbox

	var lines []string
	if mode == brief.SandboxAuto {
		lines = append(lines, "Commands are sandboxed if the checks, which run before any work, pass in the sandbox.")
	}
	if mode.Wanted() && len(l.writable) > 0 {
		lines = append(lines, "Also writable in the sandbox: "+strings.Join(l.writable, ", "))
	}
	return lines
}
