package claude

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"leopold/internal/debug"
	"leopold/internal/proc"
)

const (
	maxFrame = 64 << 20
	// drainTime is how long output is still read once the process has ended: a child may hold the pipe for ever.
	drainTime = 500 * time.Millisecond
)

var errFrameTooBig = errors.New("it sent a frame of more than 64 MiB")

// A link is a Claude Code process and the lines of JSON that pass to and from it.
type link struct {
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
	waiting map[string]chan *response[json.RawMessage]
}

func connect(command proc.Command) (*link, error) {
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

	return &link{
		process: process,
		stdin:   stdin,
		stdout:  stdout,
		peer:    "claude " + strconv.Itoa(process.PID()),
		outbox:  make(chan []byte, 64),
		closed:  make(chan struct{}),
		waiting: map[string]chan *response[json.RawMessage]{},
	}, nil
}

// serve passes each frame but the responses to handle, in order, until the process ends.
// The line is valid only until handle returns.
func (l *link) serve(handle func(header, []byte)) {
	defer close(l.closed)
	go l.write()

	err := readFrames(l.stdout, func(line []byte) {
		h := decode[header](line)
		// A secret that is split between two pieces of a streamed reply cannot be masked. The whole reply follows.
		if h.Event.Type != "content_block_delta" {
			debug.Received(l.peer, line)
		}

		if h.Type == "control_response" {
			l.deliver(decode[control[struct{}, json.RawMessage]](line).Response)
		} else {
			handle(h, line)
		}
	})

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

// readFrames keeps a long line only while it is handled, so that one big frame does not make a session big.
func readFrames(r io.Reader, handle func(line []byte)) error {
	reader := bufio.NewReaderSize(r, 32<<10)
	var long []byte

	for {
		part, err := reader.ReadSlice('\n')
		switch {
		case len(long)+len(part) > maxFrame+len("\n"):
			return errFrameTooBig
		case errors.Is(err, bufio.ErrBufferFull):
			long = append(long, part...)
		case err != nil:
			return err
		case long == nil:
			handle(part)
		default:
			handle(append(long, part...))
			long = nil
		}
	}
}

// write runs apart from the senders, so that a process that has stopped reading holds none of them up.
func (l *link) write() {
	for {
		select {
		case line := <-l.outbox:
			_, _ = l.stdin.Write(line) // It fails only once the process is ending, which serve reports.
		case <-l.process.Done():
			_ = l.stdout.SetReadDeadline(time.Now().Add(drainTime)) // It fails only if serve has finished.
			return
		}
	}
}

func (l *link) send(frame any) error {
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

var errClosed = errors.New("the process has ended")

// call makes a control request and waits for its response.
func call[Body any](ctx context.Context, l *link, r request) (Body, error) {
	var none Body
	replies := make(chan *response[json.RawMessage], 1)
	l.mu.Lock()
	l.lastID++
	id := strconv.Itoa(l.lastID)
	l.waiting[id] = replies
	l.mu.Unlock()

	if err := l.send(control[request, struct{}]{Type: "control_request", RequestID: id, Request: &r}); err != nil {
		return none, err
	}

	select {
	case reply := <-replies:
		if reply.Subtype != "success" {
			return none, fmt.Errorf("%s: %s", r.Subtype, reply.Error)
		}
		return decode[Body](reply.Body), nil
	case <-l.closed:
		return none, errClosed
	case <-ctx.Done():
		return none, fmt.Errorf("%s: %w", r.Subtype, context.Cause(ctx))
	}
}

func (l *link) deliver(reply *response[json.RawMessage]) {
	if reply == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if replies, ok := l.waiting[reply.RequestID]; ok {
		delete(l.waiting, reply.RequestID)
		replies <- reply
	}
}

// reply answers a control request from Claude Code.
func (l *link) reply(id string, a answer, err error) {
	r := &response[answer]{Subtype: "success", RequestID: id, Body: a}
	if err != nil {
		r.Subtype = "error"
		r.Error = err.Error()
	}
	_ = l.send(control[struct{}, answer]{Type: "control_response", Response: r}) // An answer always encodes.
}
