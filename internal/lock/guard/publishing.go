package guard

import (
	"errors"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
)

// This file serves the shims of the second layer.

// Publishers returns the programs that need a shim: those with a form that sends something out
// and that the tokens leave locked. Interpreters, and build tools that are run by path, are left out.
func Publishers(tokens Tokens) []string {
	isLocked := func(f splitForm) bool { return sendsOut(f.rule) && !f.rule.unlockedBy(tokens) }
	var programs []string
	for program, uses := range formsOf() {
		if slices.ContainsFunc(uses, isLocked) && !shell.Among(program, "python python3 mvnw gradlew") {
			programs = append(programs, program)
		}
	}

	if !tokens.Has(AllowPublish) { // These fetch a publisher and run it from a directory of their own.
		programs = append(programs, "npx", "pnpx", "bunx", "uvx", "pipx")
	}
	slices.Sort(programs)
	return programs
}

func sendsOut(rule *Rule) bool { return rule == Push || rule == ForcePush || rule == Publish }

// Publishing judges one program that a script is about to start, by the rules against sending things out.
// The error is nil or an *agent.Denial.
func Publishing(tokens Tokens, argv []string) error {
	// Any other error means that a script among the arguments could not be read. That is let through,
	// since a script in a file is not read either, and the shims see what it starts.
	if denial, ok := errors.AsType[*agent.Denial](shell.WalkProgram(argv, publishing(tokens))); ok {
		return denial
	}
	return nil
}

// publishing is the shell.Visitor of Publishing, which sees through wrappers such as npx.
type publishing Tokens

func (p publishing) Call(c shell.Call) error {
	if c.Elsewhere() {
		return nil
	}

	rule := programRule(c.Name, c.Args)
	return ruleIf(sendsOut(rule), rule).Check(Tokens(p), c.Name+" "+strings.Join(c.Args, " "))
}

func (publishing) Redirect(shell.Output) error { return nil }

func (publishing) Assign(_, _ string) error { return nil }
