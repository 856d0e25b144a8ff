// Package gh runs GitHub's command, which has the person's login and works out the repository from the checkout.
package gh

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"leopold/internal/proc"
	"leopold/internal/text"
)

const timeout = time.Minute

// ErrMissing says that gh is not installed.
var ErrMissing = errors.New("GitHub's `gh` is not on PATH")

// Installed reports whether gh can be run.
func Installed() bool {
	_, err := proc.LookPath("gh")
	return err == nil
}

// Run runs gh in dir with input, lets it ask nothing, and returns its output.
func Run(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	if !Installed() {
		return nil, ErrMissing
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errors.New("no answer in "+text.Duration(timeout)))
	defer cancel()

	return proc.Output(ctx, proc.Command{
		Name: "gh",
		Args: args,
		Dir:  dir,
		// The last two would colour JSON.
		Env:   append(os.Environ(), "GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE="),
		Stdin: strings.NewReader(input),
	})
}

// IsLoggedOut reports whether gh failed for want of a login.
func IsLoggedOut(err error) bool {
	code, _ := proc.ExitCode(err)
	return code == 4
}
