package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/lazy"
)

// Beyond *, ? and [...], globs have operators that are also common in names, as in app/(auth)/page.tsx.
// Only a word that still has its quotes can tell the two apart. So an unquoted operator is swapped for a mark
// before its word is expanded, and a word with such marks is globbed at once.

// operatorMarks is where the marks begin: that of a character is this much above it.
const operatorMarks = '\uf800'

// The marks of ( ) | < > ^ ~ and #.
const (
	openMark   = string(operatorMarks + '(')
	closeMark  = string(operatorMarks + ')')
	orMark     = string(operatorMarks + '|')
	fromMark   = string(operatorMarks + '<')
	toMark     = string(operatorMarks + '>')
	notMark    = string(operatorMarks + '^')
	exceptMark = string(operatorMarks + '~')
	repeatMark = string(operatorMarks + '#')
	// countMark stands before the @, ?, * or + that says how often the group after it may come, and before Bash's !.
	countMark = string(operatorMarks + '@')
)

func isOperator(r rune) bool { return r > operatorMarks && r <= operatorMarks+'~' }

func hasOperator(word string) bool { return strings.ContainsFunc(word, isOperator) }

// markOperators swaps each of the characters for its mark, unless a backslash or brackets make it plain.
func markOperators(text, characters string) string {
	var out strings.Builder
	var escaped, bracketed bool
	for _, r := range text {
		if !escaped && !bracketed && strings.ContainsRune(characters, r) {
			r += operatorMarks
		}
		out.WriteRune(r)
		bracketed = !escaped && r == '[' || bracketed && r != ']'
		escaped = !escaped && r == '\\'
	}
	return out.String()
}

// unmark returns a word as it was typed.
func unmark(word string) string {
	return strings.Map(func(r rune) rune {
		if isOperator(r) {
			return r - operatorMarks
		}
		return r
	}, strings.ReplaceAll(word, countMark, ""))
}

var (
	numberRange = lazy.Regexp(fromMark + `(\d*)-(\d*)` + toMark)
	// groupOpening has the count of a group, if it has one.
	groupOpening = lazy.Regexp(`(?:` + countMark + `(.))?` + openMark)
	// vague matches from the first operator that a regular expression cannot stand for, with what that repeats.
	vague = lazy.Regexp(`^.*` + repeatMark + `.*$|(?:` + notMark + `|` + exceptMark + `|` + countMark + `!).*$`)
)

// spellOperators turns a marked pattern into one of Bash's extended ones, which fits at least the same names.
func spellOperators(glob string) string {
	glob = strings.NewReplacer("(", `\(`, ")", `\)`, "|", `\|`).Replace(glob)
	if !hasOperator(glob) {
		return glob
	}

	glob = vague().ReplaceAllString(glob, "*")
	glob = numberRange().ReplaceAllStringFunc(glob, spellRange)
	glob = groupOpening().ReplaceAllStringFunc(glob, func(opening string) string {
		if opening == openMark {
			return "@("
		}
		return opening
	})
	return unmark(glob)
}

