package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"leopold/internal/proc"
)

// CanAsk reports whether a person is at a terminal, with this process in its foreground.
func CanAsk(in, out *os.File) bool {
	return isTerminal(in) && isTerminal(out) && inForeground(in)
}

func isTerminal(file *os.File) bool {
	return file != nil && term.IsTerminal(int(file.Fd()))
}

func inForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	// A terminal that does not control this process has no background to be in.
	return errors.Is(err, unix.ENOTTY) || err == nil && (group == 0 || group == unix.Getpgrp())
}

// A prompt reads one line, with the usual editing keys, while other lines are printed above it.
// The terminal still turns Ctrl-C into SIGINT, and the first signal puts its settings back.
type prompt struct {
	answer chan string

	fd     int
	out    *os.File
	editor *term.Terminal
	// ctx ends with a signal or with close.
	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}

	mu    sync.Mutex
	saved *unix.Termios // nil once it is restored
}

// openPrompt returns nil if the terminal cannot be read.
func openPrompt(in, out *os.File, label string) *prompt {
	p := &prompt{answer: make(chan string, 1), fd: int(in.Fd()), out: out, stopped: make(chan struct{})}
	saved, err := unix.IoctlGetTermios(p.fd, getTermios)
	if err != nil {
		return nil
	}
	p.saved = saved

	p.ctx, p.cancel = proc.UntilSignal(context.Background())
	context.AfterFunc(p.ctx, p.restore)
	p.takeKeys()

	p.editor = term.NewTerminal(p, label)
	p.resize()
	go p.readLine()
	return p
}

// resize tells the editor the terminal's size, which it needs to move the cursor in a line that wraps.
func (p *prompt) resize() {
	width, height, _ := term.GetSize(int(p.out.Fd()))
	_ = p.editor.SetSize(cmp.Or(width, 80), cmp.Or(height, 24)) // It fails only if the terminal is gone.
}

// takeKeys sets the terminal to deliver keys one by one, without echo. Keys that were pressed before are dropped.
// It reports whether it changed the terminal, which it must do again after Ctrl-Z, when the shell has reset it.
func (p *prompt) takeKeys() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.saved == nil {
		return false
	}

	current, err := unix.IoctlGetTermios(p.fd, getTermios)
	if err != nil || current.Lflag&(unix.ICANON|unix.ECHO) == 0 {
		return false
	}

	mode := *p.saved
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Cc[unix.VMIN] = 1
	mode.Cc[unix.VTIME] = 0
	return unix.IoctlSetTermios(p.fd, flushAndSetTermios, &mode) == nil
}

func (p *prompt) restore() {
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.saved != nil && p.inForeground() {
		_ = unix.IoctlSetTermios(p.fd, setTermios, p.saved) // It fails only if the terminal is gone.
	}
	p.saved = nil
}

func (p *prompt) inForeground() bool { return inForeground(p.out) }

func (p *prompt) readLine() {
	defer close(p.stopped)
	for {
		line, err := p.editor.ReadLine()
		if err != nil {
			return
		}
		if strings.TrimSpace(line) != "" {
			p.answer <- line
			return
		}
	}
}

// Read waits for keys, but not past the prompt's end, and never from the background, which would suspend the run.
func (p *prompt) Read(keys []byte) (int, error) {
	const interval = 50 * time.Millisecond
	for p.ctx.Err() == nil {
		if !p.inForeground() {
			time.Sleep(interval)
			continue
		}

		p.resize()
		if p.takeKeys() {
			p.print("") // This draws the prompt again.
		}

		var ready unix.FdSet // poll(2) does not work on terminals in macOS.
		ready.Set(p.fd)
		timeout := unix.NsecToTimeval(interval.Nanoseconds())
		if n, _ := unix.Select(p.fd+1, &ready, nil, nil, &timeout); n <= 0 || !p.inForeground() {
			continue
		}

		n, err := unix.Read(p.fd, keys)
		if n <= 0 {
			return 0, cmp.Or(err, io.EOF)
		}
		return copy(keys, oneLine(keys[:n])), nil
	}
	return 0, io.EOF
}

// oneLine keeps a paste of several lines in one answer.
// It drops Ctrl-D, which would close the prompt while the run still waits for an answer.
func oneLine(keys []byte) []byte {
	keys = bytes.ReplaceAll(keys, []byte{ansi.EOT}, nil)
	for i, key := range bytes.TrimRight(keys, "\r\n") {
		if key == '\n' || key == '\r' {
			keys[i] = ' '
		}
	}
	return keys
}

// Write is how the editor reaches the terminal.
func (p *prompt) Write(data []byte) (int, error) { return p.out.Write(data) }

func (p *prompt) print(lines string) {
	_, _ = io.WriteString(p.editor, lines) // It fails only if the terminal is gone.
}

func (p *prompt) interrupted() bool { return p.ctx.Err() != nil }

// close leaves the terminal as it was, with the cursor at the start of an empty line.
func (p *prompt) close() {
	p.restore()
	<-p.stopped
	_, _ = io.WriteString(p.out, "\r"+ansi.EraseLineRight) // It fails only if the terminal is gone.
}
