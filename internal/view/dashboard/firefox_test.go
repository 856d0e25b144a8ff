package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"leopold/internal/disk"
	"leopold/internal/proc"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
)

// firefoxSettings make scrolling end at once, and keep the browser from calling its makers.
const firefoxSettings = `user_pref("general.smoothScroll", false);
user_pref("network.dns.disabled", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// firefox drives a page through WebDriver BiDi, which Firefox speaks with no driver in between.
type firefox struct {
	t       testing.TB
	socket  *websocket.Conn
	sent    int
	context string
}

type fields = map[string]any

func startFirefox(t *testing.T) *firefox {
	t.Helper()
	path := findBrowser(t, "FIREFOX", "firefox-esr", "firefox")
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))

	process, err := proc.Start(proc.Command{
		Name: path,
		Args: []string{"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"},
		Env:  append(os.Environ(), "HOME="+profile),
	})
	require.NoError(t, err)
	t.Cleanup(process.Stop)

	var server struct {
		Port int `json:"ws_port"`
	}
	listens := func() bool {
		return disk.ReadJSON(filepath.Join(profile, "WebDriverBiDiServer.json"), &server) == nil && server.Port != 0
	}
	require.Eventually(t, listens, patience, 20*time.Millisecond)

	address := fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port)
	socket, _, err := websocket.Dial(t.Context(), address, nil) //nolint:bodyclose // The socket is the body.
	require.NoError(t, err)
	socket.SetReadLimit(-1)

	f := &firefox{t: t, socket: socket}
	f.must("session.new", fields{"capabilities": fields{}})
	t.Cleanup(func() {
		_, _ = f.send("browser.close", fields{}) // It may go before it answers, and Stop sees to the rest.
		select {
		case <-process.Done():
		case <-time.After(patience):
		}
	})
	return f
}

// open returns a new page, in front of the others. Only one is driven at a time.
func (f *firefox) open(t *testing.T) *browser {
	f.t = t
	f.context = f.must("browsingContext.create", fields{"type": "tab"}).Context
	f.must("browsingContext.setViewport", fields{"context": f.context, "viewport": fields{"width": 1280, "height": 900}})
	t.Cleanup(func() { f.must("browsingContext.close", fields{"context": f.context}) })
	return &browser{t, f}
}

type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

func (f *firefox) send(method string, params fields) (bidiResult, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	f.sent++
	var reply struct {
		Message string
		Result  bidiResult
	}
	err := wsjson.Write(ctx, f.socket, fields{"id": f.sent, "method": method, "params": params})
	if err == nil {
		err = wsjson.Read(ctx, f.socket, &reply) // No events have been asked for, so this is the reply.
	}

	switch {
	case reply.Message != "":
		err = errors.New(reply.Message)
	case reply.Result.ExceptionDetails != nil:
		err = errors.New(reply.Result.ExceptionDetails.Text)
	}
	return reply.Result, err
}

func (f *firefox) must(method string, params fields) bidiResult {
	f.t.Helper()
	result, err := f.send(method, params)
	require.NoError(f.t, err, method)
	return result
}

func (f *firefox) perform(device string, actions ...fields) {
	source := fields{"type": device, "id": device, "actions": actions}
	f.must("input.performActions", fields{"context": f.context, "actions": []fields{source}})
}

func (f *firefox) visit(url string) {
	f.must("browsingContext.navigate", fields{"context": f.context, "url": url, "wait": "complete"})
}

func (f *firefox) run(expression string) (string, error) {
	target := fields{"context": f.context}
	result, err := f.send("script.evaluate", fields{"expression": expression, "target": target, "awaitPromise": true})
	return result.Result.Value, err
}

func (f *firefox) press(keys string) {
	var actions []fields
	for _, key := range strings.NewReplacer(kb.Enter, "\uE006", kb.ArrowDown, "\uE015").Replace(keys) {
		for _, motion := range []string{"keyDown", "keyUp"} {
			actions = append(actions, fields{"type": motion, "value": string(key)})
		}
	}
	f.perform("key", actions...)
}

func (f *firefox) clickAt(at point) {
	f.perform("pointer",
		fields{"type": "pointerMove", "x": int(at.X), "y": int(at.Y)},
		fields{"type": "pointerDown", "button": 0},
		fields{"type": "pointerUp", "button": 0})
}

func (f *firefox) wheel(at point, pixels float64) {
	f.perform("wheel", fields{"type": "scroll", "x": int(at.X), "y": int(at.Y), "deltaX": 0, "deltaY": int(pixels)})
	f.perform("pointer", fields{"type": "pointerMove", "x": 1, "y": 1})
}
