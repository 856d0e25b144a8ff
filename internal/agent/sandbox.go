package agent

import (
	"slices"

	"leopold/internal/proc"
)

// A Sandbox is the means to confine commands. Package sandbox makes them.
type Sandbox struct {
	// Wrapper is a program and its arguments. It runs the command that is added to them, and all that this starts,
	// confined.
	Wrapper []string
}

// Confine returns command as it runs in the sandbox.
func (s Sandbox) Confine(command proc.Command) proc.Command {
	command.Args = slices.Concat(s.Wrapper[1:], []string{command.Name}, command.Args)
	command.Name = s.Wrapper[0]
	return command
}
