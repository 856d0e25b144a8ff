// Package shell works out what a Bash command would do, without running any of it.
//
// It follows control flow, variables, `cd`, functions and programs that start other programs,
// and tells a Visitor of each program, redirection and assignment on the way.
// What only running could tell is marked inside the strings themselves, so that a word
// can be partly known. Globs are left as they are written: see Glob.
package shell

import (
	"errors"
	"path/filepath"
	"strings"
)

// The marks, which are private-use characters.
const (
	// Unknown stands for text that only running the command could give.
	Unknown = "\uf8f0"
	// Fresh begins the name of something that mktemp makes.
	Fresh = "\uf8f1"
	// anyDirs stands for any number of directories in a path that find prints: see Found.
	anyDirs = "\uf8f2"
)

// Past these limits a command is refused rather than half understood.
const (
	maxSource = 256 << 10
	maxSteps  = 200_000
	maxDepth  = 64
)

// ErrTooComplex is returned for a command that is too long or too deeply nested to follow.
var ErrTooComplex = errors.New("it is too long or too deeply nested")

// A Visitor hears what a command would do. An error from it ends the walk.
type Visitor interface {
	// Call hears of each program: a wrapper such as `timeout` first, then the program that it starts.
	Call(Call) error
	// Redirect hears the absolute path of each file that output is sent to.
	Redirect(path string) error
	// Assign hears of each change to a variable. Unsetting one changes it to "".
	Assign(name, value string) error
}

// A Call is one program with its arguments.
type Call struct {
	// Name is the program without its directory.
	Name string
	Args []string
	// Dir is the working directory.
	Dir string

	scope *scope
}

// Path returns the absolute form of a path in the call's arguments.
func (c Call) Path(arg string) string { return Join(c.Dir, arg) }

// Getenv returns a variable as the program would see it: "" if it is not set.
func (c Call) Getenv(name string) string {
	value, _ := c.scope.lookup(name)
	return value.String()
}

// Bare reports whether the program would start without this process's environment, as under `env -i`.
func (c Call) Bare() bool { return c.scope.bare }

// Tested reports whether the command has asked if an absolute path exists, as `[ -f PATH ]` does.
func (c Call) Tested(path string) bool { return c.scope.tested[path] }

// Script walks a script that the program would start in dir.
func (c Call) Script(dir, source string) error {
	child := c.scope.fork()
	child.dir = dir
	child.script(source)
	return child.err
}

// Walk tells v what source would do if it ran in dir with this process's environment.
func Walk(dir, source string, v Visitor) error {
	s := newScope(dir, v)
	s.script(source)
	return s.finish()
}

// WalkProgram is Walk for a program and its arguments, in an unknown directory.
func WalkProgram(argv []string, v Visitor) error {
	s := newScope(Unknown, v)
	s.run(argv)
	return s.finish()
}

// Join makes path absolute. It leaves ".." in place, since a symlink before it changes its meaning.
func Join(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, Unknown) {
		return path
	}
	return dir + "/" + path
}

// Known reports whether all of a word is known.
func Known(word string) bool { return !strings.Contains(word, Unknown) }

// Found splits a path that stands for what find prints: whatever is under root and has a name that fits a pattern.
func Found(path string) (root, pattern string, ok bool) { return strings.Cut(path, "/"+anyDirs+"/") }

// Show spells out the marks for a person.
func Show(word string) string {
	return strings.NewReplacer(Unknown, "…", Fresh, "tmp.", anyDirs, "**").Replace(word)
}

// Quote returns shell text that stands for exactly these words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
