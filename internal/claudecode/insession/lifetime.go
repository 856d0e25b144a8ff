package insession

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/launch"
)

// preparedVariable tells a command that its session has had the SessionStart hook.
const preparedVariable = "LEOPOLD_SESSION_HOOK"

// prelude runs before each of a session's commands. It does nothing until the session is under the lock.
const prelude = "export " + preparedVariable + "=1\n" +
	"if [ -f " + install.ExportsWord + " ]; then . " + install.ExportsWord + "; fi\n"

// SessionStart is the hook that makes way for the lock's second layer. Claude Code takes additions to
// its commands' environment only now, long before the session may start a run.
func SessionStart() error {
	path := os.Getenv("CLAUDE_ENV_FILE")
	if path == "" {
		return nil
	}

	// The hook also runs after each compaction.
	script, err := disk.Read(path)
	if err == nil && !strings.Contains(string(script), prelude) {
		err = os.WriteFile(path, append(script, "\n"+prelude...), 0o600)
	}
	if err != nil {
		return fmt.Errorf("add to the session's environment: %w", err)
	}
	return nil
}

// SessionEnd is the hook that stops the run of a session which the person closes or clears.
func SessionEnd(ctx context.Context, r io.Reader) error {
	_, c, err := receive(r)
	switch {
	case c == nil:
		return err
	case c.Run == "":
		return c.liftWorkflowLock()
	case c.hasLostRun():
		return c.drop()
	}

	l, err := launch.Rejoin(ctx, c.Terms)
	if err != nil {
		return err
	}
	defer l.Close()
	if l.State == nil {
		return c.release()
	}

	c.countTurn(l.State)
	result, err := l.Interrupt(ctx)
	return errors.Join(err, result.Unsaved, c.drop())
}
