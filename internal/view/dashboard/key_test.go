package dashboard_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"

	"github.com/stretchr/testify/assert"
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

func TestANewStartNeedsItsNewAddressAndKeepsWhatWasTyped(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	s := serve(t, run.Project, 0)
	page := openBrowser(t).show(s)
	page.typeIn("#steer input", "Go slow")

	s.close()
	page.see("#offline", "open the address that it printed")
	again := serve(t, run.Project, s.port)
	page.reload()
	page.see("h1", "needs its key")

	page.show(again)
	assert.Equal(t, "Go slow", page.value("#steer input"))
}
