package conduct_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// The tests here run in virtual time, so their figures are exact properties of the scheduler and not of a machine.

func TestAChainWithSlowReviewsRunsFasterInTwoLanes(t *testing.T) {
	chain := []string{"Make f1"}
	for n := 2; n <= 8; n++ {
		chain = append(chain, fmt.Sprintf("(after: %d) Make f%d", n-1, n))
	}
	var took [3]time.Duration
	for _, lanes := range []int{1, 2} {
		story(t, chain, func(t *testing.T, w *world) {
			w.settings.Parallel = lanes
			w.model.latency = func(role.Name, string) time.Duration { return 10 * time.Second }
			began := time.Now()
			w.ends(t, journal.PlanComplete, "xxxxxxxx")
			took[lanes] = time.Since(began)
		})
	}
	speedUp := float64(took[1]) / float64(took[2])
	t.Logf("%.2f times as fast", speedUp)
	assert.Greater(t, speedUp, 1.5)
}

func TestRandomPlansFinishNearTheirLowerBound(t *testing.T) {
	const review, lanes = time.Second, 4
	var ratios []float64
	for seed := range cases(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		var items []string
		work, ends := map[string]time.Duration{}, []time.Duration{0}
		var total time.Duration
		for n := 1; n <= 24; n++ {
			item, start := fmt.Sprint("Make f", n), time.Duration(0)
			if n > 1 && random.IntN(10) < 3+int(seed%6) {
				a, b := 1+random.IntN(n-1), 1+random.IntN(n-1)
				item, start = fmt.Sprintf("(after: %d, %d) %s", a, b, item), max(ends[a], ends[b])
			}
			length := time.Duration(4+random.IntN(13)) * time.Second
			items, work[fmt.Sprint("f", n)], ends, total = append(items, item), length, append(ends, start+length+review), total+length+review
		}
		story(t, items, func(t *testing.T, w *world) {
			w.settings.Parallel = lanes
			w.model.latency = func(name role.Name, file string) time.Duration {
				if name == role.Worker {
					return work[file]
				}
				return review
			}
			began := time.Now()
			w.ends(t, journal.PlanComplete, strings.Repeat("x", len(items)))
			ratios = append(ratios, float64(time.Since(began))/float64(max(slices.Max(ends), total/lanes)))
		})
	}
	slices.Sort(ratios)
	median, ninetieth := ratios[len(ratios)/2], ratios[len(ratios)*9/10]
	t.Logf("of the lower bound: median %.2f, 90th percentile %.2f, worst %.2f", median, ninetieth, slices.Max(ratios))
	assert.Less(t, ninetieth, 1.15)
}

// A longRun is a plan of independent items on an instant model, with what was seen as each worker began.
type longRun struct {
	*world
	began  []time.Time
	prompt []int // the largest message so far
	heap   []uint64
}

func newLongRun(items, lanes, weighEvery int) *longRun {
	titles := []string{"Make f1"}
	for n := 2; n <= items; n++ {
		titles = append(titles, fmt.Sprint("(after: 1) Make f", n))
	}
	l := &longRun{world: newWorld(0, titles...)}
	l.forgetful, l.settings.Parallel = true, lanes
	l.model.latency = func(role.Name, string) time.Duration { return 0 }
	largest := 0
	l.model.hear = func(s *session, message string) {
		largest = max(largest, len(message))
		if s.role != role.Worker {
			return
		}
		if lanes == 1 {
			// The fake repository must not be what grows.
			l.spaces[0].files, l.trees = files{}, map[workspace.Tree]files{}
			clear(l.model.accepted)
			clear(l.model.reviewed)
		}
		if len(l.began)%weighEvery == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			l.heap = append(l.heap, stats.HeapAlloc+stats.StackInuse)
		}
		l.began, l.prompt = append(l.began, time.Now()), append(l.prompt, largest)
	}
	return l
}

func (l *longRun) complete(tb testing.TB) {
	tb.Helper()
	result, _ := l.run(tb)
	require.Equal(tb, journal.PlanComplete, result.Reason, result.Summary)
}

func TestPromptsStopGrowing(t *testing.T) {
	l := newLongRun(300, 1, 1000)
	l.complete(t)
	assert.InEpsilon(t, l.prompt[150], l.prompt[299], 0.05)
}

// BenchmarkThousandItems compares the ninth hundred items with the second.
func BenchmarkThousandItems(b *testing.B) {
	for b.Loop() {
		l := newLongRun(1000, 1, 100)
		l.complete(b)
		b.ReportMetric(float64(l.began[899].Sub(l.began[800]))/float64(l.began[199].Sub(l.began[100])), "late/early-time")
		b.ReportMetric(float64(l.heap[9])/float64(l.heap[2]), "late/early-heap")
		b.ReportMetric(float64(l.prompt[899])/float64(l.prompt[199]), "late/early-prompt")
		b.ReportMetric(l.began[999].Sub(l.began[0]).Seconds(), "ms/item")
	}
}

func BenchmarkThirtyTwoLanes(b *testing.B) {
	for b.Loop() {
		l := newLongRun(128, 32, 8)
		l.model.latency = func(role.Name, string) time.Duration { return 100 * time.Millisecond }
		l.complete(b)
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(slices.Max(l.heap))/1e6, "MB-live")
		b.ReportMetric(float64(stats.Sys)/1e6, "MB-from-system")
	}
}
