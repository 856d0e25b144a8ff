package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The methods that walk a piece of a command return what it would print.

func (s *scope) script(source string) string {
	if file := s.parse(source); file != nil {
		return s.list(file.Stmts)
	}
	return Unknown
}

func (s *scope) parse(source string) *syntax.File {
	if len(source) > maxSource {
		s.fail(ErrTooComplex)
	}
	if !s.spend(1 + len(source)>>6) {
		return nil
	}

	language := syntax.LangBash
	if s.dialect == Zsh {
		language = syntax.LangZsh
	}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(depthLimitReader{strings.NewReader(source)}, "")
	switch {
	case err == nil:
		return file
	case errors.Is(err, ErrTooComplex):
		s.fail(err)
	case !s.elsewhere: // There, it may be no shell that reads the text.
		s.fail(fmt.Errorf("it does not parse as %s: %w", s.dialect, err))
	}
	return nil
}

// A depthLimitReader stops a parser that has recursed too far. The parser has no limit of its own, and
// a stack overflow cannot be recovered from; but it reads a little at a time, from wherever it has got to.
type depthLimitReader struct{ source *strings.Reader }

func (r depthLimitReader) Read(p []byte) (int, error) {
	const maxFrames = 4096
	if r.source.Size() > int64(len(p)) && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrTooComplex
	}
	return r.source.Read(p)
}

func (s *scope) list(stmts []*syntax.Stmt) string {
	outer := s.dirIfCdFails
	s.depth++

	var out strings.Builder
	for _, stmt := range stmts {
		s.dirIfCdFails = ""
		s.exited = false
		out.WriteString(s.stmt(stmt))
		// In `cd missing; rm -rf *` the second command runs where the first began.
		if s.dirIfCdFails != "" && !s.errexit {
			s.dir = s.dirIfCdFails
		}
	}

	s.depth--
	s.dirIfCdFails = outer
	return out.String()
}

func (s *scope) stmt(stmt *syntax.Stmt) string {
	if !s.spend(1) {
		return Unknown
	}
	if stmt.Background || stmt.Disown {
		s = s.fork()
	}

	stdin := s.stdin
	outputs := s.redirect(stmt.Redirs)
	out := s.command(stmt.Cmd)
	s.stdin = stdin

	s.spend(len(out) >> 6)
	for _, output := range outputs {
		s.noteWritten(output, out)
	}
	if len(outputs) > 0 {
		return ""
	}
	return out
}

func (s *scope) command(command syntax.Command) string {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.simple(c)
	case *syntax.BinaryCmd:
		return s.binary(c)
	case *syntax.Block:
		return s.list(c.Stmts)
	case *syntax.Subshell:
		return s.fork().list(c.Stmts)
	case *syntax.IfClause:
		s.ifClause(c)
	case *syntax.CaseClause:
		s.caseClause(c)
	case *syntax.ForClause:
		s.forClause(c)
	case *syntax.WhileClause:
		s.list(c.Cond)
		s.maybe(func(body *scope) { body.list(c.Do) })
	case *syntax.FuncDecl:
		s.define(c)
		return ""
	case *syntax.DeclClause:
		s.declare(c)
		return ""
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return s.stmt(c.Stmt)
		}
	case *syntax.CoprocClause:
		s.fork().stmt(c.Stmt)
	default: // Tests and arithmetic, which act only through their substitutions.
		s.substitute(c)
		return ""
	}
	return Unknown
}

func (s *scope) define(c *syntax.FuncDecl) {
	if c.Name != nil {
		put(&s.funcs, c.Name.Value, c.Body)
		return
	}

	for _, name := range c.Names {
		put(&s.funcs, name.Value, c.Body)
	}
	if len(c.Names) == 0 { // Zsh runs a function with no name at once.
		s.stmt(c.Body)
	}
}

// maybe walks something that may not run.
func (s *scope) maybe(run func(branch *scope)) {
	branch := s.fork()
	run(branch)
	s.merge(branch)
}

