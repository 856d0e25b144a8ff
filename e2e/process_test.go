package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"leopold/internal/proc"
)

const (
	// patience bounds a wait for something that should happen. It is long because a pass never uses it up.
	patience = 2 * time.Minute
	// timeToExit is how long processes that were told to end have to do so.
	timeToExit = 15 * time.Second
)

func eventually(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func exits(ts *testscript.TestScript, args []string) {
	err, code := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	requireStatus(ts, code, args[0])
}

func requireStatus(ts *testscript.TestScript, code int, want string) {
	if code != number(ts, want) {
		ts.Fatalf("exit status %d, not %s", code, want)
	}
}

func startedOutput(ts *testscript.TestScript) string { return ts.Getenv("WORK") + "/started.out" }

func start(ts *testscript.TestScript, args []string) {
	output, err := os.Create(startedOutput(ts))
	ts.Check(err)
	defer output.Close()
	startWith(ts, proc.Command{Args: args, Stdout: output, Stderr: output})
}

// startWith starts the program in c.Args, where the script stands and with its environment.
func startWith(ts *testscript.TestScript, c proc.Command) {
	s := stageOf(ts)
	if s.started != nil {
		ts.Fatalf("finish the started program first")
	}
	// testscript lends its environment only to the programs that it runs itself.
	ts.Check(ts.Exec("env", "-0"))
	c.Env = strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00")
	c.Name = "env"
	c.Dir = ts.MkAbs(".")

	var err error
	s.started, err = proc.Start(c)
	ts.Check(err)
}

func started(ts *testscript.TestScript) *proc.Process {
	p := stageOf(ts).started
	if p == nil {
		ts.Fatalf("no program was started")
	}
	return p
}

// undoNohup lets the scripts' programs hear SIGHUP when the tests run under nohup. A signal that a process
// ignores stays ignored in its children, while one that it catches does not. The tests still survive a hangup.
func undoNohup() {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

func sendSignal(ts *testscript.TestScript, args []string) {
	number := unix.SignalNum("SIG" + args[0])
	if number == 0 {
		ts.Fatalf("unknown signal %s", args[0])
	}
	ts.Check(syscall.Kill(started(ts).PID(), number))
}

func finish(ts *testscript.TestScript, args []string) {
	p := started(ts)
	select {
	case <-p.Done():
	case <-time.After(patience):
		ts.Fatalf("still running after %s:\n%s", patience, ts.ReadFile(startedOutput(ts)))
	}
	stageOf(ts).started = nil
	stageOf(ts).person.showing.Wait()
	fmt.Fprint(ts.Stdout(), ts.ReadFile(startedOutput(ts)))
	code, _ := proc.ExitCode(p.Wait())
	requireStatus(ts, code, args[0])
}
