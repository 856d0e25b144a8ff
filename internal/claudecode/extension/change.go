package extension

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"leopold/internal/text"
)

// undoTimeout bounds the cleaning up after a failure, which an interrupt does not end.
const undoTimeout = 2 * time.Minute

// A Step is one thing that a Change does.
type Step struct {
	Title string
	// Command is what will run, as one would type it. It is empty when Leopold does the step itself.
	Command string

	needs []program
	run   func(ctx context.Context, output io.Writer) error
}

// edit is a step that Leopold does itself, at once.
func edit(title string, do func() error) Step {
	return Step{Title: title, run: func(context.Context, io.Writer) error { return do() }}
}

// A Change is what an action would do, to be shown to a person before it is applied.
type Change struct {
	// Steps is empty when there is nothing to do.
	Steps []Step
	// Notes are what the commands alone do not tell.
	Notes []string
	// Outcome is how things stand afterwards.
	Outcome string

	// secrets are kept out of everything that is shown.
	secrets []string
	// begin and finish, if set, run before the first step and after the last.
	begin, finish func() error
	// undo, if set, runs after a failure. It runs its steps through do, and says how that leaves things.
	undo func(do func(Step) error) string
}

// withNeedsChecked returns c, unless a program that it needs is missing.
func (c Change) withNeedsChecked() (Change, error) {
	var missing []error
	var seen []program
	for _, step := range c.Steps {
		for _, p := range step.needs {
			if err := p.find(); err != nil && !slices.Contains(seen, p) {
				missing = append(missing, fmt.Errorf("%w: %s", err, p.remedy))
			}
			seen = append(seen, p)
		}
	}
	return c, errors.Join(missing...)
}

// String lists the steps and the notes.
func (c Change) String() string {
	var b strings.Builder

	for i, step := range c.Steps {
		fmt.Fprintf(&b, "  %d. %s\n", i+1, step.Title)
		if step.Command != "" {
			fmt.Fprintf(&b, "     $ %s\n", step.Command)
		}
	}
	if len(c.Notes) > 0 {
		fmt.Fprintf(&b, "\n%s\n", strings.Join(c.Notes, "\n"))
	}
	return mask(b.String(), c.secrets)
}

// Apply runs the steps in order. An installation that fails or is interrupted is taken back.
func (c Change) Apply(ctx context.Context, progress Progress) error {
	if c.begin != nil {
		if err := c.begin(); err != nil {
			return err
		}
	}
	for i, step := range c.Steps {
		if err := progress.run(ctx, fmt.Sprintf("[%d/%d]", i+1, len(c.Steps)), step, c.secrets); err != nil {
			return c.rollBack(ctx, progress, err)
		}
	}

	if c.finish != nil {
		return c.finish()
	}
	return nil
}

func (c Change) rollBack(ctx context.Context, progress Progress, cause error) error {
	if c.undo == nil {
		return cause
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	outcome := c.undo(func(step Step) error { return progress.run(ctx, "[undo]", step, c.secrets) })
	return fmt.Errorf("%w\n%s", cause, outcome)
}

// mask makes a program's output fit to show.
func mask(s string, secrets []string) string {
	for _, secret := range secrets {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[masked]")
		}
	}
	return text.Safe(s)
}
