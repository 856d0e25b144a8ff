package text

import (
	"strings"

	"leopold/internal/lazy"
)

var plainWord = lazy.Regexp(`^[\w./-]+$`)

// ShellWord returns s as one word of a command for the person to paste. It uses only single quotes, since at a prompt
// bash expands "!" in double ones, and keeps backslashes outside them, since fish reads those as escapes there.
func ShellWord(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(s) + "'"
}
