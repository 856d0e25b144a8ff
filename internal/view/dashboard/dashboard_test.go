package dashboard_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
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
	t     testing.TB
	url   string
	port  int
	close func()
}

func serve(t testing.TB, p project.Project, port int) *server {
	t.Helper()
	d, err := dashboard.Listen(p, port)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- d.Serve(ctx) }()
	s := &server{t: t, url: d.URL(), close: sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-served)
	})}
	t.Cleanup(s.close)
	s.port, err = strconv.Atoi(s.url[strings.LastIndex(s.url, ":")+1:])
	require.NoError(t, err)
	return s
}

type headers map[string]string

func (s *server) request(method, path, body string, with headers) (int, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	for name, value := range with {
		request.Header.Set(name, value)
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
	t      testing.TB
	lines  *bufio.Reader
	secret string
}

func (s *server) stream() *stream {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"/api/stream", nil)
	require.NoError(s.t, err)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { response.Body.Close() })
	updates := &stream{t: s.t, lines: bufio.NewReader(response.Body)}
	updates.secret = updates.until("")
	return updates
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
	secret := s.stream().secret
	for _, c := range []struct {
		method, path string
		with         headers
		want         int
	}{
		{"GET", "/", nil, 200},
		{"GET", "/", headers{"Host": "localhost:8080"}, 200},
		{"GET", "/", headers{"Sec-Fetch-Site": "cross-site"}, 200},
		{"GET", "/", headers{"Host": "other.invalid:4179"}, 403},
		{"GET", "/", headers{"Host": "127.0.0.1.other.invalid"}, 403},
		{"GET", "/api/stream", headers{"Origin": "http://other.invalid"}, 403},
		{"GET", "/api/events", headers{"Sec-Fetch-Site": "same-site"}, 403},
		{"GET", "/api/stop", nil, 405},
		{"GET", "/api/items/nothing/diff", nil, 404},
		{"POST", "/api/stop", headers{"Origin": s.url}, 403},
		{"POST", "/api/stop", headers{"X-Leopold-Secret": "a guess"}, 403},
		{"POST", "/api/stop", headers{"X-Leopold-Secret": secret, "Origin": "null"}, 403},
		{"POST", "/api/stop", headers{"X-Leopold-Secret": secret, "Origin": "http://127.0.0.1:1"}, 403},
		{"POST", "/api/steer", nil, 403},
		{"POST", "/api/answer", nil, 403},
	} {
		status, _ := s.request(c.method, c.path, `{"text": "x"}`, c.with)
		assert.Equal(t, c.want, status, "%+v", c)
	}
	assert.False(t, inbox.StopRequested(run.Project))
	assert.Empty(t, inbox.Read(run.Project))

	status, _ := s.request("POST", "/api/stop", "", headers{"X-Leopold-Secret": secret, "Origin": s.url})
	assert.Equal(t, http.StatusNoContent, status)
	assert.True(t, inbox.StopRequested(run.Project))
}

func TestWhatCannotBeDoneIsRefusedWithItsReason(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Crashed()})
	s := serve(t, run.Project, 0)
	own := headers{"X-Leopold-Secret": s.stream().secret}
	for _, c := range [][3]string{
		{"stop", "", "no run is live"},
		{"answer", `{"item": 1, "text": "Yes."}`, "no question is waiting"},
		{"steer", `{"text": " "}`, "empty"},
		{"steer", `{"text": 1}`, "not JSON"},
	} {
		status, reason := s.request("POST", "/api/"+c[0], c[1], own)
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
