package dashboard_test

import (
	"bufio"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"leopold/internal/agent/rehearsal"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

var pictures = flag.String("pictures", "", "write the manual's pictures to this `directory`")

// TestPictures is what `make pictures` runs.
func TestPictures(t *testing.T) {
	if *pictures == "" {
		t.Skip("run `make pictures`")
	}
	page := openBrowser(t)
	page.chromium().do(chromedp.EmulateViewport(1360, 900, chromedp.EmulateScale(1.5)))
	page.visit(startDemo(t))

	page.see("#meters", "2 of 4")
	page.see("#now .action", ":")
	page.photograph(filepath.Join(*pictures, "dashboard.png"))

	page.see("h1", "The plan is complete")
	page.openItem(3)
	page.await(first(".line .hljs-string"))
	page.click(".line.added:nth-child(2) .gutter")
	page.press("Ignore letter case too." + kb.Escape)
	page.photograph(filepath.Join(*pictures, "review.png"))
}

// startDemo returns the address of the demo's dashboard.
func startDemo(t *testing.T) string {
	claude, err := rehearsal.PinnedClaude()
	require.NoError(t, err)
	demo := exec.CommandContext(t.Context(), "leopold", "demo", "--watch")
	demo.Env = append(os.Environ(), "LEOPOLD_CLAUDE="+claude, "TMPDIR="+t.TempDir())
	demo.Cancel = func() error { return demo.Process.Signal(syscall.SIGINT) }
	out, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() }) // Ctrl-C is how it ends.

	address := regexp.MustCompile(`http://\S+`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := address.FindString(lines.Text()); found != "" {
			go io.Copy(io.Discard, out) //nolint:errcheck // Nobody reads the rest.
			return found
		}
	}
	require.Fail(t, "the demo printed no address")
	return ""
}

func (b *browser) photograph(path string) {
	b.t.Helper()
	b.settle()
	picture, err := chromedp.Run(b.chromium().ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(path, picture, 0o644))
}
