package conduct_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/workspace"
)

// files is a working tree or a tree object.
type files map[string]string

// A world is everything outside Leopold's process, and so all that outlives a crash.
// Item N is done when the file fN says "good". The one check is red while any file says "broken",
// or the file "fragile" names one that exists.
type world struct {
	// waits is --wait.
	waits bool
	// worktree is --worktree.
	worktree string

	mu         sync.Mutex
	random     *rand.Rand
	settings   brief.Settings
	model      model
	checkTakes time.Duration
	// flake says whether a check fails for no reason. It runs under mu.
	flake func() bool
	// These three also run under mu.
	duringCheck       func(*space)
	beforeLanding     func(workspace.Tree)
	beforeWritingPlan func(next []byte)
	// checking counts the checks that are running, and checkRuns all that have. passed has the trees that were green.
	checking, checkRuns int
	passed              map[workspace.Tree]bool
	swept               map[proc.Mark]bool

	finalChecks []string
	doneMeans   string
	// cautious lets no item start early.
	cautious bool
	fresh    bool
	notices  []journal.Notice

	trees  map[workspace.Tree]files
	spaces map[int]*space // 0 is the checkout
	shelf  []workspace.Tree

	custody kept
	sandbox fakeSandbox

	planFile, keptPlan, stateFile []byte
	events                        []journal.Event
	ledger                        map[string]journal.Finished
	inbox                         []inbox.Note
	stop, token                   bool

	// steps counts changes to the world. The process dies in place of step crashAt.
	steps, crashAt int
	kill           context.CancelFunc
	dead           bool
	// afterStep runs under mu.
	afterStep func()
	// forgetful keeps no history, so that a benchmark weighs only Leopold's memory.
	forgetful bool
}

var errDead = errors.New("the process is dead")

func newWorld(seed uint64, items ...string) *world {
	w := &world{
		random: rand.New(rand.NewPCG(seed, 0)), settings: brief.Defaults(), afterStep: func() {},
		flake: func() bool { return false }, beforeWritingPlan: func([]byte) {}, duringCheck: func(*space) {}, beforeLanding: func(workspace.Tree) {},
		passed: map[workspace.Tree]bool{}, swept: map[proc.Mark]bool{},
		trees: map[workspace.Tree]files{}, ledger: map[string]journal.Finished{}, token: true,
		planFile: []byte("- [ ] " + strings.Join(items, "\n- [ ] ") + "\n"),
	}
	w.spaces = map[int]*space{0: {world: w, files: files{"shared": ""}}}
	w.model = newModel()
	return w
}

// step makes one change, unless the process has died or dies now.
func (w *world) step(change func()) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.steps++; w.steps == w.crashAt {
		w.dead = true
		w.kill()
	}
	if w.dead {
		return errDead
	}
	change()
	w.afterStep()
	return nil
}

func (w *world) look(read func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	read()
}

func (w *world) store(f files) workspace.Tree {
	encoded, _ := json.Marshal(f)
	tree := workspace.Tree(fmt.Sprintf("%x", sha256.Sum256(encoded))[:16])
	w.trees[tree] = maps.Clone(f)
	return tree
}

func (w *world) state() *journal.State {
	var s *journal.State
	if w.stateFile != nil {
		if err := json.Unmarshal(w.stateFile, &s); err != nil {
			panic(err)
		}
	}
	return s
}

// records reads the world as a launch would.
func (w *world) records() conduct.Records {
	records := conduct.Records{State: w.state(), Plan: plan.Parse("PLAN.md", w.planFile), Store: store{w}}
	records.Finished = slices.SortedFunc(maps.Values(w.ledger), func(a, b journal.Finished) int { return a.Ended.Compare(b.Ended) })
	if s := records.State; s.Continues(w.fresh) {
		records.Plan = s.InForce(s.Bind(records.Plan), w.keptPlan, records.Finished)
	}
	return records
}

func (w *world) spaceAt(dir string) *space {
	number, _ := strconv.Atoi(dir)
	return w.spaces[number]
}

// run is one `leopold run`. It reports false if the process died.
func (w *world) run(tb testing.TB) (conduct.Result, bool) {
	tb.Helper()
	ctx, kill := context.WithCancel(tb.Context())
	defer kill()
	config := conduct.Config{
		Brief:      &brief.Brief{Mission: "Make the files.", Charter: "Keep it small.", Checks: []string{"check"}, Settings: w.settings},
		Cast:       w.cast,
		Repo:       repo{w},
		Lock:       fakeLock{w},
		Keeper:     keeper{w},
		Inspector:  inspector{w},
		StartEarly: !w.cautious,
		Wait:       w.waits,
		Worktree:   w.worktree,
		Notify: func(_ context.Context, notice journal.Notice) error {
			w.look(func() { w.notices = append(w.notices, notice) })
			return nil
		},
	}
	config.Brief.FinalChecks, config.Brief.DoneMeans = w.finalChecks, w.doneMeans
	w.look(func() {
		w.dead, w.kill = false, kill
		w.sandbox.on = w.settings.Sandbox.Wanted()
		config.Records = w.records()
	})
	require.NoError(tb, config.Plan.Err())
	run := conduct.New(config)
	var result conduct.Result
	if run.Begin(conduct.Launch{Fresh: w.fresh, Subscriptions: []agent.Profile{usual}}) == nil {
		result = run.Conduct(ctx)
	}
	alive := false
	w.look(func() { alive = !w.dead })
	return result, alive
}

func (w *world) named(name journal.Name) []journal.Event {
	return slices.DeleteFunc(slices.Clone(w.events), func(e journal.Event) bool { return e.Name != name })
}

func (w *world) ticks() string {
	var marks []byte
	for _, item := range plan.Parse("PLAN.md", w.planFile).Items {
		marks = append(marks, map[bool]byte{true: 'x', false: '-'}[item.Done])
	}
	return string(marks)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
