package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/debug"
	"leopold/internal/git/gittest"
)

// BenchmarkLaneItem reports what one more item costs in lanes that exist, with everything real but the agent:
// the processor time of Leopold and its children, and the calls of git. It is a long run less a short one.
func BenchmarkLaneItem(b *testing.B) {
	const short, long = 6, 18
	for _, files := range []int{50, 100_000} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			dir := gittest.New(b, fmt.Sprintf(`
				for d in $(seq %d); do mkdir d$d; (cd d$d && seq 50 | xargs touch); done
				echo .env | tee .env > .gitignore; commit
				printf -- '- parallel: 2\n## Verification commands\n- true\n' > .leopold/GUARDRAILS.md`, files/50))

			var spent time.Duration
			var calls int
			for b.Loop() {
				shortTime, shortCalls := conductPairs(b, dir, short)
				longTime, longCalls := conductPairs(b, dir, long)
				spent += longTime - shortTime
				calls += longCalls - shortCalls
			}

			items := float64(b.N * (long - short))
			b.ReportMetric(spent.Seconds()*1000/items, "cpu-ms/item")
			b.ReportMetric(float64(calls)/items, "git/item")
		})
	}
}

// conductPairs runs two chains of items side by side, so that each item is merged with the other chain's.
func conductPairs(b *testing.B, dir gittest.Dir, items int) (spent time.Duration, gitCalls int) {
	b.Helper()
	plan := "- [ ] Make part 1\n- [ ] Make part 2\n"
	for n := 3; n <= items; n++ {
		plan += fmt.Sprintf("- [ ] (after: %d) Make part %d\n", n-2, n)
	}
	require.NoError(b, os.WriteFile(dir.Path+"/.leopold/PLAN.md", []byte(plan), 0o644))

	log := filepath.Join(b.TempDir(), "log")
	stop, err := debug.StartAt(log)
	require.NoError(b, err)
	before := processorTime(b)
	conductInstantly(b, dir)
	spent = processorTime(b) - before
	stop()

	logged, err := os.ReadFile(log)
	require.NoError(b, err)
	return spent, strings.Count(string(logged), " git ")
}

func processorTime(b *testing.B) (spent time.Duration) {
	b.Helper()
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(who, &usage))
		spent += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return spent
}
