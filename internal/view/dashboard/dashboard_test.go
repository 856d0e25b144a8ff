package dashboard_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"leopold/internal/cli"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"
	"leopold/internal/view/dashboard"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type event = journal.Event

// patience is far more than anything takes, even on a busy machine.
const patience = time.Minute

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"leopold": func() { os.Exit(cli.Main()) }})
}

type server struct {
	t testing.TB
	*dashboard.Dashboard
	// url has the key. home is where that leads, and client has been there.
	url, home string
	client    *http.Client
	port      int
	close     func()
}

func serve(t testing.TB, p project.Project, port int) *server {
	t.Helper()
	d, err := dashboard.Listen(p, port)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- d.Serve(ctx) }()
	s := &server{t: t, Dashboard: d, url: d.URL(), close: sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-served)
	})}
	t.Cleanup(s.close)
	s.port, err = strconv.Atoi(d.Origin()[strings.LastIndex(d.Origin(), ":")+1:])
	require.NoError(t, err)

	s.client = newClient(t)
	_, s.home = get(t, s.client, s.url)
	return s
}

// newClient keeps cookies as a browser does.
func newClient(t testing.TB) *http.Client {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &http.Client{Jar: jar, Timeout: patience}
}

// get returns the status of an address, and where it led.
func get(t testing.TB, client *http.Client, address string) (status int, led string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode, response.Request.URL.String()
}

type headers map[string]string

func (s *server) request(method, path, body string, with headers) (int, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.home+path[1:], strings.NewReader(body))
	require.NoError(s.t, err)
	for name, value := range with {
		request.Header.Set(name, value)
	}
	for _, cookie := range s.client.Jar.Cookies(request.URL) { // The jar would go by the Host header.
		request.AddCookie(cookie)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	assert.Contains(s.t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	data, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(data)
}

// A stream is the dashboard's updates, as a page gets them.
type stream struct {
	t     testing.TB
	lines *bufio.Reader
}

func (s *server) stream() *stream {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.home+"api/stream", nil)
	require.NoError(s.t, err)
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { response.Body.Close() })
	return &stream{t: s.t, lines: bufio.NewReader(response.Body)}
}

// until returns the next message that holds text.
func (s *stream) until(text string) string {
	s.t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		require.NoError(s.t, err, "waiting for %s", text)
		if data, isData := strings.CutPrefix(strings.TrimSpace(line), "data: "); isData && strings.Contains(data, text) {
			return data
		}
	}
}

func TestOnlyItsOwnPageIsServed(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Live()})
	s := serve(t, run.Project, 0)
	for _, c := range []struct {
		method, path string
		with         headers
		want         int
	}{
		{"GET", "/", nil, 200},
		{"GET", "/", headers{"Host": "localhost:8080"}, 200},
		{"GET", "/", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200},
		{"GET", "/", headers{"Host": "other.invalid:4179"}, 403},
		{"GET", "/", headers{"Host": "127.0.0.1.other.invalid"}, 403},
		{"GET", "/api/stream", headers{"Origin": "http://other.invalid"}, 403},
		{"GET", "/api/events", headers{"Sec-Fetch-Site": "same-site"}, 403},
		{"GET", "/api/stop", nil, 405},
		{"GET", "/api/items/nothing/diff", nil, 404},
		{"POST", "/api/stop", headers{"Origin": "null"}, 403},
		{"POST", "/api/stop", headers{"Origin": "http://127.0.0.1:1"}, 403},
	} {
		status, _ := s.request(c.method, c.path, `{"text": "x"}`, c.with)
		assert.Equal(t, c.want, status, "%+v", c)
	}
	assert.False(t, inbox.StopRequested(run.Project))
	assert.Empty(t, inbox.Read(run.Project))

	status, _ := s.request("POST", "/api/stop", "", headers{"Origin": s.Origin()})
	assert.Equal(t, http.StatusNoContent, status)
	assert.True(t, inbox.StopRequested(run.Project))
}

