package markdown

import (
	"strings"

	"leopold/internal/lazy"
)

const codeSpan = "```(.+?)```|``(.+?)``|`([^`]+)`"

var (
	codeSpanPattern = lazy.Regexp("(?s)" + codeSpan)
	commentPattern  = lazy.Regexp("(?s)`[^`]*`|[\"']<!--|[ \t]*<!--.*?-->")
)

// CutCode cuts s around its first span in backticks. A span that wraps comes back as one line.
func CutCode(s string) (before, code, after string, found bool) {
	match := codeSpanPattern().FindStringSubmatchIndex(s)
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			return s[:match[0]], Unwrap(s[match[group]:match[group+1]]), s[match[1]:], true
		}
	}
	return s, "", "", false
}

// InCode reports whether before ends inside backticks.
func InCode(before string) bool { return strings.Count(before, "`")%2 == 1 }

// Unwrap joins the lines of a wrapped command, with or without the shell's backslashes.
func Unwrap(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\\\n", "\n"), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

// withoutComments removes HTML comments, other than those in backticks or just inside a quotation mark, and keeps the number of lines.
func withoutComments(s string) string {
	last := strings.LastIndex(s, "-->")
	if last < 0 {
		return s
	}
	// Past the backtick that may close a span around it, nothing can be a comment.
	end := last + len("-->")
	end += strings.IndexByte(s[end:], '`') + 1
	return commentPattern().ReplaceAllStringFunc(s[:end], func(match string) string {
		if !strings.HasSuffix(match, "-->") {
			return match
		}
		return strings.Repeat("\n", strings.Count(match, "\n"))
	}) + s[end:]
}
