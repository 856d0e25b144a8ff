package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/disk"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// simple walks a simple command: assignments, and then a function, a builtin or a program.
func (s *scope) simple(c *syntax.CallExpr) string {
	words := s.fields(c.Args...)
	if len(c.Assigns) > 0 && len(words) > 0 {
		// The assignments last for this one command.
		defer s.restoreVariables(c.Assigns, s.fork().vars)
	}
	for _, a := range c.Assigns {
		s.assign(a)
	}

	if len(words) == 0 {
		return ""
	}
	if body, ok := s.funcs[words[0]]; ok {
		return s.function(body, words)
	}
	return s.run(words)
}

func (s *scope) restoreVariables(assigns []*syntax.Assign, before map[string]expand.Variable) {
	for _, a := range assigns {
		name := a.Name.Value
		delete(s.vars, name)
		if before[name].Set {
			s.vars[name] = before[name]
		}
	}
}

func (s *scope) function(body *syntax.Stmt, words []string) string {
	callerArgs := s.args
	callerExited := s.exited
	s.args = append([]string{callerArgs[0]}, words[1:]...)
	delete(s.funcs, words[0]) // One pass through a recursive function is enough.

	out := s.stmt(body)

	put(&s.funcs, words[0], body)
	s.args = callerArgs
	s.exited = callerExited
	return out
}

// run walks a builtin or a program.
func (s *scope) run(words []string) string {
	s.depth++
	defer func() { s.depth-- }()
	if len(words) == 0 || !s.spend(1) {
		return Unknown
	}

	if out, ok := s.builtin(words[0], words[1:]); ok {
		return out
	}

	name := programName(words[0])
	args := words[1:]
	callers := s.via
	s.via = append(slices.Clip(callers), words)
	defer func() { s.via = callers }()

	s.fail(s.visitor.Call(Call{Name: name, Args: args, Dir: s.dir, scope: s, via: s.via}))
	if out, ok := s.unwrap(name, args); ok {
		return out
	}

	if name == "mkdir" || name == "git" {
		s.noteDirectories(args)
	}
	return s.output(name, args)
}

// programName returns the name by which the tables know a program. macOS finds git under the name GIT too,
// zsh under =git and WSL under git.exe, and Homebrew puts a g before the names of the GNU tools.
func programName(word string) string {
	const gnuTools = "rm mv cp ln install tee touch mkdir chmod chown truncate shred dd sed tar find xargs env " +
		"timeout time kill"
	name := strings.ToLower(filepath.Base(strings.TrimPrefix(word, "=")))
	name = strings.TrimSuffix(name, ".exe")
	if tool, isPrefixed := strings.CutPrefix(name, "g"); isPrefixed && Among(tool, gnuTools) {
		return tool
	}
	return name
}

// builtin walks the builtins that change the shell or run other commands.
func (s *scope) builtin(name string, args []string) (out string, ok bool) {
	switch name {
	case "cd", "pushd", "popd":
		s.changeDir(name, LeadingOptions(args, "").Operands)
	case "eval":
		return s.script(strings.Join(args, " ")), true
	case "command", "builtin", "exec":
		return s.precommand(LeadingOptions(args, "-a")), true
	case "source", ".":
		if len(args) > 0 && Known(s.piped(args[0])) {
			return s.script(s.piped(args[0])), true
		}
	case "trap":
		s.traps = append(s.traps, trap{s, LeadingOptions(args, "").Operand(0)})
	case "alias":
		s.alias(args)
	case "read", "mapfile", "readarray":
		s.read(LeadingOptions(args, "-d -n -N -p -t -u -i").Operands)
	case "unset":
		for _, name := range LeadingOptions(args, "").Operands {
			s.set(name, scalar(""))
		}
	case "set":
		s.setOptions(args)
	case "shift":
		n, _ := strconv.Atoi(LeadingOptions(args, "").Operand(0))
		s.args = append([]string{s.args[0]}, s.args[1+min(max(n, 1), len(s.args)-1):]...)
	case "exit", "return", "continue", "break":
		s.exited = true
	case "shopt", "setopt":
		if !slices.Contains(args, "-u") {
			s.setGlobOptions(args)
		}
	case "test", "[", "true", "false", ":":
	default:
		return "", false
	}
	return "", true
}

// precommand walks what `command`, `builtin` or `exec` runs.
func (s *scope) precommand(o Options) string {
	if o.Has("-v -V") {
		return o.Operand(0) + "\n"
	}
	if o.Has("-c") {
		s = s.fork()
		s.emptyEnvironment()
	}
	return s.run(o.Operands)
}

func (s *scope) changeDir(how string, operands []string) {
	target := Unknown
	switch {
	case how == "popd" && len(s.pushed) > 0:
		target = s.pushed[len(s.pushed)-1]
		s.pushed = s.pushed[:len(s.pushed)-1]
	case how == "cd" && len(operands) == 0:
		home, _ := s.lookup("HOME")
		target = home.Str
	case how == "popd" || len(operands) == 0: // It goes to a directory from before the command.
	case operands[0] == "-":
		target = s.previousDir
	default:
		target = operands[0]
	}
	if how == "pushd" {
		s.pushed = append(s.pushed, s.dir)
	}

	target = Join(s.dir, target)
	if Known(target) {
		target = filepath.Clean(Glob(target)[0])
		exists := s.madeDirs[target] || strings.Contains(target, Fresh) || disk.Exists(target)
		if s.dirIfCdFails == "" && !exists {
			s.dirIfCdFails = s.dir
		}
	}
	s.previousDir = s.dir
	s.dir = scalar(target).Str
}

// noteDirectories remembers what mkdir, `git init` or `git clone` may make, so that `cd` can go there.
func (s *scope) noteDirectories(args []string) {
	if len(args) > 0 && Among(args[0], "add diff log show status commit checkout") {
		return
	}

	for _, arg := range args {
		for dir := filepath.Clean(Join(s.dir, arg)); !s.madeDirs[dir] && s.spend(1); dir = filepath.Dir(dir) {
			put(&s.madeDirs, dir, true)
		}
	}
}

// alias defines each alias as a function.
func (s *scope) alias(args []string) {
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			if file := s.parse(value + ` "$@"`); file != nil {
				put(&s.funcs, name, &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}})
			}
		}
	}
}

// read knows what it reads only if that is a single line, as what find prints is.
func (s *scope) read(names []string) {
	line, rest, _ := strings.Cut(s.stdin, "\n")
	if rest != "" || len(names) > 1 {
		line = Unknown
	}
	for _, name := range names {
		s.set(name, scalar(line))
	}
}

func (s *scope) setOptions(args []string) {
	o := LeadingOptions(args, "-o")
	s.setGlobOptions(o.Values("-o"))
	switch {
	case o.Has("-e") || slices.Contains(o.Values("-o"), "errexit"):
		s.errexit = true
	case strings.HasPrefix(o.Operand(0), "+"):
		s.errexit = s.errexit && !strings.Contains(strings.Join(args, ""), "e")
	case len(o.Operands) > 0 || o.Separator == 0:
		s.args = append([]string{s.args[0]}, o.Operands...)
	}
}
