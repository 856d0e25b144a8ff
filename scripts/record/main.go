// Record runs a command in a terminal, and writes what the terminal showed as an animated SVG.
// `make pictures` uses it for the README.
//
//	record FILE.svg COMMAND [ARG...]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"leopold/internal/proc"
)

const (
	columns = 100
	rows    = 24
	// frameTime is how long each frame covers. A shorter one makes a larger file.
	frameTime = 200 * time.Millisecond
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: record FILE.svg COMMAND [ARG...]")
		os.Exit(2)
	}

	frames, err := record(os.Args[2:])
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(animate(frames)), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "record:", err)
		os.Exit(1)
	}
}

// record returns the screen at the end of each frameTime.
func record(command []string) ([]frame, error) {
	output, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	if err := pty.Setsize(tty, &pty.Winsize{Rows: rows, Cols: columns}); err != nil {
		return nil, errors.Join(err, tty.Close())
	}

	ctx, stop := proc.UntilSignal(context.Background())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		defer tty.Close()
		ended <- proc.Run(ctx, proc.Command{
			Name: command[0], Args: command[1:],
			Env:    append(os.Environ(), "TERM=xterm-256color", "NO_COLOR="),
			Stdout: tty, Stderr: tty,
		})
	}()

	c := &camera{terminal: vt.NewEmulator(columns, rows), began: time.Now()}
	fmt.Fprintf(c, "$ %s\r\n", strings.Join(command, " "))
	_, _ = io.Copy(c, output) // On Linux, the end of a terminal's output is an error.
	if err := <-ended; err != nil {
		return nil, fmt.Errorf("%w\n%s", err, c.terminal.String())
	}
	return append(c.frames, capture(c.terminal)), nil
}

// A camera is a terminal that keeps what it showed.
type camera struct {
	terminal *vt.Emulator
	began    time.Time
	frames   []frame
}

func (c *camera) Write(output []byte) (int, error) {
	for due := int(time.Since(c.began) / frameTime); len(c.frames) < due; {
		c.frames = append(c.frames, capture(c.terminal))
	}
	return c.terminal.Write(output)
}
