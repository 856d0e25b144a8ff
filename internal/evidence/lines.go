package evidence

import (
	"path"
	"strings"
	"unicode"
)

// slashLanguages are those whose comments start with //. Any other file is taken to use #.
const slashLanguages = ".go .rs .js .jsx .mjs .cjs .ts .tsx .mts .cts .java .kt .kts .scala .swift .cs .c .cc .cpp " +
	".h .hpp .php .dart .gradle .groovy .zig"

// linesOf returns the lines of a text that are not blank.
func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// codeOf returns the lines of a file that are not blank, without their comments.
func codeOf(file, text string) []string {
	marker := "#"
	if isAmong(path.Ext(file), slashLanguages) {
		marker = "//"
	}

	var code []string
	inBlock := false
	for _, line := range linesOf(text) {
		start := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(start, "#!") || strings.HasPrefix(start, "//go:build"):
		case inBlock || marker == "//" && strings.HasPrefix(start, "/*"):
			_, rest, closed := strings.Cut(line, "*/")
			inBlock = !closed
			line = rest
		default:
			line = withoutComment(line, marker)
		}

		if line != "" {
			code = append(code, line)
		}
	}
	return code
}

// withoutComment cuts a line at the first marker that starts a word and is outside quotation marks.
func withoutComment(line, marker string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case strings.HasPrefix(line[i:], marker) && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return strings.TrimRight(line[:i], " \t")
		}
	}
	return line
}

func isAmong(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// matchesAny reports whether a file's name fits one of some globs, which are parted by spaces.
func matchesAny(file, globs string) bool {
	name := path.Base(file)
	for glob := range strings.FieldsSeq(globs) {
		if matched, _ := path.Match(glob, name); matched {
			return true
		}
	}
	return false
}

// gist returns a line without what a formatter or a new neighbour changes: spaces, the kind of quote, a last comma.
func gist(line string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case r == '\'':
			return '"'
		default:
			return r
		}
	}, line), ",;")
}

// compareLines returns the lines that only before has, and those that only after has, wherever they stand.
func compareLines(before, after []string) (lost, gained []string) {
	return without(before, after, gist), without(after, before, gist)
}

// without returns items less one for each of others that has the same key.
func without[T any, Key comparable](items, others []T, key func(T) Key) []T {
	spare := map[Key]int{}
	for _, other := range others {
		spare[key(other)]++
	}

	var rest []T
	for _, item := range items {
		if k := key(item); spare[k] > 0 {
			spare[k]--
		} else {
			rest = append(rest, item)
		}
	}
	return rest
}

// itself is the key of items that are compared whole.
func itself[T comparable](item T) T { return item }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func hasWords(line string) bool {
	return strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
