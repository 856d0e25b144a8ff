// Package relay brings the hooks of an agent that can only run a command back to the session that started it.
//
// The command is Leopold's own. It posts its input to a port on loopback, and prints the answer.
package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// Subcommand is the word with which this program must be made to call Forward.
	Subcommand = "relay"
	// Variable holds a session's address. It is not on the command line, where other users could read it.
	Variable = "LEOPOLD_RELAY"
)

// Command returns the hook, for a shell to run.
func Command() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find leopold itself, for the guard's hook: %w", err)
	}
	quoted, err := syntax.Quote(self, syntax.LangBash)
	if err != nil {
		return "", fmt.Errorf("quote the path of leopold itself: %w", err)
	}
	return "exec " + quoted + " " + Subcommand, nil
}

// Forward is the hook: it passes input to the session that the environment names, and its answer to output.
func Forward(ctx context.Context, input io.Reader, output io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv(Variable), input)
	if err != nil {
		return fmt.Errorf("read %s: %w", Variable, err)
	}

	// A transport of its own uses no proxy, and its errors leave out the address.
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("reach the run: %w", err)
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return errors.New("reach the run: " + response.Status)
	}
	_, err = io.Copy(output, response.Body)
	return err
}

// An Answer returns a hook's output for its input. The context ends when the hook or the Server does.
type Answer func(ctx context.Context, input []byte) []byte

// A Server answers the hooks of one session, each on its own goroutine.
type Server struct {
	// Origin is the server's address without the secret. All requests to it are turned away.
	Origin string

	secret string
	answer Answer
	http   *http.Server

	// mu is held for reading during each answer.
	mu     sync.RWMutex
	closed bool
}

// Listen starts a server. The caller closes it.
func Listen(answer Answer) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on loopback for the guard's hook: %w", err)
	}

	s := &Server{Origin: "http://" + listener.Addr().String(), secret: rand.Text(), answer: answer}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /"+s.secret, s.serve)
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It returns only when the server is closed.
	return s, nil
}

// Env returns the entry that the hook needs in its environment.
func (s *Server) Env() string { return Variable + "=" + s.Origin + "/" + s.secret }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.RLock()
	defer s.mu.RUnlock()

	input, err := io.ReadAll(r.Body)
	if err != nil || s.closed {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write(s.answer(r.Context(), input)) // It fails only if the hook has gone.
}

// Close fails the hooks that are waiting, and returns once no answer is under way.
func (s *Server) Close() {
	s.http.Close()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}
