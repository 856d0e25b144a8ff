package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/text"
)

// race runs Leopold and each peer on one shape, one after another.
func (b *bench) race(ctx context.Context, s shape) error {
	runners := append([]runner{b.leopoldOn(s.leopoldPlan(), s.lanes)}, b.rivals(s)...)
	trials := make([]trial, len(runners))
	for i, r := range runners {
		t, err := b.runTrial(ctx, s, r, work(s, r).WithLatency(b.latency))
		if err != nil {
			return err
		}
		trials[i] = t
	}

	ours := trials[0]
	firstPeer := trials[1]
	if ours.beganEarly > 0 {
		return fmt.Errorf("leopold began %s too early", text.Count(ours.beganEarly, "item"))
	}

	bound := s.boundInTurns() * b.latency.Seconds()
	fmt.Printf("\n### %s: %s, %s\n\n", s.name, text.Count(len(s.items), "item"), text.Count(s.lanes, "lane"))
	if length := b.checkLength(s); length > 0 {
		fmt.Printf("The check takes %.1f s. A peer's worker runs it itself; Leopold's leaves it to Leopold.\n",
			length.Seconds())
		bound += length.Seconds()
	}
	fmt.Printf("The lower bound, counting only the workers' model calls and one last check, is %.1f s.\n\n", bound)
	fmt.Println("| Runner | Time | Over the bound | Over Leopold's | Runs of the check | Request bytes | " +
		"Over the first peer's | Own peak memory | Items that lacked their dependencies |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for i, t := range trials {
		took := t.took.Seconds()
		fmt.Printf("| %s | %.1f s | %.2f | %.2f | %d | %.2f MB | %.2f | %s | %d |\n",
			runners[i].name, took, took/bound, took/ours.took.Seconds(), t.checks,
			t.bytes()/1e6, t.bytes()/firstPeer.bytes(), t.memory(), t.beganEarly)
	}
	fmt.Printf("\nDistinct prefixes of tools and system prompt in Leopold's calls: %s.\n", ours.prefixes())
	return nil
}

func (t trial) bytes() (sum float64) {
	for _, call := range t.calls {
		sum += float64(call.Size)
	}
	return sum
}

func (t trial) memory() string {
	if t.peakKB == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%.1f MB", float64(t.peakKB)*1024/1e6)
}

// prefixes counts, for each role, the prefixes that a cache would have to hold. One is best.
func (t trial) prefixes() string {
	seen := map[string]map[[sha256.Size]byte]bool{}
	for _, call := range t.calls {
		if seen[call.Role] == nil {
			seen[call.Role] = map[[sha256.Size]byte]bool{}
		}
		seen[call.Role][call.Prefix] = true
	}

	var counts []string
	for _, role := range slices.Sorted(maps.Keys(seen)) {
		counts = append(counts, fmt.Sprintf("%s %d", role, len(seen[role])))
	}
	return strings.Join(counts, ", ")
}

// panel measures the time from a worker's last word to the next worker's first call, for items that get every lens.
func (b *bench) panel(ctx context.Context) error {
	const lenses = 4
	s := shape{lanes: 1, items: chain(4, 2)}
	plan := s.lines(func(number int, _ item) string {
		return fmt.Sprintf("- [ ] Migrate the payment schema in %s\n"+
			"  @scenario given the old schema, when it runs, then the file exists", file(number))
	})

	ours := b.leopoldOn(plan, 1)
	t, err := b.runTrial(ctx, s, ours, work(s, ours).WithLatency(b.panelLatency))
	if err != nil {
		return err
	}
	if reviews := len(t.callsOf("reviewer")); reviews != lenses*len(s.items) {
		return fmt.Errorf("%d reviews of %d items, not %d of each", reviews, len(s.items), lenses)
	}

	var gaps []time.Duration
	worker := t.callsOf("worker")
	for i := 1; i < len(worker); i++ {
		if worker[i].Item != worker[i-1].Item {
			gaps = append(gaps, worker[i].At.Sub(worker[i-1].At)-b.panelLatency)
		}
	}
	if len(gaps) == 0 {
		return errors.New("no item followed another")
	}
	slices.Sort(gaps)
	median := gaps[len(gaps)/2].Seconds()

	fmt.Printf("\n### panel: the conductor and %d lenses\n\n", lenses)
	fmt.Println("| One model call | From \"done\" to the next worker's first call (median) | Ratio |\n|--:|--:|--:|")
	fmt.Printf("| %.2f s | %.2f s | %.2f |\n", b.panelLatency.Seconds(), median, median/b.panelLatency.Seconds())
	return nil
}

func (t trial) callsOf(role string) []rehearsal.Call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(call rehearsal.Call) bool { return call.Role != role })
}

// slowReviews measures what a second lane does for a pure chain,
// where it can work on an item while the one before is reviewed.
func (b *bench) slowReviews(ctx context.Context) error {
	const turns = 4
	s := shape{items: chain(8, turns)}
	usual := work(s, runner{checks: true}).WithLatency(b.latency)
	script := func(call rehearsal.Call) rehearsal.Reply {
		if call.Role == "reviewer" {
			return rehearsal.Reply{Delay: turns * b.latency}
		}
		return usual(call)
	}

	var seconds []float64
	for _, lanes := range []int{1, 2} {
		t, err := b.runTrial(ctx, s, b.leopoldOn(s.leopoldPlan(), lanes), script)
		if err != nil {
			return err
		}
		seconds = append(seconds, t.took.Seconds())
	}

	fmt.Printf("\n### slow-reviews: a chain of %d items whose reviews take as long as their work\n\n", len(s.items))
	fmt.Println("| One lane | Two lanes | Times as fast |\n|--:|--:|--:|")
	fmt.Printf("| %.1f s | %.1f s | %.2f |\n", seconds[0], seconds[1], seconds[0]/seconds[1])
	return nil
}
