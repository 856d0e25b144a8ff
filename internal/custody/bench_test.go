package custody

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
)

// BenchmarkWatching reports what custody adds to a checkpoint, and to a command, as multiples of git status.
// The repository has 10,000 files, 100 ignored ones, and a node_modules of 100,000.
func BenchmarkWatching(b *testing.B) {
	f := newFixture(b, "git config gc.auto 0")
	longAgo := time.Now().Add(-time.Hour)
	for dir, count := range map[string]int{"src": 10_000, "lib": 100, "node_modules": 100_000} {
		for i := range count {
			file := filepath.Join(f.Path, dir, fmt.Sprintf("dir%d/file%d", i/20, i))
			require.NoError(b, os.MkdirAll(filepath.Dir(file), 0o755))
			require.NoError(b, os.WriteFile(file, nil, 0o644))
			require.NoError(b, os.Chtimes(file, longAgo, longAgo))
		}
	}
	f.Sh("commit")
	f.nextItem()
	f.keeper.Close() // What it does while the model thinks holds nothing up, and would disturb the timing.

	timed := func(action func()) float64 {
		began := time.Now()
		action()
		return time.Since(began).Seconds()
	}
	var status, checkpoint, look, call float64
	for b.Loop() {
		status += timed(func() {
			git := proc.Command{Name: "git", Args: []string{"--no-optional-locks", "status"}, Dir: f.Path}
			require.NoError(b, proc.Run(b.Context(), git))
		})
		checkpoint += timed(func() {
			_, err := f.repo.Checkout().Checkpoint(b.Context())
			require.NoError(b, err)
		})
		look += timed(func() { f.look() })
		call += timed(func() { f.begin()() })
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric((look-checkpoint)/status, "×status/turn")
	b.ReportMetric(call/status, "×status/command")
	b.ReportMetric(1000*call/float64(b.N), "ms/command")
	b.ReportMetric(1000*status/float64(b.N), "ms/status")
}
