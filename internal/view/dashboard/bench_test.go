package dashboard_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// BenchmarkPage measures in Chromium, on a long live run and on one ten times as long.
func BenchmarkPage(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events, "-events"), func(b *testing.B) {
			run, page := journaltest.Large(b, events/100, events), openBrowser(b)
			open := func(b *testing.B) *server {
				s := serve(b, run.Project, 0)
				page.visit(s.url)
				page.see("#feed li:first-child", "#")
				return s
			}
			// From starting the server, which has read nothing, to the plan and the feed on screen.
			b.Run("first-page", func(b *testing.B) {
				for b.Loop() {
					open(b).close()
				}
			})
			b.Run("new-event", func(b *testing.B) {
				open(b)
				for n := 0; b.Loop(); n++ {
					text := fmt.Sprintf("news %d.", n)
					run.Record(event{Name: journal.Warning, Index: 1, Text: text})
					page.see("#feed li:first-child", text)
				}
			})
			b.Run("idle", func(b *testing.B) {
				open(b)
				time.Sleep(time.Second)
				serverBefore, pageBefore := ownSeconds(b), page.busySeconds()
				for b.Loop() {
					time.Sleep(time.Second)
				}
				b.ReportMetric(100*(ownSeconds(b)-serverBefore)/b.Elapsed().Seconds(), "server-%core")
				b.ReportMetric(100*(page.busySeconds()-pageBefore)/b.Elapsed().Seconds(), "page-%core")
			})
		})
	}
}

func ownSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// busySeconds is the processor time of the page's renderer, all its threads together.
func (b *browser) busySeconds() float64 {
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{})
	require.NoError(b.t, err)
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	require.NoError(b.t, err)
	for _, metric := range result.Metrics {
		if metric.Name == "ProcessTime" {
			return metric.Value
		}
	}
	require.Fail(b.t, "Chromium does not report ProcessTime")
	return 0
}
