package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// The statuses that a shell gives to Ctrl-C and to SIGTERM.
const exitInterrupted, exitTerminated = 130, 143

// interruptible returns a context that Ctrl-C, SIGTERM or a closed terminal ends, and a function that
// gives the exit status for which it was. A second Ctrl-C calls force and exits at once.
func interruptible(parent context.Context, force func()) (context.Context, func() int) {
	ctx, cancel := context.WithCancel(parent)
	signals := make(chan os.Signal, 4)
	// Catching SIGPIPE turns a closed pipe into a failed write, which a run survives.
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup the person asked for the opposite.
		signal.Notify(signals, syscall.SIGHUP)
	}
	var status atomic.Int32
	go func() {
		for received := range signals {
			switch received {
			case syscall.SIGPIPE:
			case syscall.SIGINT:
				if !status.CompareAndSwap(0, exitInterrupted) {
					force()
					os.Exit(exitInterrupted)
				}
				cancel()
			default:
				status.CompareAndSwap(0, exitTerminated)
				cancel()
			}
		}
	}()
	return ctx, func() int { return cmp.Or(int(status.Load()), exitInterrupted) }
}
