package extension

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func showSlowStep(t *testing.T, columns int, output string) string {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		slow := Step{Title: "Download", run: func(_ context.Context, w io.Writer) error {
			fmt.Fprint(w, output)
			time.Sleep(40 * time.Second)
			return nil
		}}
		change := Change{Steps: []Step{slow}, secrets: []string{"sesame"}}
		require.NoError(t, change.Apply(t.Context(), Progress{Out: &out, Columns: columns}))
	})
	return out.String()
}

func TestALogGetsAPlainLineNowAndThen(t *testing.T) {
	assert.Equal(t, "[1/1] Download\n      15s  50% with [masked]\n      30s  50% with [masked]\n",
		showSlowStep(t, 0, "10%\r\x1b[31m50% with sesame\x1b]0;title\a\n\n"))
}

func TestATerminalGetsOneLineThatNeverWraps(t *testing.T) {
	_, live, _ := strings.Cut(showSlowStep(t, 30, strings.Repeat("長", 100)), "\n")
	assert.Contains(t, live, "39s  長")
	assert.NotContains(t, live, "\n")
	for line := range strings.SplitSeq(live, "\r") {
		require.Less(t, ansi.StringWidth(line), 30)
	}
}
