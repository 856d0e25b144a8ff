package dashboard_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithoutTheKeyNothingCanBeReadOrDone(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	s := serve(t, run.Project, 0)

	for _, address := range []string{s.Origin(), s.Origin() + "/?key=", s.url + "X", s.Origin() + "/api/stream", s.home} {
		status, led := get(t, newClient(t), address)
		assert.Equal(t, http.StatusUnauthorized, status, address)
		assert.Equal(t, address, led)
	}

	s.client = newClient(t) // It knows the address in the person's address bar, and no more.
	for _, request := range []string{"GET /api/stream", "GET /api/events", "POST /api/stop", "POST /api/steer"} {
		method, path, _ := strings.Cut(request, " ")
		status, _ := s.request(method, path, `{"text": "x"}`, headers{"Cookie": "leopold=a-guess"})
		assert.Equal(t, http.StatusUnauthorized, status, request)
	}
	assert.False(t, inbox.StopRequested(run.Project))
	assert.Empty(t, inbox.Read(run.Project))
}

func TestTheAddressForACommandLineWorksOnce(t *testing.T) {
	s := serve(t, journaltest.New(t, "").Project, 0)
	address := s.OneUseURL()
	assert.NotEqual(t, s.url, address)

	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		status, _ := get(t, newClient(t), address)
		assert.Equal(t, want, status)
	}
}

func TestTheKeyLeavesTheAddressBarAndReachesNoOtherPort(t *testing.T) {
	first := serve(t, journaltest.New(t, "- [ ] The first project\n").Project, 0)
	second := serve(t, journaltest.New(t, "- [ ] The second project\n").Project, 0)
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "leopold", Value: "theirs"})
		_, _ = io.WriteString(w, "Cookies: ["+r.Header.Get("Cookie")+"]")
	}))
	t.Cleanup(neighbour.Close)

	page := openBrowser(t)
	page.visit(first.Origin())
	page.see("h1", "needs its key")

	page.visit(first.url)
	page.see("#plan", "The first project")
	assert.NotContains(t, page.address(), "key")
	assert.Empty(t, evaluate[string](page, "document.cookie"))
	page.visit(second.url)
	page.see("#plan", "The second project")
	page.visit(neighbour.URL)
	page.see("body", "Cookies: []")

	page.visit(first.Origin())
	page.see("#plan", "The first project")
}

func TestThePageWorksThroughAForwardedPort(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	tunnel := forward(t, serve(t, run.Project, 0))

	page := openBrowser(t)
	page.visit(tunnel.url)
	page.see("#plan", "Add a")
	assert.Contains(t, page.address(), "localhost")
	page.click("#stop")
	page.see("h1", "Stopping")
}

// A tunnel passes bytes from another port to a dashboard's, as `ssh -L` does.
type tunnel struct {
	url string
}

func forward(t *testing.T, s *server) *tunnel {
	address, err := url.Parse(s.url)
	require.NoError(t, err)
	far := address.Host
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address.Host = strings.Replace(listener.Addr().String(), "127.0.0.1", "localhost", 1)

	var accepting sync.WaitGroup
	t.Cleanup(accepting.Wait)
	t.Cleanup(func() { listener.Close() })
	accepting.Go(func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			out, err := new(net.Dialer).DialContext(t.Context(), "tcp", far)
			if err != nil {
				in.Close()
				continue
			}
			go pass(in, out)
			go pass(out, in)
		}
	})
	return &tunnel{url: address.String()}
}

func pass(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(to, from) // Either end may go at any time.
}
