package launch

import (
	"context"

	"leopold/internal/conduct"
)

// LockExports installs the lock's second layer, and returns the shell commands that put
// a session which is already running under it.
func (l *Launch) LockExports(ctx context.Context) (string, error) {
	installed, err := l.installLock(ctx)
	if err != nil {
		return "", err
	}
	return installed.Exports(), nil
}

// Interrupt ends a hosted run between two of its worker's turns, as Ctrl-C ends any other.
func (l *Launch) Interrupt(ctx context.Context) (conduct.Result, error) {
	config, err := l.config(ctx, showNothing)
	if err != nil {
		return conduct.Result{}, err
	}
	config.Hosted = true

	interrupted, cancel := context.WithCancel(ctx)
	cancel()
	return l.conduct(interrupted, conduct.New(config), showNothing)
}
