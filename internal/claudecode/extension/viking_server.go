package extension

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"leopold/internal/disk"
	"leopold/internal/proc"
)

const (
	// statusTimeout keeps a status quick when something holds the port and says nothing.
	statusTimeout = 150 * time.Millisecond
	startTimeout  = 3 * time.Minute
	// stopTimeout lets the server finish writing its index.
	stopTimeout = 30 * time.Second
	pollEvery   = 100 * time.Millisecond
)

func (v viking) command(args ...string) command {
	return command{
		name: v.tool.program(vikingProgram),
		args: append(args, "--config", v.serverFile),
		// With this, a relative workspace in someone's own configuration always means the same place.
		dir: filepath.Dir(v.serverFile),
	}
}

// process returns the server that Leopold last started.
func (v viking) process() proc.Identity {
	var id proc.Identity
	_ = readJSON(v.own("server.json"), &id) // Without a record there is no process that may be signalled.
	return id
}

// started reports whether a server that Leopold started is still alive.
func (v viking) started() bool { return v.process().Alive() }

// running reports whether a server is running, whoever started it. One that is merely busy counts.
func (v viking) running() bool {
	if v.started() {
		return true
	}
	api, err := v.api()
	if err != nil || !disk.Exists(v.serverFile) {
		return false
	}

	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	return api.healthy(ctx)
}

func (v viking) startStep() Step {
	c := v.command("--host", loopback)
	step := c.step("Start the server")
	step.run = func(ctx context.Context, output io.Writer) error {
		logFile := v.own("server.log")
		err := v.start(ctx, c, logFile)
		if log, readErr := os.ReadFile(logFile); err != nil && readErr == nil {
			_, _ = output.Write(log) // It only explains the error.
		}
		return err
	}
	return step
}

func (v viking) start(ctx context.Context, c command, logFile string) error {
	api, err := v.api()
	if err != nil {
		return err
	}

	if err := os.MkdirAll(filepath.Dir(logFile), 0o700); err != nil {
		return fmt.Errorf("open the server's log: %w", err)
	}
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("open the server's log: %w", err)
	}
	defer log.Close()

	// If another server has the port, its answers would be taken for this one's.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", api.address)
	if err != nil {
		return fmt.Errorf("%w; free the port, or choose another (--port, or %s once installed)", err, v.serverFile)
	}
	listener.Close()

	server, err := proc.Start(c.process(log))
	if err != nil {
		return err
	}
	if err = writePrivate(v.own("server.json"), proc.Identify(server.PID())); err == nil {
		err = awaitHealth(ctx, api, server)
	}
	if err != nil {
		server.Stop()
	}
	return err
}

func awaitHealth(ctx context.Context, api vikingAPI, server *proc.Process) error {
	tooSlow := fmt.Errorf("no answer at %s within %s", api.address, startTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, tooSlow)
	defer cancel()

	for !api.healthy(ctx) {
		select {
		case <-server.Done():
			return errors.Join(errors.New("the server ended at once"), server.Wait())
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
	return nil
}

func (v viking) stopStep() Step {
	return Step{Title: "Stop the server", run: func(ctx context.Context, _ io.Writer) error {
		id := v.process()
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			if id.Alive() {
				_ = syscall.Kill(-id.PID, signal) // It leads its own group. Whether it ends is checked below.
			}
			for began := time.Now(); id.Alive() && time.Since(began) < stopTimeout; time.Sleep(pollEvery) {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
			}
		}

		if id.Alive() {
			return fmt.Errorf("process %d does not end", id.PID)
		}
		return disk.Remove(v.own("server.json"))
	}}
}
