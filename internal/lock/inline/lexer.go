package inline

import (
	"strings"

	"leopold/internal/lazy"
)

type kind int

const (
	// A word is a name, a keyword or a number.
	word kind = iota
	sign
	// A literal is text within a string.
	literal
	// A quoted token is a string. It holds literals, and a group for each expression that is put into it.
	quoted
	// A group is what stands between brackets. Its text is the opening one.
	group
)

type token struct {
	kind   kind
	text   string
	inside []token
	// source is a group or a string as it is written.
	source string
}

func (t token) is(k kind, text string) bool { return t.kind == k && t.text == text }

// maxDepth is how deep brackets may nest.
const maxDepth = 64

// A lexer turns source into a tree of tokens.
type lexer struct {
	language Language
	rest     string
	outline  *strings.Builder
	depth    int
	tooDeep  bool
}

var (
	wordPattern = lazy.Regexp(`^\$?\w+`)
	signPattern = lazy.Regexp(`(?s)^(?:::|->|=>|\?\.|[-+*/.|&!<>=]=+|.)`)
	// quotePattern matches the start of a string: Python's prefix, and the quotation marks.
	quotePattern = lazy.Regexp("^([rRbBfF]{0,2})(\"\"\"|'''|[\"'`])")
	// regexpPattern matches a regular expression between slashes, which may hold a lone quotation mark.
	regexpPattern = lazy.Regexp(`^/(?:\\.|\[(?:\\.|[^\]\\\n]){0,99}\]|[^/\\\n\[])+/`)
)

func (l *lexer) take(length int) string {
	taken := l.rest[:length]
	l.rest = l.rest[length:]
	return taken
}

// keep is take for what belongs in the outline.
func (l *lexer) keep(length int) string {
	l.outline.WriteString(l.rest[:length])
	return l.take(length)
}

// tokens reads up to and including a closing bracket, or to the end.
func (l *lexer) tokens(closer byte) []token {
	var all []token
	for l.rest != "" && !l.tooDeep {
		next := l.rest[0]
		expectsValue := len(all) == 0 || all[len(all)-1].kind == sign
		switch {
		case next == closer:
			l.keep(1)
			return all
		case strings.IndexByte(" \t\r", next) >= 0, next == '\n' && (closer == ')' || closer == ']'):
			l.keep(1)
		case strings.HasPrefix(l.rest, "\\\n"):
			l.take(2)
		case l.skipComment():
		case next == '/' && expectsValue && l.language != Python && l.skipRegexp():
		default:
			all = append(all, l.token())
		}
	}
	return all
}

func (l *lexer) token() token {
	source := l.rest
	var t token
	if at := strings.IndexByte("([{", l.rest[0]); at >= 0 {
		t = token{kind: group, text: l.keep(1), inside: l.nested(")]}"[at])}
	} else if start := quotePattern().FindStringSubmatch(l.rest); start != nil {
		t = l.quoted(start[1], start[2])
	} else if name := wordPattern().FindString(l.rest); name != "" {
		t = token{kind: word, text: l.keep(len(name))}
	} else {
		t = token{kind: sign, text: l.keep(len(signPattern().FindString(l.rest)))}
	}

	t.source = source[:len(source)-len(l.rest)]
	return t
}

func (l *lexer) nested(closer byte) []token {
	l.depth++
	defer func() { l.depth-- }()

	l.tooDeep = l.tooDeep || l.depth > maxDepth
	return l.tokens(closer)
}

func (l *lexer) skipComment() bool {
	hasSlashes := l.language == JavaScript || l.language == PHP
	switch {
	case hasSlashes && strings.HasPrefix(l.rest, "/*"):
		_, l.rest, _ = strings.Cut(l.rest, "*/")
	case hasSlashes && strings.HasPrefix(l.rest, "//"), l.language != JavaScript && l.rest[0] == '#':
		line, _, _ := strings.Cut(l.rest, "\n")
		l.take(len(line))
	default:
		return false
	}
	return true
}

func (l *lexer) skipRegexp() bool {
	const longest = 256
	return l.take(len(regexpPattern().FindString(l.rest[:min(longest, len(l.rest))]))) != ""
}

// quoted reads a string that begins with a prefix, such as Python's f, and a quotation mark.
func (l *lexer) quoted(prefix, quote string) token {
	l.take(len(prefix) + len(quote))
	prefix = strings.ToLower(prefix)
	opener := l.holeOpener(prefix, quote)
	hasVariables := (l.language == PHP || l.language == Perl) && quote != "'"

	// What is put into the string is part of it, and so no part of the outline.
	outline := l.outline
	outline.WriteString(`""`)
	l.outline = &strings.Builder{}
	defer func() { l.outline = outline }()

	t := token{kind: quoted, text: quote}
	var text strings.Builder
	addHole := func(code ...token) {
		t.inside = append(t.inside, token{kind: literal, text: text.String()})
		t.inside = append(t.inside, token{kind: group, text: "(", inside: code})
		text.Reset()
	}
	for l.rest != "" && !strings.HasPrefix(l.rest, quote) && !l.tooDeep {
		switch {
		case l.rest[0] == '\\' && len(l.rest) > 1:
			text.WriteString(unescape(l.take(2), strings.Contains(prefix, "r")))
		case opener == "{" && (strings.HasPrefix(l.rest, "{{") || strings.HasPrefix(l.rest, "}}")):
			text.WriteByte(l.take(2)[0])
		case opener != "" && strings.HasPrefix(l.rest, opener):
			l.take(len(opener))
			addHole(l.nested('}')...)
		case hasVariables && strings.HasPrefix(l.rest, "$ENV{"):
			addHole(l.token(), l.token())
		case hasVariables && l.rest[0] == '$':
			addHole(l.token())
		default:
			text.WriteString(l.take(1))
		}
	}

	l.rest = strings.TrimPrefix(l.rest, quote)
	t.inside = append(t.inside, token{kind: literal, text: text.String()})
	return t
}

// holeOpener returns what begins an expression in a string, or "".
func (l *lexer) holeOpener(prefix, quote string) string {
	switch {
	case l.language == Python && strings.Contains(prefix, "f"):
		return "{"
	case l.language == JavaScript && quote == "`":
		return "${"
	case l.language == Ruby && quote != "'":
		return "#{"
	}
	return ""
}

// unescape reads a backslash and the character after it. Only the escapes that paths and commands have are known.
func unescape(escape string, raw bool) string {
	switch {
	case raw:
		return escape
	case escape == `\n`:
		return "\n"
	case escape == `\t`:
		return "\t"
	case strings.ContainsAny(escape[1:], "\\\"'`$"):
		return escape[1:]
	}
	return escape
}
