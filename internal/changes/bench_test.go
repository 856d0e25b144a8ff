package changes

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/workspace"

	"github.com/stretchr/testify/require"
)

// A load is a repository of so many files, of which each item changes some, and the first also adds text.
type load struct{ files, items, each, addedMB int }

// BenchmarkChanges times the four commands in pairs of loads, the second ten times the first in one respect.
func BenchmarkChanges(b *testing.B) {
	for _, l := range []load{
		{10_000, 2, 5, 0},
		{100_000, 2, 5, 0},
		{10_000, 1, 1, 5},
		{10_000, 1, 1, 50},
		{10_000, 20, 5, 0},
		{10_000, 200, 5, 0},
		{10_000, 1, 1000, 0},
		{10_000, 1, 10_000, 0},
	} {
		b.Run(fmt.Sprintf("%d-files-%d-items-of-%d-%dMB", l.files, l.items, l.each, l.addedMB), func(b *testing.B) {
			r := newRun(b, "git config gc.auto 0")
			r.write(0, l.files, "old")
			r.Sh("commit; git tag start")
			spent := map[string]time.Duration{}
			for b.Loop() {
				r.round(l, func(command string, act func() error) {
					r.Sh("sleep 1; git status") // Git reads again any file that is no older than the index.
					began := time.Now()
					require.NoError(b, act(), command)
					spent[command] += time.Since(began)
				})
			}
			b.ReportMetric(0, "ns/op")
			for command, total := range spent {
				b.ReportMetric(float64(total.Milliseconds())/float64(b.N), command+"-ms")
			}
		})
	}
}

// write gives new content to a stretch of the numbered files, and returns their paths.
func (r *run) write(from, count int, word string) (paths []string) {
	for i := from; i < from+count; i++ {
		path := filepath.Join(r.Path, fmt.Sprintf("dir%d/file%d", i/100, i))
		require.NoError(r.T, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(r.T, os.WriteFile(path, fmt.Appendln(nil, word, i%500), 0o644))
		paths = append(paths, path)
	}
	return paths
}

// work does what item i of the load does, and returns the paths that it wrote.
func (r *run) work(l load, i int) []string {
	paths := r.write(i*l.each, l.each, "changed")
	if i > 0 || l.addedMB == 0 {
		return paths
	}
	// Ten files, since no checkpoint holds a huge one.
	r.Sh(fmt.Sprintf(`mkdir big; for n in $(seq 10); do seq -f "$n %%047.0f" %d > big/$n; done`, l.addedMB*2000))
	return append(paths, "big")
}

// round does the load's work, times each command on it, and leaves the files as they were.
func (r *run) round(l load, timed func(command string, act func() error)) {
	ctx, first := r.T.Context(), r.items+1
	for i := range l.items {
		r.finish(func() { r.work(l, i) })
	}
	timed("diff", func() error {
		records := r.records(".")
		change, err := records.Change(ctx, first)
		require.NoError(r.T, err)
		return records.WritePatch(ctx, io.Discard, change, workspace.Patch{Binary: true})
	})
	timed("commit", func() error {
		_, err := Commit(ctx, r.p, CommitRequest{Dir: r.Path})
		return err
	})
	r.Sh("git reset -q start")
	timed("undo", func() error {
		_, err := Undo(ctx, r.p, first)
		return err
	})
	r.begin(func(*journal.Progress) {})
	var paths []string
	for i := range l.items {
		paths = append(paths, r.work(l, i)...)
	}
	timed("restore", func() error {
		_, err := r.records(".").Restore(ctx, paths)
		return err
	})
	require.Empty(r.T, r.Sh("git status --porcelain; rm .leopold/state.json"))
}
