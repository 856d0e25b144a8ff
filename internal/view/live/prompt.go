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
	return in != nil && out != nil && term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd())) && inForeground(in)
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
	// open ends with a signal or with close.
	open    context.Context
	cancel  context.CancelFunc
	stopped chan struct{}

	mu    sync.Mutex
	saved *unix.Termios // nil once it is restored
}

// openPrompt returns nil if the terminal cannot be read.
func openPrompt(in, out *os.File, label string) *prompt {
	p := &prompt{answer: make(chan string, 1), fd: int(in.Fd()), out: out, stopped: make(chan struct{})}
	var err error
	if p.saved, err = unix.IoctlGetTermios(p.fd, getTermios); err != nil {
		return nil
	}
	p.open, p.cancel = proc.UntilSignal(context.Background())
	context.AfterFunc(p.open, p.restore)
	p.takeKeys()
	p.editor = term.NewTerminal(p, label)
	p.fit()
	go p.readLine()
	return p
}

// fit tells the editor the terminal's size, which it needs to move the cursor in a line that wraps.
func (p *prompt) fit() {
	width, height, _ := term.GetSize(int(p.out.Fd()))
	_ = p.editor.SetSize(cmp.Or(width, 80), cmp.Or(height, 24)) // As in screen.write.
}

// takeKeys has keys delivered one by one, unechoed, and drops any that were pressed before: they are no answer.
// It reports whether that was a change, as it is again after Ctrl-Z, when the shell has reset the terminal.
func (p *prompt) takeKeys() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.saved == nil {
		return false
	}
	mode := *p.saved
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	now, err := unix.IoctlGetTermios(p.fd, getTermios)
	return err == nil && now.Lflag&(unix.ICANON|unix.ECHO) != 0 && unix.IoctlSetTermios(p.fd, flushAndSetTermios, &mode) == nil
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
	for p.open.Err() == nil {
		if !p.inForeground() {
			time.Sleep(interval)
			continue
		}
		p.fit()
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

// oneLine keeps a paste of several lines in one answer, and drops Ctrl-D, since the run would wait all the same.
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
	_, _ = io.WriteString(p.editor, lines) // As in screen.write.
}

func (p *prompt) interrupted() bool { return p.open.Err() != nil }

// close leaves the terminal as it was, with the cursor at the start of an empty line.
func (p *prompt) close() {
	p.restore()
	<-p.stopped
	_, _ = io.WriteString(p.out, "\r"+ansi.EraseLineRight) // As in screen.write.
}
