package proc

import (
	"fmt"
	"os"
)

// OnDeath arranges for a command to run if this process dies before calling disarm, even by SIGKILL.
// Until then a shell waits on a pipe whose only writer is this process.
func OnDeath(name string, args ...string) (disarm func(), err error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer read.Close()

	script := []string{"-c", `read -r line || exec "$@"`, "leopold-reaper", name}
	waiter, err := Start(Command{Name: "/bin/sh", Args: append(script, args...), Dir: "/", Stdin: read})
	if err != nil {
		write.Close()
		return nil, fmt.Errorf("watch for this process's end: %w", err)
	}

	return func() {
		waiter.Stop()
		write.Close()
	}, nil
}