func (s *scope) binary(c *syntax.BinaryCmd) string {
	switch c.Op {
	case syntax.AndStmt:
		out := s.stmt(c.X)
		if !isTest(c.X) {
			return out + s.stmt(c.Y)
		}
		s.maybe(func(branch *scope) {
			branch.learn(c.X, true)
			branch.stmt(c.Y)
			if branch.exited {
				s.learn(c.X, false)
			}
		})
		return Unknown
	case syntax.OrStmt:
		return s.or(c)
	default: // A pipe.
		input := s.fork().stmt(c.X)
		if s.dialect != Zsh { // Zsh runs the last command in the shell itself.
			s = s.fork()
		}
		s.stdin = input
		return s.stmt(c.Y)
	}
}

// isTest tells a question, which may well fail, from a step that is expected to succeed.
func isTest(stmt *syntax.Stmt) bool {
	switch c := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.CallExpr:
		return len(c.Args) > 0 && Among(c.Args[0].Lit(), "[ test false grep")
	case *syntax.BinaryCmd:
		return c.Op == syntax.AndStmt && isTest(c.X) && isTest(c.Y)
	}
	return false
}

// or walks `X || Y`. Y runs only if X fails, and so in the directory from before X.
func (s *scope) or(c *syntax.BinaryCmd) string {
	dir := s.dir
	out := s.stmt(c.X)

	failed := s.fork()
	failed.dir = dir
	failed.learn(c.X, false)
	other := failed.stmt(c.Y)

	switch {
	case failed.exited:
		s.dirIfCdFails = ""
		return out
	case failed.dir == dir:
		failed.dir = s.dir // s.dirIfCdFails records whether a `cd` in X may fail.
	}
	s.merge(failed)

	// In `mktemp -d || mktemp -d -t x`, one new name is as good as the other.
	if other == "" || strings.Contains(out, Fresh) && strings.Contains(other, Fresh) {
		return out
	}
	return Unknown
}

func (s *scope) ifClause(c *syntax.IfClause) {
	if len(c.Cond) == 0 { // else
		s.list(c.Then)
		return
	}

	s.list(c.Cond)
	condition := c.Cond[len(c.Cond)-1]
	then := s.fork()
	then.learn(condition, true)
	then.list(c.Then)
	if then.exited {
		s.learn(condition, false)
	}

	if c.Else != nil {
		absent := s.absent
		s.learn(condition, false)
		s.ifClause(c.Else)
		if s.exited {
			*s = *then
		}
		s.absent = absent
	}
	s.merge(then)
}

func (s *scope) caseClause(c *syntax.CaseClause) {
	s.substitute(c.Word)
	for _, item := range c.Items {
		s.fields(item.Patterns...)
		s.maybe(func(branch *scope) { branch.list(item.Stmts) })
	}
}

func (s *scope) forClause(c *syntax.ForClause) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.substitute(c.Loop)
		s.maybe(func(body *scope) { body.list(c.Do) })
		return
	}

	words := s.args[1:]
	if loop.InPos.IsValid() {
		words = s.fields(loop.Items...)
	}
	for _, value := range s.loopValues(words) {
		s.set(loop.Name.Value, scalar(value))
		s.list(c.Do)
	}
}

// loopValues returns a loop's words with their globs expanded. A glob that fits many files stands for them all.
func (s *scope) loopValues(words []string) []string {
	const (
		maxMatches = 64
		maxValues  = 1024
	)

	var values []string
	for _, word := range words {
		paths := Glob(Join(s.dir, word))
		if len(paths) > maxMatches {
			paths = []string{word}
		}
		for _, path := range paths {
			if !strings.HasPrefix(word, "/") {
				path = strings.TrimPrefix(path, s.dir+"/")
			}
			values = append(values, path)
		}
	}

	if len(values) == 0 || len(values) > maxValues {
		return []string{Unknown}
	}
	return values
}

func (s *scope) declare(c *syntax.DeclClause) {
	unexports := false
	for _, a := range c.Args {
		if a.Name == nil && a.Value != nil {
			unexports = unexports || Among(c.Variant.Value+a.Value.Lit(), "export-n declare+x typeset+x")
		}
		if unexports && a.Name != nil {
			s.set(a.Name.Value, scalar(""))
		}
		s.assign(a)
	}
}
