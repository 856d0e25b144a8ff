package shell

import (
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// learn notes the files that cannot exist, given whether a statement that has been walked succeeded.
func (s *scope) learn(stmt *syntax.Stmt, succeeded bool) {
	succeeded = succeeded != stmt.Negated
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		s.learnFromCall(c.Args, succeeded)
	case *syntax.TestClause:
		s.learnFromTest(c.X, succeeded)
	case *syntax.BinaryCmd:
		// In `[ -f x ] && echo found || ...` it is the test that fails.
		if c.Op == syntax.AndStmt && (succeeded || !isTest(c.Y)) || c.Op == syntax.OrStmt && !succeeded {
			s.learn(c.X, succeeded)
			s.learn(c.Y, succeeded)
		}
	}
}

func (s *scope) learnFromCall(words []*syntax.Word, succeeded bool) {
	if len(words) < 3 || !Among(words[0].Lit(), "[ test") {
		return
	}

	if words[1].Lit() == "!" {
		words = words[1:]
		succeeded = !succeeded
	}
	if len(words) > 2 && isFileTest(words[1].Lit()) && !succeeded {
		s.noteAbsent(words[2])
	}
}

func (s *scope) learnFromTest(test syntax.TestExpr, succeeded bool) {
	switch t := test.(type) {
	case *syntax.BinaryTest:
		if t.Op == syntax.AndTest && succeeded || t.Op == syntax.OrTest && !succeeded {
			s.learnFromTest(t.X, succeeded)
			s.learnFromTest(t.Y, succeeded)
		}
	case *syntax.UnaryTest:
		if t.Op == syntax.TsNot {
			s.learnFromTest(t.X, !succeeded)
		} else if word, ok := t.X.(*syntax.Word); ok && isFileTest(t.Op.String()) && !succeeded {
			s.noteAbsent(word)
		}
	}
}

func isFileTest(operator string) bool { return Among(operator, "-e -f -s") }

func (s *scope) noteAbsent(word *syntax.Word) {
	s.absent = append(slices.Clip(s.absent), filepath.Clean(Join(s.dir, s.literal(word))))
}

func (s *scope) isAbsent(path string) bool {
	return len(s.absent) > 0 && slices.Contains(s.absent, filepath.Clean(path))
}
