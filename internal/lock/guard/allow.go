package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// This file frees the commands that the person has allowed, from the rules that they can lift.

// wholeCommand returns a command as it would be typed in the project's root, to have the effect that it has in dir.
func (j *judgement) wholeCommand(dir, command string) string {
	if dir == j.Root { // The usual case needs no look at the disk.
		return command
	}

	relative, err := filepath.Rel(j.Root, j.resolve(dir))
	if err != nil || relative == "." {
		return command
	}
	return "cd " + shell.Quote(relative) + " && " + command
}

// isAllowed reports whether the person has allowed a program's call.
func (j *judgement) isAllowed(c shell.Call) bool {
	call := j.stepOf(c)
	return slices.ContainsFunc(j.site.Allowed, func(text string) bool { return j.hasStep(text, call.beginsWith) }) ||
		slices.ContainsFunc(j.site.Granted, func(text string) bool { return j.hasStep(text, call.equals) })
}

// A step is a program's call with all that decides what it does, apart from the walk that found it.
type step struct {
	via      [][]string
	assigned []string
	// dir is relative to the project's root.
	dir, input string
}

func (j *judgement) stepOf(c shell.Call) step {
	dir := strings.TrimPrefix(j.resolve(c.Dir), j.Root)
	return step{via: c.Via(), assigned: c.Assigned(), dir: dir, input: c.Input()}
}

func (s step) equals(other step) bool {
	return slices.EqualFunc(s.via, other.via, slices.Equal) && slices.Equal(s.assigned, other.assigned) &&
		s.dir == other.dir && s.input == other.input
}

// beginsWith reports whether the step, or a program that starts it, begins with the words of an allowed one.
// The variables, the directory and the input count too, where the person gave them.
func (s step) beginsWith(allowed step) bool {
	lacks := func(variable string) bool { return !slices.Contains(s.assigned, variable) }
	if len(allowed.via) != 1 || slices.ContainsFunc(allowed.assigned, lacks) ||
		allowed.dir != "" && allowed.dir != s.dir || shell.Known(allowed.input) && allowed.input != s.input {
		return false
	}

	prefix := allowed.via[0]
	return slices.ContainsFunc(s.via, func(words []string) bool {
		return len(words) >= len(prefix) && filepath.Base(words[0]) == filepath.Base(prefix[0]) &&
			slices.Equal(words[1:len(prefix)], prefix[1:])
	})
}

// hasStep reports whether a step of the person's command matches. If only running could tell some of that command's
// words, as in `kill $(lsof -ti:3000)`, it must also stand in what was typed, letter for letter.
func (j *judgement) hasStep(command string, matches func(step) bool) bool {
	list := &stepList{j: j}
	if err := shell.Bash.Walk(j.Root, command, list); err != nil {
		return false
	}
	return slices.ContainsFunc(list.steps, matches) && (!list.vague || strings.Contains(j.typed, command))
}

// A stepList is the shell.Visitor that collects a command's steps.
type stepList struct {
	j     *judgement
	steps []step
	vague bool
}

func (l *stepList) Call(c shell.Call) error {
	l.steps = append(l.steps, l.j.stepOf(c))
	l.vague = l.vague || !c.Elsewhere() && !shell.Known(strings.Join(c.Args, ""))
	return nil
}

func (*stepList) Redirect(shell.Output) error { return nil }

func (*stepList) Assign(_, _ string) error { return nil }
