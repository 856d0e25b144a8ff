package dashboard_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// A driver works a page in a real browser, with the input that a person would give.
type driver interface {
	visit(url string)
	// run returns the string that an expression promises.
	run(expression string) (string, error)
	press(keys string)
	clickAt(point)
	// wheel scrolls what is at a point, and takes the pointer away.
	wheel(at point, pixels float64)
}

type point struct{ X, Y float64 }

// A browser is one page.
type browser struct {
	t testing.TB
	driver
}

func tryToEvaluate[T any](b *browser, expression string) (value T, err error) {
	encoded, err := b.run("(async () => JSON.stringify((await (" + expression + ")) ?? null))()")
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal([]byte(encoded), &value)
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := tryToEvaluate[T](b, expression)
	require.NoError(b.t, err, expression)
	return value
}

func first(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// await waits until an expression is true.
func (b *browser) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := tryToEvaluate[bool](b, "Boolean("+expression+")") // It fails while the page is loading.
		if holds {
			return
		}
		if time.Now().After(deadline) {
			shown := cmp.Or(b.text("dialog[open]"), b.text("body"))
			require.Failf(b.t, "not on the page", "%s (%v); the page says:\n%.3000s", expression, err, shown)
		}
	}
}

func visibleText(selector string) string {
	const all = `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`
	return fmt.Sprintf(all, selector)
}

// text is what a person can see in the elements that match.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, visibleText(selector))
}

// see waits until each text is on the page.
func (b *browser) see(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(fmt.Sprintf("%s.includes(%q)", visibleText(selector), text))
	}
}

func (b *browser) seeNo(selector string) {
	b.t.Helper()
	b.await(visibleText(selector) + ` === ""`)
}

func (b *browser) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

func (b *browser) value(selector string) string {
	b.t.Helper()
	return evaluate[string](b, first(selector)+".value")
}

func (b *browser) address() string {
	b.t.Helper()
	return evaluate[string](b, "location.href")
}

// centre brings an element into sight, and returns its middle.
func (b *browser) centre(selector string) point {
	b.t.Helper()
	b.await(first(selector) + "?.checkVisibility()")
	return evaluate[point](b, `((element) => {
		element.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = element.getBoundingClientRect();
		return {X: x + width / 2, Y: y + height / 2};
	})(`+first(selector)+")")
}

// top is where an element is on the screen.
func (b *browser) top(selector string) float64 {
	b.t.Helper()
	return evaluate[float64](b, first(selector)+".getBoundingClientRect().top")
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.clickAt(b.centre(selector))
}

func (b *browser) focus(selector string) {
	b.t.Helper()
	b.await(first(selector) + "?.checkVisibility()")
	evaluate[*int](b, first(selector)+".focus()")
}

func (b *browser) typeIn(selector, keys string) {
	b.t.Helper()
	b.focus(selector)
	b.press(keys)
}

// scroll turns the wheel over an element, and waits until the page is at rest.
func (b *browser) scroll(selector string, pixels float64) {
	b.t.Helper()
	before := evaluate[float64](b, first(selector)+".scrollTop")
	b.wheel(b.centre(selector), pixels)
	b.await(fmt.Sprintf("%s.scrollTop !== %v", first(selector), before))
	b.settle()
}

// settle waits for a few frames, in which whatever was going to move has.
func (b *browser) settle() {
	b.t.Helper()
	evaluate[*int](b, "(async () => { for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame) })()")
}

func (b *browser) reload() {
	b.t.Helper()
	evaluate[bool](b, "window.old = true")
	call(b.chromium(), page.Reload, page.ReloadParams{})
	b.await(`!window.old && document.readyState === "complete"`)
}

// send presses Ctrl and Enter.
func (b *browser) send() {
	b.t.Helper()
	b.chromium().do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// show opens a project's dashboard, and waits until it has been heard from.
func (b *browser) show(s *server) *browser {
	b.t.Helper()
	b.visit(s.url)
	b.await(`document.body.dataset.condition && document.body.dataset.condition !== "loading"`)
	return b
}

// openItem opens the drawer of the item with a number.
func (b *browser) openItem(number int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll("#plan a")]
		.find((a) => a.querySelector(".number").textContent === "%d")
		?.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}))`, number))
	b.see("#item-state", fmt.Sprintf("Item %d ", number))
}

func numbered(format string, from, to int) string {
	var lines strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&lines, format+"\n", n)
	}
	return lines.String()
}
