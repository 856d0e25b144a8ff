package shell

import (
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// processFile is the name that <(COMMAND) expands to.
const processFile = "/dev/fd/63"

// An expansion is the environment in which one word is expanded.
type expansion struct {
	*scope
	outputs map[*syntax.CmdSubst]string
	// defaulted names the variables that the word is ready to find unset, as in ${TMPDIR:-/tmp}.
	defaulted map[string]bool
}

// substitute walks every substitution under node, also those that an expansion would skip.
func (s *scope) substitute(node syntax.Node) *expansion {
	e := &expansion{scope: s}

	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			put(&e.outputs, node, s.fork().list(node.Stmts))
			return false
		case *syntax.ProcSubst:
			s.process = s.fork().list(node.Stmts)
			return false
		case *syntax.ParamExp:
			if node.Param != nil && node.Exp != nil && Among(node.Exp.Op.String(), "- :- = := + :+") {
				put(&e.defaulted, node.Param.Value, true)
			}
		}
		return s.spend(1)
	})
	return e
}

// Get implements expand.Environ. A variable that is not set here may be set by the person's shell profile.
func (e *expansion) Get(name string) expand.Variable {
	value, ok := e.lookup(name)
	if !ok && !e.defaulted[name] && !strings.HasPrefix(name, "HOME ") { // "HOME user" asks about ~user.
		return scalar(Unknown)
	}
	return value
}

// Each implements expand.Environ.
func (*expansion) Each(func(string, expand.Variable) bool) {}

// Set implements expand.WriteEnviron, for ${NAME:=VALUE} and arithmetic.
func (e *expansion) Set(name string, value expand.Variable) error {
	e.set(name, value)
	return nil
}

func (e *expansion) config() *expand.Config {
	return &expand.Config{
		Env:     e,
		ExtGlob: true,
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(w, e.outputs[node])
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return processFile, nil },
	}
}

// fields expands words into arguments.
func (s *scope) fields(words ...*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		if word == nil {
			continue
		}
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\{~(<^#`) && !s.dotGlob {
			fields = append(fields, plain)
			continue
		}

		e := s.substitute(word)
		for field, err := range expand.FieldsSeq(e.config(), e.asBash(word, true)) {
			switch {
			case err != nil:
				fields = append(fields, Unknown)
			case hasOperator(field) || s.dotGlob && IsGlob(field):
				fields = append(fields, s.glob(field)...)
			default:
				fields = append(fields, field)
			}
			if !s.spend(1 + len(field)>>6) {
				return nil
			}
		}
	}
	return fields
}

// literal expands a word that is not split, such as an assigned value.
func (s *scope) literal(word *syntax.Word) string { return s.expandWith(expand.Literal, word) }

func (s *scope) expandWith(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil {
		return ""
	}
	e := s.substitute(word)
	text, err := how(e.config(), e.asBash(word, false))
	if !s.spend(len(text)>>6) || err != nil {
		return Unknown
	}
	return text
}
