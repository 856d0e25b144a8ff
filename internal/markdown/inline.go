package markdown

import (
	"strings"

	"leopold/internal/lazy"
)

var codeSpanPattern = lazy.Regexp("(?s)```(.+?)```|``(.+?)``|`([^`]+)`")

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
