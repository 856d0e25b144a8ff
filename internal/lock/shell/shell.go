// Package shell works out what a Bash or zsh command would do, without running any of it.
//
// It follows control flow, variables, `cd`, functions and programs that start other programs,
// and tells a Visitor of each program, redirection and assignment on the way.
// What only running could tell is marked inside the strings themselves, so that a word
// can be partly known. Plain globs are left as they are written: see Glob.
package shell

import (
	"errors"
	"path/filepath"
	"slices"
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
	// OwnProcess stands for the id of the shell, or of a job that it has started.
	OwnProcess = "\uf8f3"
	// storedFile encloses the path of a file whose text an Unknown stands for: see WithStored.
	storedFile = "\uf8f4"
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
	// Redirect hears of each file that output is sent to.
	Redirect(Output) error
	// Assign hears of each change to a variable. Unsetting one changes it to "".
	Assign(name, value string) error
}

// An Output is a file that a redirection opens for writing.
type Output struct {
	// Path is absolute.
	Path string
	// Replaces says that whatever the file holds is lost. It is not, if the command has found the file absent.
	Replaces bool
}

// A Call is one program with its arguments.
type Call struct {
	// Name is the program without its directory.
	Name string
	Args []string
	// Dir is the working directory.
	Dir string

	scope *scope
	// via holds the words of the programs that start it, outermost first, and then its own.
	via [][]string
}

// Via returns the words of each program that starts this one, such as npx, outermost first; and then its own words.
func (c Call) Via() [][]string { return c.via }

// Elsewhere reports whether the program would run in a container or on another machine.
func (c Call) Elsewhere() bool { return c.scope.elsewhere }

// Roams reports whether the program may run in directories under Dir, as in each package of a workspace.
func (c Call) Roams() bool { return c.scope.roams }

// Input returns what the program would read from its standard input.
func (c Call) Input() string { return c.scope.stdin }

// Contents returns what the command has put in a file, or what a file of process ids holds.
// All else is Unknown, in which WithStored can find a file of SQL.
func (c Call) Contents(file string) string { return c.scope.contents(file) }

// Assigned returns the variables that the command has set, as NAME=VALUE, in order of their names.
func (c Call) Assigned() []string {
	assigned := make([]string, 0, len(c.scope.vars))
	for name, value := range c.scope.vars {
		assigned = append(assigned, name+"="+value.String())
	}
	slices.Sort(assigned)
	return assigned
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

// Absent reports whether the program runs only if an absolute path does not exist, as after `[ -f PATH ] ||`.
func (c Call) Absent(path string) bool { return c.scope.isAbsent(path) }

// Script walks a script that the program would start in dir.
func (c Call) Script(dir, source string) error {
	child := c.scope.fork()
	child.dir = dir
	child.dialect = Bash
	child.roams = true
	child.script(source)
	return child.err
}

// Start walks a program that this one would start in dir.
func (c Call) Start(dir string, words []string) error {
	child := c.scope.fork()
	child.dir = dir
	child.stdin = Unknown
	child.spend(len(strings.Join(words, "")) >> 6)
	child.run(words)
	return child.err
}

// Walk tells v what source would do if it ran in dir with this process's environment.
func (d Dialect) Walk(dir, source string, v Visitor) error {
	s := newScope(dir, v)
	s.dialect = d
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
	word = WithStored(word, func(string) string { return "" })
	return strings.NewReplacer(Unknown, "…", Fresh, "tmp.", anyDirs, "**", OwnProcess, "$$").Replace(word)
}

// Quote returns shell text that stands for exactly these words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
