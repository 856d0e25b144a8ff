package extension_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"leopold/internal/agent/rehearsal"
)

// patience is far more than any wait takes, and only ends a test that is stuck.
const patience = time.Minute

func commands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"exits": exits, "private": private, "converse": converse, "heard": heard, "await": await, "within": within,
	}
}

// exits CODE PROGRAM ARG... requires that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	requireExit(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func requireExit(ts *testscript.TestScript, want string, err error) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit status %d, want %s", code, want)
	}
}

// private FILE... requires mode 0600.
func private(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		info, err := os.Stat(ts.MkAbs(file))
		ts.Check(err)
		if info.Mode().Perm() != 0o600 {
			ts.Fatalf("%s has mode %v", file, info.Mode())
		}
	}
}

// heard FILTER prints what was new in each of those calls to the model.
func heard(ts *testscript.TestScript, _ bool, args []string) {
	filter := rehearsal.ParseFilter(strings.Join(args, " "))
	for _, call := range ts.Value(modelKey{}).(*rehearsal.Server).Calls() {
		if filter.Matches(call) {
			fmt.Fprintln(ts.Stdout(), call.Last)
		}
	}
}

// await TEXT PROGRAM ARG... runs the program until it prints the text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for began := time.Now(); ts.Exec(args[1], args[2:]...) != nil || !strings.Contains(ts.ReadFile("stdout"), args[0]); time.Sleep(time.Second) {
		if time.Since(began) > patience {
			ts.Fatalf("%s never printed %q", args[1], args[0])
		}
	}
}

// within DURATION PROGRAM ARG... requires that the best of five runs takes less.
func within(ts *testscript.TestScript, _ bool, args []string) {
	limit, err := time.ParseDuration(args[0])
	ts.Check(err)
	var took []time.Duration
	for range 5 {
		began := time.Now()
		ts.Check(ts.Exec(args[1], args[2:]...))
		took = append(took, time.Since(began))
	}
	ts.Logf("took %v", took)
	if slices.Min(took) >= limit {
		ts.Fatalf("none was under %v", limit)
	}
}

// converse CODE PROGRAM ARG... -- [TEXT KEYS]... runs the program on a terminal, and types each KEYS once its TEXT has appeared.
func converse(ts *testscript.TestScript, _ bool, args []string) {
	split := slices.Index(args, "--")
	ts.Check(ts.Exec("env"))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[1], args[2:split]...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	ts.Check(err)
	defer terminal.Close()

	chunk := make([]byte, 4096)
	for turn := range slices.Chunk(args[split+1:], 2) {
		var shown []byte
		for !strings.Contains(ansi.Strip(string(shown)), turn[0]) {
			n, err := terminal.Read(chunk)
			if shown = append(shown, chunk[:n]...); err != nil {
				ts.Fatalf("never saw %q in %q", turn[0], ansi.Strip(string(shown)))
			}
		}
		fmt.Fprintln(ts.Stdout(), ansi.Strip(string(shown)))
		keys, err := strconv.Unquote(`"` + turn[1] + `"`)
		ts.Check(err)
		_, err = terminal.WriteString(keys)
		ts.Check(err)
	}
	for err == nil { // It cannot end while what it wrote is unread.
		_, err = terminal.Read(chunk)
	}
	requireExit(ts, args[0], cmd.Wait())
}
