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
	"github.com/stretchr/testify/require"
)

// untilShown waits in the page, since asking it again and again would take the processor from what is measured.
func (b *browser) untilShown(selector, text string) {
	b.t.Helper()
	evaluate[*int](b, fmt.Sprintf(`(async () => {
		while (!%s?.textContent.includes(%q)) await new Promise(requestAnimationFrame);
		await new Promise((painted) => setTimeout(painted));
	})()`, first(selector), text))
}

// BenchmarkPage measures in Chromium, on a long live run and on one ten times as long.
func BenchmarkPage(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events, "-events"), func(b *testing.B) {
			run := journaltest.Large(b, events/100, events)
			page := openBrowser(b)
			open := func(b *testing.B) *server {
				s := serve(b, run.Project, 0)
				page.visit(s.url)
				page.untilShown("#feed .entry", "#")
				return s
			}
			openAndAddUp := func(b *testing.B) {
				open(b)
				page.untilShown("#spend", "worker")
			}

			// From starting the server, which has read nothing, to the plan and the feed on screen.
			b.Run("first-page", func(b *testing.B) {
				for b.Loop() {
					s := open(b)
					b.StopTimer()
					page.untilShown("#spend", "worker")
					s.close()
					b.StartTimer()
				}
			})
			b.Run("new-event", func(b *testing.B) {
				openAndAddUp(b)
				for n := 0; b.Loop(); n++ {
					text := fmt.Sprintf("news %d.", n)
					run.Record(event{Name: journal.Warning, Index: 1, Text: text})
					page.untilShown("#feed .entry", text)
				}
			})
			b.Run("idle", func(b *testing.B) {
				openAndAddUp(b)
				time.Sleep(time.Second)
				serverBefore := ownSeconds(b)
				pageBefore := page.busySeconds()
				for b.Loop() {
					time.Sleep(time.Second)
				}
				b.ReportMetric(100*(ownSeconds(b)-serverBefore)/b.Elapsed().Seconds(), "server-%core")
				b.ReportMetric(100*(page.busySeconds()-pageBefore)/b.Elapsed().Seconds(), "page-%core")
			})
		})
	}
}

// BenchmarkDiff measures in Chromium from opening an item to its first lines on screen, which a 20,000-line change has.
func BenchmarkDiff(b *testing.B) {
	for _, files := range []int{1, 100, 1000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			run := newRepository(b, "- [ ] Write it\n", "")
			const line = `  const value& = await client.fetch("items", { key: &, retries: 3 }); // why`
			run.finish(journal.Finished{Number: 1},
				fmt.Sprintf(`for n in $(seq %d); do seq %d | sed 's|.*|%s|' > $n.ts; done`, files, 20_000/files, line))
			page := watch(b, run.Run)

			var seconds float64
			for b.Loop() {
				before := allSeconds(b, page)
				evaluate[string](page, fmt.Sprintf("location.hash = %q", run.Item(1).ID))
				page.untilShown(".line", "value1 ")
				seconds += allSeconds(b, page) - before

				b.StopTimer()
				page.settle()
				evaluate[string](page, `location.hash = ""`)
				page.settle()
				b.StartTimer()
			}
			b.ReportMetric(1000*seconds/float64(b.N), "cpu-ms/op")
		})
	}
}

// allSeconds is the processor time of the server, its calls of git and the page, which a busy machine changes little.
func allSeconds(b *testing.B, page *browser) float64 {
	return ownSeconds(b) + usedSeconds(b, syscall.RUSAGE_CHILDREN) + page.busySeconds()
}

func ownSeconds(b *testing.B) float64 { return usedSeconds(b, syscall.RUSAGE_SELF) }

func usedSeconds(b *testing.B, who int) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// busySeconds is the processor time of the page's renderer, all its threads together.
func (b *browser) busySeconds() float64 {
	call(b.chromium(), performance.Enable, performance.EnableParams{})
	for _, metric := range call(b.chromium(), performance.GetMetrics, cdp.Empty{}).Metrics {
		if metric.Name == "ProcessTime" {
			return metric.Value
		}
	}
	require.Fail(b.t, "Chromium does not report ProcessTime")
	return 0
}
