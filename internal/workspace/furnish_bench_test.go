package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkFurnish reports what a lane with 30,000 ignored files costs, in units of one `cp -a` of them:
// when it is new, for a later item, and at a merge.
func BenchmarkFurnish(b *testing.B) {
	// Packages are copied unread. Other files are searched for the checkout's path.
	for _, dir := range []string{"node_modules", "data"} {
		b.Run(dir, func(b *testing.B) {
			f := newFixture(b, "echo "+dir+" > .gitignore; commit")
			content := []byte(strings.Repeat("module.exports = require('./lib/index.js');\n", 100))
			for i := range 30_000 {
				file := filepath.Join(f.Path, dir, fmt.Sprintf("package-%d/lib-%d/%d.js", i/30, i/10%3, i))
				require.NoError(b, os.MkdirAll(filepath.Dir(file), 0o755))
				require.NoError(b, os.WriteFile(file, content, 0o644))
			}

			spent := map[string]time.Duration{}
			timed := func(name string, act func()) {
				f.Sh("sync")
				began := time.Now()
				act()
				spent[name] += time.Since(began)
			}
			for n := 1; b.Loop(); n++ {
				var lane *errand
				timed("cp", func() { f.Sh(fmt.Sprintf("cp -a %s ../copy-%d", dir, n)) })
				timed("new", func() { f.begin(n, Commands{}) })
				timed("reused", func() { lane = f.begin(n, Commands{}) })
				timed("merge", func() { require.NoError(b, lane.merge()) })
			}

			for _, name := range []string{"new", "reused", "merge"} {
				b.ReportMetric(float64(spent[name])/float64(spent["cp"]), name+"/cp")
			}
			b.ReportMetric(spent["cp"].Seconds()/float64(b.N), "cp-s")
		})
	}
}
