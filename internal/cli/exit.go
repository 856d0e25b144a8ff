package cli

import (
	"errors"
	"fmt"

	"leopold/internal/changes"
)

const (
	exitFailed  = 1
	exitRefused = 2
)

// An exitError sets the exit status. Any other error exits with exitFailed.
type exitError struct {
	code  int
	cause error // nil when the command has already said all there is to say
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// refuse marks err as bad input: nothing ran and nothing changed.
func refuse(err error) error { return &exitError{code: exitRefused, cause: err} }

// exitWith ends a command with a status and no further message.
func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return &exitError{code: code}
}

// markRefusal gives a changes.Refusal the exit status that says nothing changed.
func markRefusal(err error) error {
	if _, refused := errors.AsType[changes.Refusal](err); refused {
		return refuse(err)
	}
	return err
}
