// Package ntfytest runs a real ntfy server on loopback, and plays the phone that subscribes to it.
package ntfytest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/proc"
)

// A Server is ntfy, with its files in a scratch directory.
type Server struct {
	// URL has no path.
	URL string

	t               testing.TB
	program, config string
	process         *proc.Process
}

// Start starts a server, which the test's end stops. Settings are lines of its server.yml.
// The test is skipped if `make ntfy` has not installed ntfy, and it is not on PATH either.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	installed, _ := rehearsal.Installed("ntfy")
	program, err := proc.LookPath(cmp.Or(installed, "ntfy"))
	if err != nil {
		t.Skip("ntfy is not installed; see `make ntfy`")
	}

	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())

	dir := t.TempDir()
	config := filepath.Join(dir, "server.yml")
	s := &Server{URL: "http://" + free.Addr().String(), t: t, program: program, config: config}
	settings = append(settings,
		"listen-http: "+free.Addr().String(),
		"cache-file: "+filepath.Join(dir, "cache.db"),
		"auth-file: "+filepath.Join(dir, "users.db"),
		"visitor-request-limit-exempt-hosts: 127.0.0.1")
	require.NoError(t, os.WriteFile(s.config, []byte(strings.Join(settings, "\n")), 0o600))

	s.Resume()
	t.Cleanup(s.Stop)
	return s
}

// Resume starts a stopped server, with the messages that it had.
func (s *Server) Resume() {
	var err error
	s.process, err = proc.Start(proc.Command{Name: s.program, Args: []string{"serve", "--config", s.config}})
	require.NoError(s.t, err)

	require.Eventually(s.t, func() bool {
		_, err := s.request(http.MethodGet, s.URL+"/v1/health", "")
		return err == nil
	}, time.Minute, 20*time.Millisecond)
}

// Stop ends the server.
func (s *Server) Stop() { s.process.Stop() }

// Admin runs one of ntfy's commands for users and their access, with the password that it may ask for.
func (s *Server) Admin(password string, args ...string) {
	env := []string{"NTFY_CONFIG_FILE=" + s.config, "NTFY_PASSWORD=" + password}
	require.NoError(s.t, proc.Run(s.t.Context(), proc.Command{Name: s.program, Args: args, Env: env}))
}

// A Notice is a message as a phone gets it.
type Notice struct {
	Title, Message string
	Actions        []Button
}

// A Button is an action that makes a request.
type Button struct{ Label, URL, Method, Body string }

// Notices returns the messages of the topic at an address.
func (s *Server) Notices(topic string) []Notice {
	body, err := s.request(http.MethodGet, topic+"/json?poll=1", "")
	require.NoError(s.t, err)

	var notices []Notice
	for line := range bytes.Lines(body) {
		var notice Notice
		require.NoError(s.t, json.Unmarshal(line, &notice))
		notices = append(notices, notice)
	}
	return notices
}

// Tap does what the phone's app does.
func (s *Server) Tap(b Button) {
	_, err := s.request(b.Method, b.URL, b.Body)
	require.NoError(s.t, err)
}

func (*Server) request(method, address, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(context.Background(), method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s", method, address, response.Status)
	}
	return io.ReadAll(response.Body)
}
