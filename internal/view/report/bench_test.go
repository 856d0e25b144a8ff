package report_test

import (
	"fmt"
	"io"
	"testing"

	"leopold/internal/journal/journaltest"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"

	"github.com/stretchr/testify/require"
)

// BenchmarkCommands times what each command does, on a long run and on one ten times as long.
func BenchmarkCommands(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events, "-events"), func(b *testing.B) {
			p := journaltest.Large(b, events/100, events).Project
			timed := func(name string, command func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.NoError(b, command())
					}
				})
			}
			timed("status", func() error { _, err := report.ReadStatus(p); return err })
			timed("insights", func() error { _, err := report.ReadInsights(p); return err })
			timed("log", func() error { _, err := feed.Log{Project: p}.Print(b.Context(), io.Discard); return err })
			timed("report", func() error {
				r, err := report.Read(p)
				if err != nil {
					return err
				}
				return r.WriteMarkdown(io.Discard)
			})
		})
	}
}
