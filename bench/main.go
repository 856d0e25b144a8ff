// Command bench races Leopold against its peers, on the same plans and scripted work with the real Claude Code,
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
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/proc"
)

// A bench is the programs under test and the model's speed.
type bench struct {
	leopold, claude, ralphy string
	latency, panelLatency   time.Duration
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
	var b bench
	measures := b.measures()
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}

	leopold := flag.String("leopold", "bin/leopold", "the `program` to measure")
	ralphy := flag.String("ralphy", "",
		"the `directory` of the ralphy-cli package; without it the only peer is the loop")
	only := flag.String("only", strings.Join(names, ","), "the `measures` to take")
	flag.DurationVar(&b.latency, "latency", 500*time.Millisecond, "the time of one model call")
	flag.DurationVar(&b.panelLatency, "panel-latency", 2*time.Second, "the time of one model call in the panel measure")
	flag.Parse()

	if err := b.locate(*leopold, *ralphy); err != nil {
		return err
	}
	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no measure %q; choose from %s", name, strings.Join(names, ", "))
		}
	}

	ctx, stop := proc.UntilSignal(context.Background())
	defer stop()
	fmt.Printf("%s/%s, %d cores, %s a model call, one run of each. "+
		"Leopold checks and reviews every item; the peers do neither.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.latency)
	for _, name := range chosen {
		if err := measures[slices.Index(names, name)].take(ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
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
	var errs [3]error
	b.claude, errs[0] = rehearsal.PinnedClaude()
	b.leopold, errs[1] = filepath.Abs(leopold)
	if ralphy != "" {
		// The package's own launcher would add the start-up of Node.
		program := "ralphy-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		b.ralphy, errs[2] = filepath.Abs(filepath.Join(ralphy, "dist", program))
	}
	return errors.Join(errs[:]...)
}