// spellRange spells zsh's <1-20>. A wide range is taken for any number.
func spellRange(marked string) string {
	const widest = 1000
	bounds := numberRange().FindStringSubmatch(marked)
	from, _ := strconv.Atoi(bounds[1])
	to, err := strconv.Atoi(bounds[2])
	if err != nil || to > widest {
		return "+([0-9])"
	}

	var numbers []string
	for n := from; n <= to; n++ {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return "*(0)@(" + strings.Join(numbers, "|") + ")"
}

// cutNegation reads the patterns that leave names out: ^A and A~B in zsh, and !(A) in Bash.
func cutNegation(glob string) (wanted, unwanted string, ok bool) {
	wanted = "*"
	switch {
	case strings.Contains(glob, exceptMark):
		wanted, unwanted, _ = strings.Cut(glob, exceptMark)
	case strings.HasPrefix(glob, notMark):
		unwanted = strings.TrimPrefix(glob, notMark)
	case strings.HasPrefix(glob, countMark+"!") && strings.Index(glob, closeMark) == len(glob)-len(closeMark):
		unwanted = strings.TrimPrefix(glob, countMark+"!")
	}
	return wanted, unwanted, unwanted != "" && !vague().MatchString(unwanted)
}

// hasDottedAlternative reports whether a pattern such as (.env|x) names a hidden file.
func hasDottedAlternative(glob string) bool {
	_, _, negates := cutNegation(glob)
	return !negates && (strings.Contains(glob, openMark+".") || strings.Contains(glob, orMark+"."))
}

// glob expands a marked word, as a shell does before it starts the program.
func (s *scope) glob(word string) []string {
	if !Known(word) || !Known(s.dir) {
		return []string{Unknown + unmark(word)}
	}

	if strings.Contains(word, "/") { // An exception is then about whole paths. What it would spare is judged too.
		word, _, _ = strings.Cut(word, exceptMark)
	}

	paths := globber{dots: s.dotGlob}.expand(Join(s.dir, word))
	// Parentheses at the end hold qualifiers, or a group where an agent has switched those off. Both readings count.
	if pattern, qualifiers, ok := cutQualifiers(word); ok && s.dialect == Zsh {
		paths = append(paths, s.qualified(Join(s.dir, pattern), qualifiers)...)
	}
	if len(paths) == 0 {
		return []string{unmark(word)}
	}

	slices.Sort(paths)
	paths = slices.Compact(paths)
	if !filepath.IsAbs(word) {
		for i := range paths {
			paths[i] = strings.TrimPrefix(paths[i], s.dir+"/")
		}
	}
	return paths
}

func cutQualifiers(word string) (pattern, qualifiers string, ok bool) {
	body, closed := strings.CutSuffix(word, closeMark)
	at := strings.LastIndex(body, openMark)
	if !closed || at <= 0 || strings.Contains(body[at:], orMark) {
		return "", "", false
	}
	return body[:at], strings.TrimPrefix(unmark(body[at+len(openMark):]), "#q"), true
}

// qualified returns the files that fit a pattern with zsh's qualifiers. It heeds those that add files or run code,
// and a lone file type. The others only leave files out, so the files that they would spare are judged too.
func (s *scope) qualified(pattern, qualifiers string) []string {
	if code := qualifierCode().FindStringSubmatch(qualifiers); code != nil {
		s.fork().script(strings.Trim(code[1]+code[2]+code[3], `'"`))
		qualifiers = strings.Replace(qualifiers, code[0], "", 1)
	}
	qualifiers, modifiers, _ := strings.Cut(qualifiers, ":")

	paths := globber{dots: s.dotGlob || strings.Contains(qualifiers, "D")}.expand(pattern)
	kinds := map[string]fs.FileMode{".": 0, "/": fs.ModeDir, "@": fs.ModeSymlink}
	if kind, ok := kinds[strings.Trim(qualifiers, "DN")]; ok {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			info, err := os.Lstat(path)
			return err != nil || info.Mode().Type() != kind
		})
	}

	for i := range paths {
		paths[i] = modify(paths[i], modifiers)
	}
	return paths
}

// qualifierCode matches the qualifier e, with the code that it runs for each file.
var qualifierCode = lazy.Regexp(`e(?::([^:]*):|\{([^}]*)\}|\[([^\]]*)\])`)

// modify applies zsh's modifiers to a path, as in the :h of ${file:h}.
func modify(path, modifiers string) string {
	for modifier := range strings.FieldsFuncSeq(modifiers, func(r rune) bool { return r == ':' }) {
		switch modifier {
		case "h":
			path = filepath.Dir(path)
		case "t":
			path = filepath.Base(path)
		case "r":
			path = strings.TrimSuffix(path, filepath.Ext(path))
		case "a", "A", "P": // The same file by another path.
		default:
			return Unknown
		}
	}
	return path
}
