package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A Dialect is the language of one shell, and the name of its program.
type Dialect string

// The dialects. Bash also stands for sh and its other kin.
const (
	Bash Dialect = "bash"
	Zsh  Dialect = "zsh"
)

// DialectsOf returns the dialects that a command may be read in, given the paths of the shells that may run it.
// In place of one that is neither Bash nor zsh, an agent takes whichever of the two it finds.
func DialectsOf(shells ...string) []Dialect {
	all := func(dialect Dialect) bool {
		isOther := func(path string) bool { return !strings.Contains(filepath.Base(path), string(dialect)) }
		return !slices.ContainsFunc(shells, isOther)
	}

	switch {
	case all(Bash):
		return []Dialect{Bash}
	case all(Zsh):
		return []Dialect{Zsh}
	}
	return []Dialect{Bash, Zsh}
}

// setGlobOptions follows `shopt -s` and `setopt`, where they make a glob fit more files.
func (s *scope) setGlobOptions(names []string) {
	for _, name := range names {
		name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
		s.dotGlob = s.dotGlob || Among(name, "dotglob globdots")
		s.extendedGlob = s.extendedGlob || name == "extendedglob"
	}
}

// operators returns the characters that, unquoted, are part of a glob in this shell, besides *, ? and [.
func (s *scope) operators() string {
	switch {
	case s.dialect != Zsh:
		return ""
	case s.extendedGlob:
		return "()|<>^~#"
	}
	return "()|<>"
}

// asBash returns a word that Bash's rules expand as this shell would, with the operators of its globs marked.
func (e *expansion) asBash(word *syntax.Word, splits bool) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if splits {
				parts[i] = e.markedLiteral(part, i == 0)
			}
		case *syntax.ExtGlob:
			if splits {
				group := markOperators("("+part.Pattern.Value+")", "()|")
				parts[i] = &syntax.Lit{Value: countMark + part.Op.String()[:1] + group}
			}
		case *syntax.DblQuoted:
			inside := e.asBash(&syntax.Word{Parts: part.Parts}, false)
			parts[i] = &syntax.DblQuoted{Dollar: part.Dollar, Parts: inside.Parts}
		case *syntax.ParamExp:
			if e.dialect == Zsh {
				parts[i] = e.zshParameter(part, splits)
			}
		}
	}
	return &syntax.Word{Parts: parts}
}

func (e *expansion) markedLiteral(literal *syntax.Lit, opensWord bool) *syntax.Lit {
	marked := markOperators(literal.Value, e.operators())
	if rest, isHome := strings.CutPrefix(marked, exceptMark); isHome && opensWord {
		marked = "~" + rest
	}
	return &syntax.Lit{Value: marked}
}

// zshParameter returns Bash's way to write a parameter. Zsh does not split a value, and $list is all of an array.
func (e *expansion) zshParameter(p *syntax.ParamExp, splits bool) syntax.WordPart {
	index, _ := p.Index.(*syntax.Word)
	picksElement := p.Index != nil && (index == nil || !Among(index.Lit(), "@ *"))
	if p.Param == nil || p.Flags != nil || p.IsSet || picksElement {
		return &syntax.Lit{Value: Unknown}
	}

	value := e.Get(p.Param.Value)
	if len(p.Modifiers) > 0 {
		path := value.String()
		for _, modifier := range p.Modifiers {
			if Known(path) {
				path = modify(path, modifier.Value)
			}
		}
		return &syntax.SglQuoted{Value: path}
	}

	if value.Kind == expand.Indexed && p.Index == nil && syntax.ValidName(p.Param.Value) {
		whole := *p
		whole.Index = &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "@"}}}
		p = &whole
	}
	// Quotes would make an argument of an empty value.
	if isEmpty := value.String() == "" && p.Exp == nil; !splits || isEmpty || p.Split == syntax.OptOn {
		return p
	}
	return &syntax.DblQuoted{Parts: []syntax.WordPart{p}}
}
