package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"leopold/internal/proc"

	"github.com/stretchr/testify/require"
)

// BenchmarkCheckpoint reports checkpoints of 100,000 files as multiples of git status on the same files.
func BenchmarkCheckpoint(b *testing.B) {
	f := newFixture(b, "git config gc.auto 0; printf 'node_modules/\n*.log\ndist/\n' > .gitignore")
	longAgo := time.Now().Add(-time.Hour)
	for i := range 100_000 {
		file := filepath.Join(f.Path, fmt.Sprintf("pkg%d/dir%d/file%d.go", i/2000, i/50, i))
		require.NoError(b, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(b, os.WriteFile(file, fmt.Append(nil, i%1000), 0o644))
		require.NoError(b, os.Chtimes(file, longAgo, longAgo))
	}
	f.Sh("commit")
	timed := func(action func()) float64 {
		began := time.Now()
		action()
		return time.Since(began).Seconds()
	}
	const edit = "echo x >> pkg0/dir0/file0.go; mktemp pkg9/new.XXXXXX"
	for _, c := range []struct {
		name, script string
		newProcess   bool
	}{{"unchanged", "", false}, {"edited", edit, false}, {"edited and staged", edit + "; git add -A", false}, {"first of a run", edit, true}} {
		b.Run(c.name, func(b *testing.B) {
			f.checkpoint()
			var status, checkpoint float64
			for b.Loop() {
				if f.Sh(c.script); c.newProcess {
					f = open(f.Dir)
				}
				status += timed(func() {
					command := proc.Command{Name: "git", Args: []string{"--no-optional-locks", "status"}, Dir: f.Path}
					require.NoError(b, proc.Run(b.Context(), command))
				})
				checkpoint += timed(func() { f.checkpoint() })
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(checkpoint/status, "×status")
		})
	}
}

// BenchmarkItem times the git work of one serial item in a small repository.
func BenchmarkItem(b *testing.B) {
	f := newFixture(b, "for i in $(seq 100); do echo $i > f$i; done; commit")
	for i := 0; b.Loop(); i++ {
		start := f.checkpoint().Tree
		require.NoError(b, os.WriteFile(filepath.Join(f.Path, "f1"), fmt.Append(nil, i), 0o644))
		for range 2 {
			_, err := f.repo.Refs(b.Context())
			require.NoError(b, err)
			f.checkpoint()
		}
		_, err := f.repo.Diff(b.Context(), start, f.w.cache.tree, 100<<10)
		require.NoError(b, err)
	}
}
