package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A deathWatch runs a command if this process dies before disarming it, even by SIGKILL.
// Until then a shell reads a pipe whose only writer is this process.
type deathWatch struct {
	shell *Process
	pipe  *os.File
	args  []string
}

func onDeath(command []string) (*deathWatch, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer read.Close()

	const script = `args=; while read -r line; do args=$line; done; exec "$@" $args`
	args := append([]string{"-c", script, "leopold-reaper"}, command...)
	shell, err := Start(Command{Name: "/bin/sh", Args: args, Dir: "/", Stdin: read})
	if err != nil {
		write.Close()
		return nil, fmt.Errorf("watch for this process's end: %w", err)
	}
	return &deathWatch{shell: shell, pipe: write}, nil
}

// setArgs replaces the arguments that are added to the command. The shell must take each for a plain word.
func (w *deathWatch) setArgs(args []string) {
	if !slices.Equal(args, w.args) {
		w.args = args
		fmt.Fprintln(w.pipe, strings.Join(args, " "))
	}
}

func (w *deathWatch) disarm() {
	w.shell.Stop()
	w.pipe.Close()
}
