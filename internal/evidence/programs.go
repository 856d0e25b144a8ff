package evidence

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/lazy"
	"leopold/internal/proc"
)

const (
	builtins = ": [ alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo " +
		"enable exec exit export false fc fg getopts hash help history jobs kill let local mapfile popd printf pushd " +
		"pwd read readarray readonly return set shift shopt test times trap true type typeset ulimit umask unalias " +
		"unset wait"
	// wrappers start the program that follows them.
	wrappers = "env timeout nice nohup command exec xargs"
	// After one of these, a command may find programs that cannot be found now, or be meant to do without them.
	turningPoints = "source . eval alias which type hash exit return"
)

// MissingProgram returns the first of some checks that is sure to call a program which is not on PATH, and that
// program. Such a check proves nothing, whatever the work does. The checks start in dir. The guard must have let
// them pass, which bounds how deeply they nest.
//
// It names only what is certain. A path may yet be created, and a call under a condition may never be made.
func MissingProgram(dir string, checks []string) (check, program string) {
	for _, check := range checks {
		file, err := syntax.NewParser().Parse(strings.NewReader(check), "")
		if err != nil {
			continue
		}

		search := &programSearch{dir: dir, functions: map[string]bool{}}
		syntax.Walk(file, search.visit)
		if search.missing != "" {
			return check, search.missing
		}
		if search.installs {
			break // What it installs may be for a later check.
		}
	}
	return "", ""
}

// notFound matches how shells, make, pnpm, uv and Python say that there is no such program. A path is left out,
// since the plan may create it.
var notFound = []func() *regexp.Regexp{
	lazy.Regexp(`(?m)sh: (?:(?:line )?\d+: )?([\w.+-]+): (?:command )?not found$`),
	lazy.Regexp(`(?m)^\S*make\S*: ([\w.+-]+): (?:No such file or directory|Command not found)$`),
	lazy.Regexp(`ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\W+Command "([\w.+-]+)" not found`),
	lazy.Regexp("(?m)^error: Failed to spawn: `?([\\w.+-]+)`?$"),
	lazy.Regexp(`(?m)^\S*python[\d.]*: No module named (pytest|mypy|ruff)$`),
}

// NotInstalled returns the program for want of which a check's runner, such as npm or make, gave up. It returns ""
// if a test has failed or the output goes on for long, as then those words are more likely some test's.
func NotInstalled(output string) string {
	const closingLines = 8
	lines := linesOf(output)
	end := strings.Join(lines[max(len(lines)-closingLines, 0):], "\n")
	if slices.ContainsFunc(lines, namesFailedTest) {
		return ""
	}

	for _, pattern := range notFound {
		if match := pattern().FindStringSubmatch(end); match != nil {
			return match[1]
		}
	}
	return ""
}

func namesFailedTest(line string) bool {
	_, matched := recognize(line, "", source{})
	return matched != nil && matched.role == testName
}

// A programSearch follows one check from its start, for as long as it can tell what would be run.
type programSearch struct {
	dir       string
	functions map[string]bool
	// optional says that the calls being visited may not be made, or may fail without harm.
	optional bool

	missing          string
	unsure, installs bool
}

func (s *programSearch) visit(node syntax.Node) bool {
	if s.missing != "" {
		return false
	}

	switch node := node.(type) {
	case *syntax.Assign:
		s.unsure = s.unsure || node.Name == nil || node.Name.Value == "PATH"
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.functions[node.Name.Value] = true
		}
		s.visitOptional(node.Body)
		return false
	case *syntax.IfClause, *syntax.CaseClause, *syntax.WhileClause:
		if !s.optional {
			s.visitOptional(node)
			return false
		}
	case *syntax.BinaryCmd:
		return s.visitList(node)
	case *syntax.CallExpr:
		for _, assign := range node.Assigns {
			s.visit(assign)
		}
		s.visitCall(node.Args)
	}
	return true
}

// visitOptional looks in a part of the check only for what changes the rest.
func (s *programSearch) visitOptional(node syntax.Node) {
	was := s.optional
	s.optional = true
	syntax.Walk(node, s.visit)
	s.optional = was
}

// visitList reports whether both sides are still to be visited, as commands that must run.
func (s *programSearch) visitList(list *syntax.BinaryCmd) bool {
	switch {
	case list.Op == syntax.OrStmt && !invokes(list.Y, "exit false"):
		s.visitOptional(list.X)
	case list.Op == syntax.OrStmt || list.Op == syntax.AndStmt && invokes(list.X, "test [ grep"):
		syntax.Walk(list.X, s.visit)
	default:
		return true
	}
	s.visitOptional(list.Y)
	return false
}

// invokes reports whether a part of a check calls one of some programs. [[ counts as [.
func invokes(node syntax.Node, programs string) (found bool) {
	for node := range syntax.Preorder(node) {
		switch node := node.(type) {
		case *syntax.TestClause:
			found = found || isAmong("[", programs)
		case *syntax.CallExpr:
			found = found || len(node.Args) > 0 && isAmong(node.Args[0].Lit(), programs)
		}
	}
	return found
}

func (s *programSearch) visitCall(args []*syntax.Word) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.Lit() // It is "" for a word with quotes or expansions.
	}
	if len(words) == 0 {
		return
	}

	program := words[0]
	s.unsure = s.unsure || isAmong(program, turningPoints) || program == "command" && slices.Contains(words, "-v")
	if !s.unsure && !s.optional && !s.exists(program) {
		s.missing = program
		return
	}

	switch {
	case slices.Contains(words[1:], "install") || slices.Contains(words[1:], "-g"):
		s.installs = true
		s.unsure = true
	case program == "cd" || program == "pushd":
		s.dir = ""
	case isAmong(program, wrappers):
		s.visitCall(wrapped(args[1:]))
	}
}

// wrapped returns the command in a wrapper's arguments, unless an option or a new PATH comes before it.
func wrapped(args []*syntax.Word) []*syntax.Word {
	for i, arg := range args {
		switch word := arg.Lit(); {
		case word == "" || strings.HasPrefix(word, "-") || strings.HasPrefix(word, "PATH="):
			return nil
		case !strings.Contains(word, "=") && !strings.ContainsAny(word[:1], "0123456789"):
			return args[i:]
		}
	}
	return nil
}

// exists reports whether the shell could find a program. It errs towards yes.
func (s *programSearch) exists(program string) bool {
	_, exported := os.LookupEnv("BASH_FUNC_" + program + "%%")
	notAName := program == "" || strings.ContainsAny(program, `/\*?{~`)
	if notAName || exported || s.functions[program] || isAmong(program, builtins) || os.Getenv("BASH_ENV") != "" {
		return true
	}

	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		if !filepath.IsAbs(dir) {
			if s.dir == "" || strings.HasPrefix(dir, "~") {
				return true
			}
			dir = filepath.Join(s.dir, dir)
		}
		_, err := proc.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}
