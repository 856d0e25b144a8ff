// Package proc starts, stops and sweeps processes. It is the only importer of os/exec.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"leopold/internal/text"
)

const (
	// grace is how long a process has between SIGTERM and SIGKILL.
	grace = 1500 * time.Millisecond
	// stderrLimit bounds the standard error kept for an ExitError.
	stderrLimit = 4 << 10
)

// A Command is a program to run. It gets a session of its own, so that it can neither
// stall on the terminal nor be hit by a Ctrl-C that Leopold means to handle.
type Command struct {
	Name string
	Args []string
	Dir  string
	// Env is the whole environment; nil inherits Leopold's. Of two entries for one name, the last counts.
	Env []string
	// Mark, if set, lets Sweep find the command and everything that it starts.
	Mark Mark
	// Foreground keeps the command on the person's terminal, for programs that may prompt.
	Foreground bool

	Stdin io.Reader
	// A nil Stderr is kept, bounded, for the ExitError.
	Stdout, Stderr io.Writer
}

// An ExitError reports a command that ran and failed.
type ExitError struct {
	Name string
	// Code is the exit status, or 128 plus the signal that ended the command.
	Code   int
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s exited with status %d", e.Name, e.Code)
	}
	return fmt.Sprintf("%s exited with status %d: %s", e.Name, e.Code, e.Stderr)
}

// ExitCode returns the status in err, and false if err is not about a command that ran and failed.
func ExitCode(err error) (int, bool) {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code, true
	}
	return 0, false
}

// LookPath finds a program as a shell would, and returns its absolute path.
func LookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Run runs c to its end. If ctx ends first, c is stopped and the error is ctx's cause.
func Run(ctx context.Context, c Command) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	p, err := Start(c)
	if err != nil {
		return err
	}
	select {
	case <-p.Done():
		return p.Wait()
	case <-ctx.Done():
		p.Stop()
		return context.Cause(ctx)
	}
}

// Output runs c and returns its standard output, also when it fails.
func Output(ctx context.Context, c Command) ([]byte, error) {
	var out bytes.Buffer
	c.Stdout = &out
	err := Run(ctx, c)
	return out.Bytes(), err
}

// A Process is a started Command.
type Process struct {
	pid  int
	mark Mark
	// target is where signals go: the process, or as a negative number its whole group.
	target int
	done   chan struct{}
	// err is set before done is closed.
	err error
}

// Start starts c. To talk to it, give it the ends of an os.Pipe.
func Start(c Command) (*Process, error) {
	cmd := exec.Command(c.Name, c.Args...) //nolint:noctx // Stop ends it in stages, which a context cannot.
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.Foreground}
	if c.Mark != "" {
		cmd.Env = append(cmd.Environ(), string(c.Mark))
		endWithParent(cmd.SysProcAttr)
	}

	stderr := &text.Ends{Limit: stderrLimit}
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	if c.Stderr == nil {
		cmd.Stderr = stderr
	}
	cmd.WaitDelay = grace // A grandchild may hold the output pipes open for ever.

	p := &Process{mark: c.Mark, done: make(chan struct{})}
	if err := own.start(cmd, p); err != nil {
		return nil, err
	}

	p.target = -p.pid
	if c.Foreground {
		p.target = p.pid
	}
	go func() {
		defer close(p.done)
		defer own.forget(p)
		p.err = asExitError(cmd.Wait(), filepath.Base(c.Name), stderr)
	}()
	return p, nil
}

// asExitError turns the result of waiting for a command into an *ExitError, if the command failed.
func asExitError(err error, name string, stderr *text.Ends) error {
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}

	code := exit.ExitCode()
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = 128 + int(status.Signal())
	}
	return &ExitError{Name: name, Code: code, Stderr: strings.TrimSpace(stderr.String())}
}

// PID returns the process id.
func (p *Process) PID() int { return p.pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

func (p *Process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end and reports how it did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop ends the process and its group, with SIGTERM and then SIGKILL, and waits for it.
func (p *Process) Stop() {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if !p.running() {
			return // The id may already be someone else's.
		}

		_ = syscall.Kill(p.target, signal) // It fails only if the process has just ended.
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
	<-p.done
}
