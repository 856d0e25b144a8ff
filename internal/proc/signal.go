package proc

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// The statuses that a shell gives to a command that Ctrl-C or SIGTERM ended.
const (
	ExitInterrupted = 130
	ExitTerminated  = 143
)

// A signalError is the cause of a context that a signal has ended. It counts as context.Canceled.
type signalError struct{ signal os.Signal }

func (e signalError) Error() string { return e.signal.String() + " signal received" }

func (signalError) Unwrap() error { return context.Canceled }

// UntilSignal returns a context that Ctrl-C, SIGTERM or a closed terminal ends. Until stop is called,
// none of them ends the process, however often it comes. Under nohup a closed terminal ends nothing.
func UntilSignal(parent context.Context) (ctx context.Context, stop func()) {
	return watchSignals(parent, func() {})
}

// UntilSignalOrExit is UntilSignal for work that takes a moment to stop, and holds for the rest of the process.
// A Ctrl-C after the first signal calls beforeExit, which may be nil, and exits at once. A closed pipe ends nothing.
func UntilSignalOrExit(parent context.Context, beforeExit func()) context.Context {
	SurviveClosedPipes()
	ctx, _ := watchSignals(parent, func() {
		if beforeExit != nil {
			beforeExit()
		}
		os.Exit(ExitInterrupted)
	})
	return ctx
}

// SignalStatus returns the exit status for work that was cut short by a signal to ctx.
func SignalStatus(ctx context.Context) int {
	if cause, ok := errors.AsType[signalError](context.Cause(ctx)); ok && cause.signal != syscall.SIGINT {
		return ExitTerminated
	}
	return ExitInterrupted
}

// SurviveClosedPipes makes a write to a closed standard output fail, where it would end the process.
func SurviveClosedPipes() {
	// The signal is caught and dropped. If it were ignored, it would stay ignored in every child.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// watchSignals ends a context at the first signal, and calls interruptedAgain at each Ctrl-C after that.
func watchSignals(parent context.Context, interruptedAgain func()) (context.Context, func()) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Catching it would undo what nohup has done, also for every child.
		signal.Notify(signals, syscall.SIGHUP)
	}

	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		first := true
		for received := range signals {
			if first {
				cancel(signalError{received})
			} else if received == syscall.SIGINT {
				interruptedAgain()
			}
			first = false
		}
	}()

	return ctx, sync.OnceFunc(func() {
		cancel(nil)
		signal.Stop(signals)
		close(signals)
	})
}
