// Package rehearsal is a scripted model on loopback, which speaks the Messages API and the Responses API.
// The real Claude Code and Codex talk to it in the demo, in doctor's self-test, and in the tests and benchmarks.
package rehearsal

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A Server answers each request with its script's reply, and records the call.
type Server struct {
	// URL is the base address of the API.
	URL string

	http *http.Server

	mu       sync.Mutex
	script   Script
	calls    []Call
	statuses map[string]string
}

// Serve starts a server. A nil script leaves every call to the stock model; see Script.
func Serve(script Script) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}

	s := &Server{URL: "http://" + listener.Addr().String(), script: script, statuses: map[string]string{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(readCall, Reply.write))
	mux.Handle("POST /v1/responses", s.handler(readResponsesCall, Reply.writeResponse))
	mux.HandleFunc("GET /chatgpt/api/codex/accounts/check", describeAccount)
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It returns only when the server is closed.
	return s, nil
}

// Close stops the server, and with it any reply that is stalled.
func (s *Server) Close() { s.http.Close() }

// Play replaces the script.
func (s *Server) Play(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Calls returns the requests so far, in the order in which they came.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// handler serves one API, given how to read its requests and write its replies.
func (s *Server) handler(
	read func(body []byte, header http.Header) (Call, error),
	write func(Reply, context.Context, http.ResponseWriter, Call),
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client has gone.
		}
		call, err := read(body, r.Header)
		if err != nil {
			write(Reply{Code: http.StatusBadRequest, Text: err.Error()}, r.Context(), w, call)
			return
		}

		reply := s.answer(call)
		if sleep(r.Context(), reply.Delay) {
			write(reply, r.Context(), w, call)
		}
	}
}

func (s *Server) answer(call Call) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()

	call.Status = s.statuses[call.Item]
	s.calls = append(s.calls, call)

	var reply Reply
	if s.script != nil {
		reply = s.script(call)
	}
	if reply.blank() {
		given := reply
		reply = stock(call)
		reply.Delay = given.Delay
		reply.Header = given.Header
	}

	if reply.status != "" {
		s.statuses[call.Item] = reply.status
	}
	return reply
}

// sleep reports whether the client was still there after d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
