package dashboard_test

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// One Chromium serves all the tests, since starting it takes longer than most of them do.
var sharedChromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	stop  func()

	mu sync.Mutex
	// idle are the windows that tests have done with. Opening one costs more than most tests do, too.
	idle []context.Context
}

// findBrowser skips the test on a machine without it, as `make test` then says. In CI that is a failure.
func findBrowser(t testing.TB, variable string, names ...string) string {
	t.Helper()
	var path string
	var err error
	for _, name := range names {
		if path, err = exec.LookPath(cmp.Or(os.Getenv(variable), name)); err == nil {
			return path
		}
	}

	remedy := "put " + names[0] + " on PATH, or name the browser in " + variable
	if os.Getenv(variable) == "" && os.Getenv("CI") == "" {
		t.Skip(remedy)
	}
	require.NoError(t, err, remedy)
	return path
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path))
	unwanted := []string{"gpu", "quic", "background-networking", "component-update", "sync", "smooth-scrolling"}
	for _, flag := range unwanted {
		options = append(options, chromedp.Flag("disable-"+flag, true))
	}
	// These start processes that no test uses.
	options = append(options, chromedp.Flag("disable-features", "Translate,BackForwardCache,"+
		"SpareRendererForSitePerProcess,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup"))

	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ = chromedp.NewContext(ctx)
	sharedChromium.ctx = ctx
	sharedChromium.err = chromedp.Do(ctx)
	sharedChromium.stop = func() {
		_ = chromedp.Cancel(ctx) // The next line ends it in any case.
		cancel()
	}
}

// openBrowser returns a page in a window of headless Chromium.
// Tests share no cookies or storage, since each server has a path and a port of its own.
func openBrowser(t testing.TB) *browser {
	t.Helper()
	path := findBrowser(t, "CHROMIUM", "chromium-headless-shell", "chromium") // The first does the same for less.
	sharedChromium.start.Do(func() { startChromium(path) })
	require.NoError(t, sharedChromium.err)

	c := takeWindow(t)
	t.Cleanup(func() {
		_, _ = c.run(`localStorage.clear(), ""`) // A later server may get the port. A page that never loaded has none.
		c.visit("about:blank")
		c.becomeDesktop()
		call(c, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{})

		sharedChromium.mu.Lock()
		defer sharedChromium.mu.Unlock()
		sharedChromium.idle = append(sharedChromium.idle, c.ctx)
	})
	return &browser{t, c}
}

func takeWindow(t testing.TB) *chromium {
	t.Helper()
	sharedChromium.mu.Lock()
	defer sharedChromium.mu.Unlock()
	if idle := sharedChromium.idle; len(idle) > 0 {
		sharedChromium.idle = idle[1:]
		return &chromium{t, idle[0]}
	}

	window, _ := chromedp.NewContext(sharedChromium.ctx, chromedp.WithNewWindow(true)) // It ends with the browser.
	return drive(window, t)
}

// newTab returns another page of the same person's Chromium.
func (b *browser) newTab() *browser {
	b.t.Helper()
	tab, cancel := chromedp.NewContext(b.chromium().ctx)
	b.t.Cleanup(cancel)
	return &browser{b.t, drive(tab, b.t)}
}

// drive opens a tab, which behaves as if it were in front whatever else is open.
func drive(tab context.Context, t testing.TB) *chromium {
	t.Helper()
	require.NoError(t, chromedp.Do(tab))

	c := &chromium{t, tab}
	// chromedp asks to hear of every request, node and style, which is much of the cost of loading a page.
	for _, unheard := range []string{"Network", "CSS", "DOM", "Log"} {
		call(c, cdp.Command[cdp.Empty, cdp.Empty]{Method: unheard + ".disable"}, cdp.Empty{})
	}
	call(c, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	c.becomeDesktop()
	return c
}

// chromium drives a page through the DevTools protocol.
type chromium struct {
	t   testing.TB
	ctx context.Context
}

func (b *browser) chromium() *chromium { return b.driver.(*chromium) }

func call[P, R any](c *chromium, command cdp.Command[P, R], params P) R {
	c.t.Helper()
	result, err := chromedp.Call(c.ctx, command, params)
	require.NoError(c.t, err)
	return result
}

func (c *chromium) do(steps ...chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	require.NoError(c.t, chromedp.Do(ctx, steps...))
}

func (c *chromium) visit(url string) {
	c.t.Helper()
	require.Empty(c.t, call(c, page.Navigate, page.NavigateParams{URL: url}).ErrorText)
	(&browser{c.t, c}).await(`document.readyState === "complete"`)
}

func (c *chromium) run(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

// press sends each key's text with its going down, as a keyboard does. Sent apart, no handler could hold that back.
func (c *chromium) press(keys string) {
	for _, key := range keys {
		events := kb.Encode(key)
		down := *events[0]
		down.Text = events[len(events)-2].Text
		call(c, input.DispatchKeyEvent, down)
		call(c, input.DispatchKeyEvent, *events[len(events)-1])
	}
}

func (c *chromium) clickAt(at point) { c.do(chromedp.MouseClickXY(at.X, at.Y)) }

func (c *chromium) wheel(at point, pixels float64) {
	// Chromium needs both deltas, and the typed command leaves out one that is zero.
	turn := fields{"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": 0, "deltaY": pixels}
	call(c, cdp.Command[fields, cdp.Empty]{Method: "Input.dispatchMouseEvent"}, turn)
	c.do(chromedp.MouseEvent(chromedp.MouseMoved, 1, 1))
}

func (c *chromium) becomeDesktop() { c.do(chromedp.EmulateViewport(1280, 900)) }

func (c *chromium) becomePhone() {
	c.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// swipe drags a finger up the screen, and rests it before lifting it so that nothing is flung.
func (c *chromium) swipe(at point, pixels float64) {
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		call(c, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
	}

	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: at.X, Y: at.Y})
	for _, share := range []float64{0.25, 0.5, 0.75, 1, 1} {
		touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: at.X, Y: at.Y - share*pixels})
	}
	_, _ = c.run(`new Promise((rested) => setTimeout(rested, 200, ""))`) // The touch that follows fails too.
	touch(input.DispatchTouchEventTypeTouchEnd, []*input.TouchPoint{}...)
}
