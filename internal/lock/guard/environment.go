package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/lock/shell"
)

// The second layer travels in the environment. This file keeps it there for the commands that need it.

const (
	taskRunners = "make gmake just task rake npm pnpm yarn bun tox nox invoke mage"
	// harmlessTasks are the words in the name of a task or a script that has no business with refs or registries.
	harmlessTasks = "test tests check lint build compile install ci fmt format clean bench all help version"
)

// Assign implements shell.Visitor. Nothing but switching the lock off is a reason to change its own variables.
func (j *judgement) Assign(name, value string) error {
	if shell.Among(name, "GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS LEOPOLD_SDK_WORKER LEOPOLD_PROJECT") ||
		strings.HasPrefix(name, "GIT_CONFIG_KEY_") || strings.HasPrefix(name, "GIT_CONFIG_VALUE_") {
		return tamper.Check(nil, name+"="+value)
	}
	return nil
}

// environmentRule refuses a script that neither layer would see. Trying a program in an empty environment,
// or with another PATH, is ordinary work.
func environmentRule(c shell.Call) *Rule {
	path := c.Getenv("PATH")
	keepsPath := !shell.Known(path) || strings.Contains(path, os.Getenv("PATH"))
	if !c.Bare() && keepsPath {
		return nil
	}

	script := scriptOf(c)
	words := strings.FieldsFunc(script, func(r rune) bool { return !unicode.IsLetter(r) })
	isHarmless := slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, harmlessTasks) })
	return ruleIf(script != "" && !isHarmless, tamper)
}

// scriptOf names the shell script or the tasks that a program would run, or returns "".
func scriptOf(c shell.Call) string {
	switch {
	case filepath.Ext(c.Name) == ".sh":
		return c.Name
	case shell.Among(c.Name, taskRunners):
		return strings.Join(shell.ParseOptions(c.Args, "-C -j").Operands, " ")
	case shell.IsShell(c.Name):
		if o := shell.LeadingOptions(c.Args, "-o -O"); !o.Has("-c -n -s") {
			return o.Operand(0)
		}
	}
	return ""
}
