package shell

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxValue keeps a variable that doubles itself from filling memory. A longer value is Unknown.
const maxValue = 8 << 10

// anyName stands for a user, a date and the like. Which it is makes no difference to where a path leads.
const anyName = "1"

// A walk is what all the scopes of one command share.
type walk struct {
	visitor      Visitor
	err          error
	steps, depth int
	// madeDirs holds the directories that the command would have made so far.
	madeDirs map[string]bool
	// written holds what it would have put in files.
	written map[string]string
	// tempCount numbers the names that mktemp has made.
	tempCount int
	traps     []trap
}

// A trap is a script that a shell runs as it ends.
type trap struct {
	shell  *scope
	source string
}

// finish walks the traps, which see the variables that were set after them.
func (w *walk) finish() error {
	for len(w.traps) > 0 && w.spend(1) {
		next := w.traps[0]
		w.traps = w.traps[1:]
		next.shell.fork().script(next.source)
	}
	return w.err
}

// A scope is the state of one shell.
type scope struct {
	*walk
	dir, previousDir string
	// dirIfCdFails is where the shell stays if the last `cd`, to a directory that does not exist yet, fails.
	dirIfCdFails string
	pushed       []string

	vars  map[string]expand.Variable
	funcs map[string]*syntax.Stmt
	// args holds $0 and the positional parameters.
	args []string
	// stdin is the input, and process what the last <(COMMAND) printed.
	stdin, process string

	// bare says that the environment has been emptied.
	bare            bool
	errexit, exited bool

	dialect               Dialect
	dotGlob, extendedGlob bool
	// absent holds the paths that cannot exist if this branch runs.
	absent []string
	// via, elsewhere and roams are as for a Call.
	via              [][]string
	elsewhere, roams bool
	// mounts are those of the container that the shell is in.
	mounts []mount
}

func newScope(dir string, v Visitor) *scope {
	return &scope{
		walk:        &walk{visitor: v},
		dir:         dir,
		previousDir: Unknown,
		args:        []string{"bash"},
		stdin:       Unknown,
		dialect:     Bash,
	}
}

func (w *walk) fail(err error) { w.err = cmp.Or(w.err, err) }

// spend counts work, and reports whether the walk goes on. Callers count 64 bytes of text as one step.
func (w *walk) spend(steps int) bool {
	w.steps += steps
	if w.steps > maxSteps || w.depth > maxDepth {
		w.fail(ErrTooComplex)
	}
	return w.err == nil
}

// fork returns a subshell.
func (s *scope) fork() *scope {
	s.spend(len(s.vars) + len(s.funcs))

	child := *s
	child.vars = maps.Clone(s.vars)
	child.funcs = maps.Clone(s.funcs)
	child.pushed = slices.Clone(s.pushed)
	child.exited = false
	return &child
}

// merge takes in a branch that may or may not have run: whatever the two disagree on is Unknown.
func (s *scope) merge(branch *scope) {
	if branch.exited {
		return
	}

	if s.dir != branch.dir {
		s.dir = Unknown
	}
	for _, vars := range []map[string]expand.Variable{branch.vars, s.vars} {
		for name := range vars {
			ours, _ := s.lookup(name)
			theirs, _ := branch.lookup(name)
			switch {
			case ours.Str+theirs.Str == OwnProcess: // A job's id, if the job was started.
				put(&s.vars, name, scalar(OwnProcess))
			case ours.Str != theirs.Str || !slices.Equal(ours.List, theirs.List):
				put(&s.vars, name, scalar(Unknown))
			}
		}
	}

	for name, body := range branch.funcs {
		put(&s.funcs, name, body)
	}
}

// put makes the map when it is first needed, which for most commands is never.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func scalar(value string) expand.Variable {
	if len(value) > maxValue {
		value = Unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func array(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// lookup returns false for a variable that neither the command nor the environment has set.
func (s *scope) lookup(name string) (expand.Variable, bool) {
	switch name {
	case "PWD":
		return scalar(s.dir), true
	case "OLDPWD":
		return scalar(s.previousDir), true
	case "IFS":
		return expand.Variable{}, true
	case "@", "*":
		return array(s.args[1:]), true
	case "$", "!", "BASHPID":
		return scalar(OwnProcess), true
	case "#", "?", "RANDOM", "PPID", "UID":
		return scalar(anyName), true
	}

	if value, ok := s.vars[name]; ok {
		return value, true
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(s.args) {
		return scalar(s.args[n]), true
	}
	if value, ok := os.LookupEnv(name); ok && !s.bare {
		return expand.Variable{Set: true, Kind: expand.String, Str: value}, true
	}
	return expand.Variable{}, false
}

func (s *scope) emptyEnvironment() {
	s.vars = nil
	s.bare = true
}

func (s *scope) set(name string, value expand.Variable) {
	if !s.elsewhere {
		s.fail(s.visitor.Assign(name, value.String()))
	}
	put(&s.vars, name, value)
}

func (s *scope) assign(a *syntax.Assign) {
	switch {
	case a.Name == nil: // An option or a quoted NAME=VALUE, given to `export` or its kin.
		for _, word := range s.fields(a.Value) {
			s.assignText(word)
		}
	case a.Naked:
	case a.Array != nil:
		s.assignArray(a)
	case a.Index != nil:
		s.substitute(a)
		s.set(a.Name.Value, scalar(Unknown))
	default:
		value := s.literal(a.Value)
		if old, _ := s.lookup(a.Name.Value); a.Append {
			value = old.String() + value
		}
		s.set(a.Name.Value, scalar(value))
	}
}

func (s *scope) assignArray(a *syntax.Assign) {
	var values []string
	if old, _ := s.lookup(a.Name.Value); a.Append {
		values = slices.Clone(old.List)
	}
	for _, elem := range a.Array.Elems {
		values = append(values, s.fields(elem.Value)...)
	}
	s.spend(len(values))
	s.set(a.Name.Value, array(values))
}

// assignText reports whether word has the form NAME=VALUE, and if so makes the assignment.
func (s *scope) assignText(word string) bool {
	name, value, ok := strings.Cut(word, "=")
	if ok {
		s.set(name, scalar(value))
	}
	return ok
}