func TestWhatCannotBeDoneIsRefusedWithItsReason(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Crashed()})
	s := serve(t, run.Project, 0)
	for _, c := range [][3]string{
		{"stop", "", "no run is live"},
		{"answer", `{"item": 1, "text": "Yes."}`, "no question is waiting"},
		{"steer", `{"text": " "}`, "empty"},
		{"steer", `{"text": 1}`, "not JSON"},
	} {
		status, reason := s.request("POST", "/api/"+c[0], c[1], nil)
		assert.GreaterOrEqual(t, status, 400)
		assert.Contains(t, reason, c[2])
	}
	assert.False(t, inbox.StopRequested(run.Project), "it would end the next run")

	_, err := dashboard.Listen(run.Project, s.port)
	assert.ErrorIs(t, err, dashboard.ErrPortInUse)
}

func TestAnUpdateCostsOnlyWhatIsNew(t *testing.T) {
	run := journaltest.Large(t, 500, 5000)
	updates := serve(t, run.Project, 0).stream()
	assert.Greater(t, len(updates.until(`"whole":true`)), 100_000)

	run.Record(event{Name: journal.Cost, Index: 500, USD: 1}, event{Name: journal.Warning, Text: "news"})
	assert.Less(t, len(updates.until("Warning: news")), 2000)
	run.Finish(journal.Finished{Number: 500})
	assert.Less(t, len(updates.until(`"title":"Delete the old router","kind":"work","state":"done"`)), 2000)
}

func TestTheFeedIsReadBackwardsAPageAtATime(t *testing.T) {
	run := journaltest.Large(t, 150, 1500)
	s := serve(t, run.Project, 0)
	read := func(query url.Values) (page struct {
		Entries []struct{ N, Index int }
		More    bool
	},
	) {
		_, body := s.request("GET", "/api/events?"+query.Encode(), "", nil)
		require.NoError(t, json.Unmarshal([]byte(body), &page))
		return page
	}
	latest := read(url.Values{"topics": {"checks"}})
	require.Len(t, latest.Entries, 50)
	assert.True(t, latest.More)
	assert.Equal(t, 100, latest.Entries[0].Index)

	earlier := latest
	for range 2 {
		earlier = read(url.Values{"topics": {"checks"}, "before": {strconv.Itoa(earlier.Entries[0].N)}})
	}
	assert.Len(t, earlier.Entries, 49)
	assert.False(t, earlier.More)
	assert.Len(t, read(url.Values{"item": {string(run.Item(7).ID)}, "topics": {"checks reviews"}}).Entries, 2)
}

func TestThePictureSurvivesArchivingAndStartsAgainWithANewRun(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	updates := serve(t, run.Project, 0).stream()
	updates.until(`"condition":"unstarted"`)
	run.Record(event{Name: journal.RunStart}, event{Name: journal.Cost, Role: "worker", USD: 2})
	updates.until(`"spent_by_role":{"worker":2}`)

	run.Archive()
	assert.Contains(t, updates.until(`"whole":true`), `"spent_by_role":{"worker":2}`)
	run.ID = "run-2"
	run.Record(event{Name: journal.RunStart})
	assert.Contains(t, updates.until(`"whole":true`), `"spent_by_role":{}`)
}

func TestTheTimelineLeavesOutThePauseBetweenSittings(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	working := event{Name: journal.PhaseChange, Index: 1, Phase: journal.Working}
	run.Record(event{Name: journal.RunStart}, working, event{Name: journal.Stop})
	run.Now = run.Now.Add(8 * time.Hour)
	run.Record(event{Name: journal.Steer}, event{Name: journal.RunStart}, working, event{Name: journal.Activity, Index: 1})
	run.Save(journal.State{Public: journaltest.Crashed()})
	assert.Regexp(t, `"open":\[\].*"from":1,"to":2},{[^}]*"from":3,"to":4}\]`, serve(t, run.Project, 0).stream().until("whole"))
}

func TestCredentialsInThePlanAreMasked(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	run := journaltest.New(t, "- [ ] Use "+token+"\n  and "+token+"\n")
	s := serve(t, run.Project, 0)
	_, details := s.request("GET", "/api/items/"+string(run.Item(1).ID), "", nil)
	for _, sent := range []string{s.stream().until("whole"), details} {
		assert.Contains(t, sent, "Use ")
		assert.NotContains(t, sent, token)
	}
}
