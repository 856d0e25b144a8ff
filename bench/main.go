// Command bench races Leopold against its peers, on the same plans and scripted work with the real agents,
// and prints the results as Markdown. Run it with `make bench`.
//
// A scripted model measures orchestration only, and request bytes are not billed tokens.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/proc"
)

// A bench is the programs under test and the model's speed.
type bench struct {
	leopold, claude, codex, ralphy string
	latency, panelLatency          time.Duration
	// roundTime is how long a round of burn takes. It is measured once, so that every runner's check does the same work.
	roundTime func() time.Duration
}

// A measure prints one section of the results.
type measure struct {
	name string
	take func(context.Context) error
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := bench{roundTime: sync.OnceValue(timeRound)}
	measures := b.measures()
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}

	leopold := flag.String("leopold", "bin/leopold", "the `program` to measure")
	ralphy := flag.String("ralphy", "",
		"the `directory` of the ralphy-cli package; without it the only peer is the loop")
	only := flag.String("only", strings.Join(names, ","), "the `measures` to take; a name may hold a *")
	rounds := flag.Int("burn", 0, "only do so many `rounds` of work, as the check that burns a core does")
	flag.DurationVar(&b.latency, "latency", 500*time.Millisecond, "the time of one model call")
	flag.DurationVar(&b.panelLatency, "panel-latency", 2*time.Second, "the time of one model call in the panel measure")
	flag.Parse()
	if *rounds > 0 {
		burn(*rounds)
		return nil
	}

	if err := b.locate(*leopold, *ralphy); err != nil {
		return err
	}
	chosen, err := choose(names, *only)
	if err != nil {
		return err
	}

	ctx, stop := proc.UntilSignal(context.Background())
	defer stop()
	fmt.Printf("%s/%s, %d cores, %s a model call, one run of each. "+
		"Leopold checks and reviews every item; the peers review none.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.latency)
	for _, name := range chosen {
		if err := measures[slices.Index(names, name)].take(ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// choose returns the names that a list of patterns asks for.
func choose(names []string, patterns string) (chosen []string, err error) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		matching := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			matches, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
			return !matches
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("there is no measure %q; choose from %s", pattern, strings.Join(names, ", "))
		}
		chosen = append(chosen, matching...)
	}
	return chosen, nil
}

func (b *bench) measures() []measure {
	var all []measure
	for _, s := range shapes() {
		all = append(all, measure{s.name, func(ctx context.Context) error { return b.race(ctx, s) }})
	}
	return append(all, measure{"panel", b.panel}, measure{"slow-reviews", b.slowReviews})
}

// locate finds the programs under test.
func (b *bench) locate(leopold, ralphy string) error {
	var errs [4]error
	b.claude, errs[0] = rehearsal.PinnedClaude()
	b.codex, errs[3] = rehearsal.PinnedCodex()
	b.leopold, errs[1] = filepath.Abs(leopold)
	if ralphy != "" {
		// The package's own launcher would add the start-up of Node.
		program := "ralphy-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		b.ralphy, errs[2] = filepath.Abs(filepath.Join(ralphy, "dist", program))
	}
	return errors.Join(errs[:]...)
}
