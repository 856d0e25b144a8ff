package proc

import (
	"context"
	"iter"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// KeepAwake keeps the machine from idle sleep until release is called, where the system offers that.
func KeepAwake() (release func()) {
	read, write, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	defer read.Close()

	// The command ends when its input does, so it cannot outlive this process.
	command := keepAwakeCommand()
	command.Stdin = read
	inhibitor, err := Start(command)
	if err != nil {
		write.Close()
		return func() {}
	}

	return func() {
		write.Close()
		inhibitor.Stop()
	}
}

// TimeAwake returns how long the machine has been awake since it started. It is the same for every process.
func TimeAwake() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(awakeClock, &now) // It fails only for a clock that the system lacks.
	return time.Duration(now.Nano())
}

// Ticks yields the time that has passed awake, five times a second, until ctx ends.
// A long gap between two ticks means that the machine slept or the process was suspended, and counts as half a second.
func Ticks(ctx context.Context) iter.Seq[time.Duration] {
	const (
		period  = 200 * time.Millisecond
		longest = 500 * time.Millisecond
	)
	return func(yield func(time.Duration) bool) {
		ticker := time.NewTicker(period)
		defer ticker.Stop()

		for last := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				passed := time.Since(last)
				last = time.Now()
				if !yield(min(passed, longest)) {
					return
				}
			}
		}
	}
}

// WithAwakeTimeout is context.WithTimeoutCause, counting only time awake.
func WithAwakeTimeout(parent context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for passed := range Ticks(ctx) {
			limit -= passed
			if limit <= 0 {
				cancel(cause)
			}
		}
	}()
	return ctx, func() { cancel(context.Canceled) }
}
