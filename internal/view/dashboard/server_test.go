package dashboard_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/view/dashboard"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A stream is the dashboard's updates, as a page gets them.
type stream struct {
	t      testing.TB
	socket *websocket.Conn
}

func (s *server) stream() *stream {
	s.t.Helper()
	options := &websocket.DialOptions{HTTPClient: s.client}
	//nolint:bodyclose // The socket is the body.
	socket, _, err := websocket.Dial(s.t.Context(), s.home+"api/stream", options)
	require.NoError(s.t, err)
	socket.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = socket.CloseNow() })
	return &stream{s.t, socket}
}

// until returns the next message that holds text.
func (s *stream) until(text string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		_, message, err := s.socket.Read(ctx)
		require.NoError(s.t, err, "waiting for %s", text)
		if strings.Contains(string(message), text) {
			return string(message)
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

	status, _ := s.request("POST", "/api/stop", "{}", headers{"Origin": s.Origin()})
	assert.Equal(t, http.StatusOK, status)
	assert.True(t, inbox.StopRequested(run.Project))
}

func TestWhatCannotBeDoneIsRefusedWithItsReason(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{Public: journaltest.Crashed()})
	s := serve(t, run.Project, 0)
	for _, c := range [][3]string{
		{"stop", "{}", "no run is live"},
		{"answer", `{"id": "a", "text": "Yes."}`, "no longer open"},
		{"revise", `{"id": "` + string(run.Item(1).ID) + `", "key": "old", "text": "Again."}`, "undone since"},
		{"undo", `{"id": "nothing"}`, "no longer in the plan"},
		{"seen", `{"key": "nothing"}`, "no longer in the plan"},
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
	whole := updates.until(`"whole":true`)
	assert.Greater(t, len(whole), 100_000)
	if !strings.Contains(whole, `"spans"`) {
		updates.until(`"spans"`)
	}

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

func TestTheSpendSurvivesArchivingAndStartsAgainWithANewRun(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	s := serve(t, run.Project, 0)
	updates := s.stream()
	updates.until(`"condition":"unstarted"`)
	run.Record(event{Name: journal.RunStart}, event{Name: journal.Cost, Role: "worker", USD: 2})
	const spent = `"shares":[{"role":"worker","spent_usd":2,`
	updates.until(spent)

	run.Archive()
	updates.until(`"retimed":true`)
	assert.Contains(t, s.stream().until(`"whole":true`), spent)
	run.ID = "run-2"
	run.Record(event{Name: journal.RunStart})
	updates.until(`"shares":[]`)
}

func TestTheTimelineLeavesOutThePauseBetweenSittings(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	working := event{Name: journal.PhaseChange, Index: 1, Phase: journal.Working}
	run.Record(event{Name: journal.RunStart}, working, event{Name: journal.Stop})
	run.Now = run.Now.Add(8 * time.Hour)
	run.Record(event{Name: journal.Steer}, event{Name: journal.RunStart}, working, event{Name: journal.Activity, Index: 1})
	run.Save(journal.State{Public: journaltest.Crashed()})
	assert.Regexp(t, `"from":1,"to":2},{[^}]*"from":3,"to":4}\]`, serve(t, run.Project, 0).stream().until(`"spans"`))
}

func TestCredentialsInThePlanAreMasked(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	run := journaltest.New(t, "- [ ] Use "+token+"\n  and "+token+"\n")
	s := serve(t, run.Project, 0)
	_, details := s.request("GET", "/api/items/"+string(run.Item(1).ID), "", nil)
	for _, sent := range []string{s.stream().until("whole"), details} {
		assert.Contains(t, sent, "[masked]")
		assert.NotContains(t, sent, token)
	}
}
