package dashboard_test

import (
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A tunnel passes bytes from another port to a dashboard's, as `ssh -L` does.
type tunnel struct {
	// url is the printed address, with the tunnel's end in it.
	url string
	// flow is locked while nothing passes, as when the far end is suspended.
	flow sync.RWMutex

	mu   sync.Mutex
	open []net.Conn
}

func forward(t *testing.T, s *server) *tunnel {
	address, err := url.Parse(s.url)
	require.NoError(t, err)
	far := address.Host
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address.Host = strings.Replace(listener.Addr().String(), "127.0.0.1", "localhost", 1)

	tunnel := &tunnel{url: address.String()}
	t.Cleanup(func() {
		listener.Close()
		tunnel.cut()
	})
	go func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			tunnel.join(t, in, far)
		}
	}()
	return tunnel
}

func (tn *tunnel) join(t *testing.T, in net.Conn, far string) {
	out, err := new(net.Dialer).DialContext(t.Context(), "tcp", far)
	if err != nil {
		in.Close()
		return
	}

	tn.mu.Lock()
	defer tn.mu.Unlock()
	tn.open = append(tn.open, in)
	go tn.pass(in, out)
	go tn.pass(out, in)
}

func (tn *tunnel) pass(from, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		tn.flow.RLock()
		_, _ = to.Write(buffer[:n]) // If that end has gone, so will this one.
		tn.flow.RUnlock()
		if err != nil {
			return
		}
	}
}

// cut ends the connections that are open.
func (tn *tunnel) cut() {
	tn.mu.Lock()
	defer tn.mu.Unlock()
	for _, connection := range tn.open {
		connection.Close()
	}
	tn.open = nil
}

// reconnect has a page lose its connection and find it again.
func (tn *tunnel) reconnect(page *browser) {
	page.t.Helper()
	tn.flow.Lock()
	tn.cut()
	page.see("#offline", "Lost touch")
	tn.flow.Unlock()
	page.seeNo("#offline")
}
