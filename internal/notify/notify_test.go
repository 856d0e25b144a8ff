package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secretPath = "/services/T00/s3cr3tpath"

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func notifierFor(t *testing.T, handler http.HandlerFunc) *Notifier {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(environment{webhookVariable: server.URL + secretPath}.get)
}

// posted sends the notice and returns the request's body.
func posted(t *testing.T, notice Notice) []byte {
	t.Helper()
	bodies := make(chan []byte, 1)
	n := notifierFor(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	})
	require.NoError(t, n.Send(t.Context(), notice))
	return <-bodies
}

func TestOnePayloadServesEveryService(t *testing.T) {
	body := posted(t, Notice{Title: "Needs you", Body: "Drop <it> & go?", Reason: "escalation", Project: "shop"})
	assert.JSONEq(t, `{
		"title": "shop: Needs you", "body": "Drop <it> & go?", "source": "leopold", "reason": "escalation", "project": "shop",
		"text": "shop: Needs you\nDrop &lt;it&gt; &amp; go?", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
		"content": "`+"```"+`\nshop: Needs you\nDrop <it> & go?\n`+"```"+`", "allowed_mentions": {"parse": []}, "flags": 4
	}`, string(body))
}

func TestTextStaysText(t *testing.T) {
	var got payload
	require.NoError(t, json.Unmarshal(posted(t, Notice{Title: "a\nb\x1b[31m", Body: "<!channel> @everyone ````` [x](https://e.test)"}), &got))
	assert.Equal(t, "a b", got.Title)
	assert.NotContains(t, got.Text, "<!channel>")
	assert.NotContains(t, got.Text+got.Content, "@everyone")
	assert.Equal(t, 2, strings.Count(got.Content, "```"), "only the fences of the block itself")
}

func TestLongTextFitsEachServiceAndKeepsItsEnd(t *testing.T) {
	for _, unit := range []string{"x", "&", "😀", "`", `"`, "@all"} {
		body := posted(t, Notice{Title: strings.Repeat(unit, 999), Body: strings.Repeat(unit, 99_999) + " next: leopold run"})
		var got payload
		require.NoError(t, json.Unmarshal(body, &got))
		assert.True(t, utf8.Valid(body), unit)
		assert.Less(t, len(body), 32<<10, unit)
		assert.LessOrEqual(t, len(got.Body), 4096, unit)
		assert.LessOrEqual(t, utf16Length(got.Text), 4000, unit)
		assert.LessOrEqual(t, utf16Length(got.Content), 2000, unit)
		for _, field := range []string{got.Body, got.Text, got.Content} {
			assert.Contains(t, field, "next: leopold run", unit)
		}
	}
}

func TestCredentialsAreMaskedEvenWhereTheTextIsCut(t *testing.T) {
	token := "ghp_" + strings.Repeat("Q7", 18)
	body := posted(t, Notice{Title: strings.Repeat("x", titleWidth-25) + " " + token, Body: "renew " + token, Project: token})
	assert.NotContains(t, string(body), "Q7Q7")
}

func TestAPassingFailureIsRetried(t *testing.T) {
	var calls atomic.Int32
	n := notifierFor(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	require.NoError(t, n.Send(t.Context(), Notice{Title: "t"}))
	assert.EqualValues(t, 2, calls.Load())
}

func TestATryThatHangsIsFollowedByAnother(t *testing.T) {
	var calls atomic.Int32
	n := notifierFor(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if calls.Add(1) == 1 {
			<-r.Context().Done()
		}
	})
	n.attemptLimit = time.Second
	require.NoError(t, n.Send(t.Context(), Notice{Title: "t"}))
	assert.Greater(t, calls.Load(), int32(1))
}

// replyRaw answers with those bytes, which need not be HTTP, and hangs up.
func replyRaw(reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(connection, reply)
			connection.Close()
		}
	}
}

func TestFailuresAreReportedWithoutTheAddress(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	silent := notifierFor(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	silent.timeLimit = 100 * time.Millisecond

	untrusted := httptest.NewTLSServer(nil)
	t.Cleanup(untrusted.Close)
	at := func(host string) *Notifier { return New(environment{webhookVariable: host + secretPath}.get) }

	for _, c := range []struct {
		want     string
		notifier *Notifier
	}{
		{"404 Not Found", notifierFor(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, http.StatusNotFound) })},
		{"302 Found", notifierFor(t, replyRaw("HTTP/1.1 302 Found\r\nLocation: /login\r\n\r\n"))},
		{"429 Too Many Requests", notifierFor(t, replyRaw("HTTP/1.1 429 Later\r\nRetry-After: 600\r\n\r\n"))},
		{"no valid reply", notifierFor(t, replyRaw("HTTP/1.1 307 Moved\r\nLocation: http://127.0.0.1:x"+secretPath+"\r\n\r\n"))},
		{"no valid reply", notifierFor(t, replyRaw("POST "+secretPath+" HTTP/1.1\r\n\r\n"))},
		{"hung up", notifierFor(t, replyRaw(""))},
		{"not delivered within", silent},
		{"certificate is not trusted", at(untrusted.URL)},
		{"connection refused", at(closed.URL)},
		{"is not a URL", at("127.0.0.1")},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			err := c.notifier.Send(t.Context(), Notice{Title: "t"})
			require.ErrorContains(t, err, c.want)
			assert.NotContains(t, err.Error(), "s3cr3t")
			assert.NotContains(t, err.Error(), "127.0.0.1")
		})
	}
}

func TestABannerIsShownOnlyWhereADesktopAlreadyRuns(t *testing.T) {
	runtimeDir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(runtimeDir, "bus"), nil, 0o600))
	for name, c := range map[string]struct {
		goos  string
		env   environment
		shown bool
	}{
		"headless":              {"linux", environment{}, false},
		"a display with no bus": {"linux", environment{"DISPLAY": ":0"}, true},
		"a bus yet to launch":   {"linux", environment{"DISPLAY": ":0", "DBUS_SESSION_BUS_ADDRESS": "autolaunch:"}, true},
		"a server's bus":        {"linux", environment{"XDG_RUNTIME_DIR": runtimeDir}, false},
		"X11":                   {"linux", environment{"DISPLAY": ":0", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/b"}, true},
		"Wayland":               {"linux", environment{"WAYLAND_DISPLAY": "w", "XDG_RUNTIME_DIR": runtimeDir}, true},
		"a Mac's terminal":      {"darwin", environment{"TERM_PROGRAM": "tmux"}, true},
		"a Mac with no screen":  {"darwin", environment{}, false},
	} {
		_, shown := banner(c.goos, c.env.get, "t", "b")
		assert.Equal(t, c.shown, shown, name)
	}
}

func TestABannersTextIsNeitherOptionNorMarkup(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\nprintf '%s\\n' \"$DBUS_SESSION_BUS_ADDRESS\" \"$@\" >\"$0.args\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notify-send"), []byte(script), 0o755))
	t.Setenv("PATH", dir)
	env := environment{"DISPLAY": ":0", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/b"}

	require.NoError(t, showBanner(t.Context(), "linux", env.get, Notice{Title: "--wait", Body: `<b>C:\new</b>`}))
	args, err := os.ReadFile(filepath.Join(dir, "notify-send.args"))
	require.NoError(t, err)
	assert.Equal(t, "unix:path=/b\n--app-name=Leopold\n--\n--wait\n&lt;b&gt;C:\\\\new&lt;/b&gt;\n", string(args))
}
