// Package child is what every adapter does with its agent's program, whatever the protocol: find it,
// talk to it in lines of JSON, and notice when it falls silent or ends.
package child

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/debug"
	"leopold/internal/proc"
)

const (
	// drainTime is how long output is still read once the process has ended: a child may hold the pipe for ever.
	drainTime = 500 * time.Millisecond
	// exitWait is how long an idle process has to leave by itself.
	exitWait = time.Second
)

// ErrClosed is the error of a call that the process did not live to answer.
var ErrClosed = errors.New("the process has ended")

// A Link is an agent's process and the lines of JSON that pass to and from it. It is safe for concurrent use.
type Link struct {
	process       *proc.Process
	stdin, stdout *os.File
	// peer names the process in the debug log.
	peer   string
	outbox chan []byte

	// closed is closed once the process has ended and its last frame has been handled; err then says how it ended.
	closed chan struct{}
	err    error

	mu      sync.Mutex
	lastID  int
	waiting map[string]chan []byte
}

// Connect starts an agent's process. The caller must then call Serve.
func Connect(name agent.Name, command proc.Command) (*Link, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer theirIn.Close()

	stdout, theirOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer theirOut.Close()

	command.Stdin = theirIn
	command.Stdout = theirOut
	process, err := proc.Start(command)
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}

	return &Link{
		process: process,
		stdin:   stdin,
		stdout:  stdout,
		peer:    fmt.Sprint(name, " ", process.PID()),
		outbox:  make(chan []byte, 64),
		closed:  make(chan struct{}),
		waiting: map[string]chan []byte{},
	}, nil
}

// Serve passes each frame to handle, in order, until the process ends. The line is valid only until handle returns.
func (l *Link) Serve(handle func(line []byte)) {
	defer close(l.closed)
	go l.write()

	err := readFrames(l.stdout, handle)

	select {
	case <-l.process.Done():
	case <-time.After(drainTime):
		l.process.Stop()
	}
	if l.err = l.process.Wait(); errors.Is(err, errFrameTooBig) {
		l.err = err
	}
	l.stdin.Close()
	l.stdout.Close()
}

// Log puts a frame from the agent in the debug log. Leave out the pieces of a streamed reply,
// since a secret that is split between two of them cannot be masked.
func (l *Link) Log(line []byte) { debug.Received(l.peer, line) }

// write runs apart from the senders, so that a process that has stopped reading holds none of them up.
func (l *Link) write() {
	for {
		select {
		case line := <-l.outbox:
			_, _ = l.stdin.Write(line) // It fails only once the process is ending, which Serve reports.
		case <-l.process.Done():
			_ = l.stdout.SetReadDeadline(time.Now().Add(drainTime)) // It fails only if Serve has finished.
			return
		}
	}
}

// Send queues a frame. It fails only if the frame cannot be encoded.
func (l *Link) Send(frame any) error {
	line, err := json.Marshal(frame)
	if err != nil {
		return fmt.Errorf("encode a frame: %w", err)
	}

	debug.Sent(l.peer, line)
	select {
	case l.outbox <- append(line, '\n'):
	case <-l.process.Done():
	}
	return nil
}

// Call sends the request that frame makes for a new id, and returns the line that Deliver is given for that id.
func (l *Link) Call(ctx context.Context, frame func(id string) any) ([]byte, error) {
	response := make(chan []byte, 1)
	l.mu.Lock()
	l.lastID++
	id := strconv.Itoa(l.lastID)
	l.waiting[id] = response
	l.mu.Unlock()

	if err := l.Send(frame(id)); err != nil {
		return nil, err
	}

	select {
	case line := <-response:
		return line, nil
	case <-l.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Deliver hands a response to the Call that waits for it.
func (l *Link) Deliver(id string, line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if response, ok := l.waiting[id]; ok {
		delete(l.waiting, id)
		response <- bytes.Clone(line)
	}
}

// Closed is closed once the process has ended and its last frame has been handled.
func (l *Link) Closed() <-chan struct{} { return l.closed }

// Err says how the process ended. It may be called once Closed is.
func (l *Link) Err() error { return l.err }

// EndInput closes the process's input, and gives it a moment to leave by itself.
func (l *Link) EndInput() {
	l.stdin.Close()
	select {
	case <-l.process.Done():
	case <-time.After(exitWait):
	}
}

// Stop ends the process, and waits for it.
func (l *Link) Stop() { l.process.Stop() }
