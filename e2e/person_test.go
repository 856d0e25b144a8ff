package e2e

import (
	"io"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"leopold/internal/notify/ntfytest"
	"leopold/internal/proc"
)

// A person has a terminal and a phone.
type person struct {
	keys *os.File
	// read is how much the terminal had shown when they last typed.
	read int
	// showing counts the terminals whose output may not all be in its file yet.
	showing sync.WaitGroup
	ntfy    *ntfytest.Server
}

func terminal(ts *testscript.TestScript, args []string) {
	keys, tty, err := pty.Open()
	ts.Check(err)
	defer tty.Close()
	ts.Check(pty.Setsize(tty, &pty.Winsize{Rows: 40, Cols: 200}))
	output, err := os.Create(startedOutput(ts))
	ts.Check(err)

	p := &stageOf(ts).person
	p.showing.Go(func() {
		_, _ = io.Copy(output, keys) // A terminal ends with an error.
		output.Close()
		keys.Close()
	})
	p.keys = keys
	p.read = 0
	startWith(ts, proc.Command{Args: append([]string{"NO_COLOR=1"}, args...), Stdin: tty, Stdout: tty, Stderr: tty})
}

func typeLine(ts *testscript.TestScript, args []string) {
	p := &stageOf(ts).person
	pattern := regexp.MustCompile("(?s)" + args[0])

	var shown []byte
	if !eventually(patience, func() bool {
		shown, _ = os.ReadFile(startedOutput(ts))
		return pattern.Match(shown[p.read:])
	}) {
		ts.Fatalf("gave up after %s; the terminal showed:\n%s", patience, shown)
	}

	p.read = len(shown)
	_, err := p.keys.WriteString(args[1] + "\r")
	ts.Check(err)
}

// startNtfy is for scripts that begin with `[!built:ntfy] skip`.
func startNtfy(t *testing.T) func(*testscript.TestScript, []string) {
	return func(ts *testscript.TestScript, _ []string) {
		server := ntfytest.Start(t)
		ts.Defer(server.Stop)
		stageOf(ts).person.ntfy = server
		ts.Setenv("LEOPOLD_WEBHOOK", server.URL+"/phone")
	}
}

func tap(ts *testscript.TestScript, args []string) {
	server := stageOf(ts).person.ntfy
	n := number(ts, args[0])

	var notices []ntfytest.Notice
	if !eventually(patience, func() bool {
		notices = server.Notices(ts.Getenv("LEOPOLD_WEBHOOK"))
		notices = slices.DeleteFunc(notices, func(notice ntfytest.Notice) bool { return len(notice.Actions) == 0 })
		return len(notices) >= n
	}) {
		ts.Fatalf("the phone has only these notices with buttons: %v", notices)
	}

	buttons := notices[n-1].Actions
	i := slices.IndexFunc(buttons, func(b ntfytest.Button) bool { return b.Label == args[1] })
	if i < 0 {
		ts.Fatalf("there is no such button among %v", buttons)
	}
	server.Tap(buttons[i])
}
