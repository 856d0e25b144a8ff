package proc

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// UntilSignal returns a context that Ctrl-C, SIGTERM or a closed terminal ends. Until stop is called,
// none of them ends the process, however often it comes.
func UntilSignal(parent context.Context) (ctx context.Context, stop context.CancelFunc) {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Listening would undo what nohup has done.
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(parent, signals...)
}
