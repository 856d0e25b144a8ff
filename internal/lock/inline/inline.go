// Package inline works out what code on a command line would do, as in `python -c` and `node -e`, without running it.
//
// It is no interpreter. It reads the code once from top to bottom, follows the strings that are put together and kept
// in variables, and knows the standard calls that change files, start programs and end processes. Each of those
// becomes the shell command that does the same. What it cannot work out is shell.Unknown.
package inline

import (
	"strings"

	"leopold/internal/lock/shell"
)

// A Language is one that the package reads. Its value comes before the names of its built-in functions in the tables.
type Language string

// The languages. JavaScript includes TypeScript.
const (
	Python     Language = "python"
	JavaScript Language = "js"
	Ruby       Language = "ruby"
	PHP        Language = "php"
	Perl       Language = "perl"
)

// Code is a piece of code, with what its process would be given.
type Code struct {
	Language Language
	Source   string
	// Dir is the working directory, and Args are the arguments after the code.
	Dir    string
	Args   []string
	Getenv func(name string) string
}

// A Reading is what a piece of code would do.
type Reading struct {
	Steps []Step
	// Queries are the strings that it hands to a database, and Databases the addresses that it connects to.
	Queries, Databases []string
	// Strings are all that it passes to a function or keeps in a variable.
	Strings []string
	// Outline is the source without its comments, and with every string empty.
	Outline string
}

// A Step is one call, as the command that would have its effect.
type Step struct {
	// Source is the call as it is written.
	Source string
	Dir    string
	Words  []string
}

// Read reads the code. Its only error is shell.ErrTooComplex, since it passes over what it does not understand.
func (c Code) Read() (Reading, error) {
	l := lexer{language: c.Language, rest: c.Source, outline: &strings.Builder{}}
	tokens := l.tokens(0)
	if l.tooDeep {
		return Reading{}, shell.ErrTooComplex
	}

	r := reader{Code: c, firstDir: c.Dir, variables: map[string]value{}, seen: map[string]bool{}}
	r.block(tokens)
	if r.recalled > maxRecalled {
		return Reading{}, shell.ErrTooComplex
	}

	r.found.Outline = l.outline.String()
	return r.found, nil
}
