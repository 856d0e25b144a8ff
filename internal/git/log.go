package git

import (
	"os"
	"strings"
	"time"

	"leopold/internal/debug"
)

// log enters a finished call in the debug log. It leaves out Settings, which would repeat on nearly every line.
func (r Runner) log(args []string, took time.Duration, err error) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		// Quotes only show where an argument ends. Escapes would hide a credential from the mask.
		if arg == "" || strings.ContainsAny(arg, " \t\n") {
			words[i] = "'" + arg + "'"
		}
	}

	dir := r.Dir
	if dir == "" {
		dir, _ = os.Getwd() // The rest of the line is of use without it.
	}
	outcome := "ok"
	if err != nil {
		outcome = err.Error()
	}
	debug.Logf("git %s (in %s, %s): %s", strings.Join(words, " "), dir, took.Round(time.Millisecond), outcome)
}
