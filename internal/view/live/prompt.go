package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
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

// A prompt reads one line, with the usual editing keys. Rows can be pinned right above it, and other lines scroll away
// above those. The terminal still turns Ctrl-C into SIGINT, and the first signal puts its settings back.
type prompt struct {
	answer chan string

	fd     int
	out    *os.File
	label  string
	editor *term.Terminal
	// ctx ends with a signal or with close.
	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}

	// drawing is held by whoever moves the cursor, which is the editor except while it waits for keys.
	drawing sync.Mutex
	pinned  []string
	// held, if set, takes what the editor writes, so that a redrawing reaches the terminal in one piece.
	held *strings.Builder

	mu    sync.Mutex
	saved *unix.Termios // nil once it is restored
}

// openPrompt returns nil if the terminal cannot be read. Unless optional, the answer is never blank.
func openPrompt(in, out *os.File, label string, optional bool) *prompt {
	p := &prompt{answer: make(chan string, 1), fd: int(in.Fd()), out: out, label: label, stopped: make(chan struct{})}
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
	go p.readLine(optional)
	return p
}

func (p *prompt) size() (width, height int) {
	width, height, _ = term.GetSize(int(p.out.Fd())) // Some terminals have no size.
	return cmp.Or(width, 80), cmp.Or(height, 24)
}

// resize tells the editor the terminal's size, which it needs to move the cursor in a line that wraps.
func (p *prompt) resize() {
	_ = p.editor.SetSize(p.size()) // It fails only if the terminal is gone.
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

func (p *prompt) readLine(optional bool) {
	defer close(p.stopped)
	p.drawing.Lock()
	defer p.drawing.Unlock()

	for {
		line, err := p.editor.ReadLine()
		if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			return
		}

		// Enter has moved the cursor down. It goes back to right below what is pinned.
		width, _ := p.size()
		p.write(ansi.CursorUp(ansi.StringWidth(p.label+line)/width+1) + ansi.EraseScreenBelow)
		if line = strings.TrimSpace(line); line != "" || optional {
			p.answer <- line
			return
		}
	}
}

// Read waits for keys, but not past the prompt's end, and never from the background, which would suspend the run.
func (p *prompt) Read(keys []byte) (int, error) {
	for p.ctx.Err() == nil {
		if p.inForeground() {
			p.resize()
			p.regain()
		}
		if !p.awaitKeys() {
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

// regain draws the prompt anew after Ctrl-Z. The shell has written below what was pinned, which so has scrolled away.
func (p *prompt) regain() {
	if p.takeKeys() {
		p.pinned = nil
		p.write(p.redrawn(""))
	}
}

// awaitKeys lets others draw for a moment, and reports whether there are keys to read.
func (p *prompt) awaitKeys() bool {
	const interval = 50 * time.Millisecond
	p.drawing.Unlock()
	defer p.drawing.Lock()

	if !p.inForeground() {
		time.Sleep(interval)
		return false
	}

	var ready unix.FdSet // poll(2) does not work on terminals in macOS.
	ready.Set(p.fd)
	timeout := unix.NsecToTimeval(interval.Nanoseconds())
	n, _ := unix.Select(p.fd+1, &ready, nil, nil, &timeout)
	return n > 0 && p.inForeground()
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
func (p *prompt) Write(data []byte) (int, error) {
	if p.held != nil {
		return p.held.Write(data)
	}
	return p.out.Write(data)
}

func (p *prompt) write(data string) {
	_, _ = io.WriteString(p.out, data) // It fails only if the terminal is gone.
}

// redrawn returns the codes that erase the prompt, write data in its place, and draw it again below.
func (p *prompt) redrawn(data string) string {
	p.held = &strings.Builder{}
	defer func() { p.held = nil }()

	_, _ = io.WriteString(p.editor, data) // A strings.Builder takes everything.
	return p.held.String()
}

// draw prints lines that scroll away, and pins rows between them and the prompt. No row is wider than the terminal.
func (p *prompt) draw(lines string, pinned []string) {
	p.drawing.Lock()
	defer p.drawing.Unlock()

	if !p.inForeground() {
		p.write(lines) // The shell has the terminal now, and the rows above the cursor are not ours.
		p.pinned = nil
		return
	}

	p.regain()
	if lines != "" || !slices.Equal(pinned, p.pinned) {
		p.write(p.redrawn(p.unpin() + lines + rowsOf(pinned)))
		p.pinned = pinned
	}
}

// unpin returns the codes that erase the pinned rows, from the start of the prompt.
func (p *prompt) unpin() string {
	if len(p.pinned) == 0 {
		return ansi.EraseScreenBelow
	}
	return ansi.CursorUp(len(p.pinned)) + ansi.EraseScreenBelow
}

func rowsOf(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return strings.Join(rows, "\n") + "\n"
}

func (p *prompt) interrupted() bool { return p.ctx.Err() != nil }

// close erases the prompt and what is pinned, and leaves the terminal as it was.
func (p *prompt) close() {
	p.restore()
	<-p.stopped

	if p.inForeground() {
		erasePrompt, _, _ := strings.Cut(p.redrawn(p.unpin()), p.unpin())
		p.write(erasePrompt + "\r" + p.unpin())
	}
}
