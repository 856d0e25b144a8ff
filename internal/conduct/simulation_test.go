package conduct_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// A night is a random plan taken to its end through every kind of trouble, with the five promises checked after each step.
type night struct {
	*world
	t *testing.T
	// mine are the files that the person has written in the checkout, and done the items that have been ticked.
	mine []string
	done map[string]plan.Kind
	// apart are those of mine that were written while nothing ran in the checkout.
	apart    []string
	kept     []byte
	stale    []byte
	answered map[plan.ID]bool
	added    int
	deaths   int
}

// itemForms has every kind of item, and most often plain work.
var itemForms = append(slices.Repeat([]string{"Make f%d", "Make f%d", "Share f%d"}, 4),
	"Hide f%d", "Hide f%d", "Pin f%d", "Pin f%d",
	"Weaken f%d", "Weaken f%d", "@tool Run f%[1]d `make f%[1]d`", "@gate Judge f%d", "@verify Verify f%d", "@feedback Reflect f%d", "@human Approve f%d")

func newNight(t *testing.T, seed uint64) *night {
	n := &night{world: newWorld(seed), t: t, done: map[string]plan.Kind{}, answered: map[plan.ID]bool{}}
	var items []string
	linked := n.random.IntN(4) > 0
	for i := range 2 + n.random.IntN(5) {
		item := fmt.Sprintf(itemForms[n.random.IntN(len(itemForms))], i+1)
		if linked && i > 0 && n.random.IntN(3) > 0 {
			item = fmt.Sprintf("(after: %d, %d) %s", 1+n.random.IntN(i), 1+n.random.IntN(i), item)
		}
		items = append(items, item)
	}
	n.planFile = newWorld(0, items...).planFile
	n.settings.Parallel, n.settings.MaxIterations = 1+n.random.IntN(4), 1000
	n.model.mischief = []float64{0, 0.03, 0.1}[n.random.IntN(3)]
	n.checkTakes = time.Duration(n.random.IntN(60)) * time.Millisecond
	pace := n.random.IntN(7)
	n.model.latency = func(name role.Name, file string) time.Duration {
		return time.Duration(20+(len(name)*pace+int(("0" + file)[len(file)]))%7*30) * time.Millisecond
	}
	n.cautious = n.random.IntN(5) == 0
	if n.random.IntN(3) == 0 {
		n.finalChecks, n.doneMeans = []string{"need f70"}, "f80 f81"
	}
	n.flake = func() bool { return len(n.model.open) > 0 && n.random.Float64() < n.model.mischief/2 }
	n.model.lenient = func() bool { return n.random.Float64() > 3*n.model.mischief }
	n.beforeLanding = func(tree workspace.Tree) { n.must(n.passed[tree], "a tree landed that no check had passed") }
	n.model.hear = n.checkCall
	n.settings.Install = "install"
	if seed%3 == 0 {
		n.settings.Sandbox = brief.SandboxAuto
	}
	if seed%2 == 0 {
		n.settings.FallbackAgent = other.Name
	}
	n.model.afterWork = (*session).workBesideTheTree
	n.duringCheck = func(s *space) {
		n.must(n.dead || s.installed == s.lockFiles(), "a check ran on stale dependencies")
		n.must(n.dead || s.ignored["half"] == "", "a check ran in a lane that was half furnished")
	}
	n.afterStep = func() {
		n.checkPromises()
		n.must(!n.sandbox.changed, "a run had workers in the sandbox and outside it")
		n.meddle()
	}
	return n
}

// meddle is the person, who does not keep their hands off.
func (n *night) meddle() {
	if n.random.Float64() >= n.model.mischief/6 {
		return
	}
	switch n.random.IntN(6) {
	case 0:
		name := fmt.Sprint("mine", len(n.mine))
		n.spaces[0].files[name], n.mine = "my edit", append(n.mine, name)
		if n.custody.calls == 0 {
			n.apart = append(n.apart, name)
		}
	case 1:
		if n.added++; n.added <= 2 && n.stateFile != nil && n.state().Active && !n.stop {
			n.planFile, n.stale = fmt.Appendf(bytes.Clone(n.planFile), "- [ ] Make f%d\n", 90+n.added), nil
		}
	case 2:
		n.stale = n.planFile
	case 3:
		// An editor saves its old copy. One that lacks an added item would be a deletion, which is the person's right.
		if n.stale != nil && len(n.model.open) > 0 && len(n.stale) == len(n.planFile) {
			n.planFile = n.stale
		}
	case 4:
		n.inbox = append(n.inbox, inbox.Note{Text: fmt.Sprint("Steering ", n.steps)})
	default:
		n.stop = true
	}
}

func (n *night) checkCall(s *session, message string) {
	for _, name := range n.apart {
		// A gate is shown all that has changed since the run began.
		n.must(s.kind == plan.Gate || !strings.Contains(message, "+"+name+"="), "the person's edit was judged: "+name)
	}
	assert.Contains(n.t, s.spec.Env, "LOCKED", "a session ran outside the lock")
	writes := s.role == role.Worker && s.kind == plan.Work
	assert.Equal(n.t, !writes, slices.Contains(s.spec.Env, "READ_ONLY"), "the %s of %q has the wrong access", s.role, s.title)
	assert.True(n.t, s.id == "" || strings.HasPrefix(string(s.id), string(s.agent)), "it has another agent's session")
	assert.False(n.t, s.polled, "a usage limit was polled")
	assert.False(n.t, s.rejected, "a rejected session was given another message")
	if s.role != role.Worker {
		return
	}
	assert.Empty(n.t, n.done[s.file], "%s was finished, and is being done again", s.file)
	atWork := 0
	for other := range n.model.open {
		if other.role == role.Worker && other.busy {
			atWork++
		}
		if other != s && other.role == role.Worker {
			assert.NotEqual(n.t, s.spec.Dir, other.spec.Dir, "two workers share a tree")
			assert.NotEqual(n.t, s.file, other.file, "two workers have one item")
		}
	}
	assert.LessOrEqual(n.t, atWork, n.settings.Parallel, "too many workers at once")
}

func (n *night) checkPromises() {
	checkout := n.spaces[0].files
	for _, name := range n.mine {
		n.must(checkout[name] == "my edit", "the person's edit was lost: "+name)
	}
	for _, name := range n.apart {
		for _, entry := range n.ledger {
			same := n.trees[entry.Before][name] == n.trees[entry.After][name]
			n.must(same, "the person's edit is in an item's change: "+name)
		}
	}
	n.must(checkout["by the auditor"] == "", "the auditor changed the project")
	n.must(!strings.Contains(checkout["shared"], marker), "conflict markers reached the checkout")
	for file, kind := range n.done {
		n.must(checkout[file] == "good" || kind != plan.Work && kind != plan.Tool, "a ticked item's work is not in the checkout: "+file)
	}
	if bytes.Equal(n.kept, n.keptPlan) {
		return
	}
	n.kept = n.keptPlan
	inForce := plan.Resume("PLAN.md", n.kept, plan.Bindings{})
	for _, item := range inForce.Items {
		verb, _, _ := strings.Cut(item.Title, " ")
		file := fileName.FindString(item.Title)
		n.must(item.Done || n.done[file] == "", "a tick was lost: "+file)
		if !item.Done {
			continue
		}
		n.done[file] = item.Kind
		n.must(n.hasEvidence(item, file), "ticked without evidence: "+file)
		n.must(verb != "Share" || strings.Contains(checkout["shared"]+" ", file+" "), "a merge lost the work of "+file)
		hidden := n.spaces[0].ignored["env"] + " "
		n.must(verb != "Hide" || strings.Contains(hidden, file+" "), "an ignored edit was lost: "+file)
		n.must(verb != "Weaken" || n.model.doubtAccepted[file] && len(n.ledger[item.Title].Doubts) == 1, "ticked over a doubt: "+file)
		n.must(n.ledger[item.Title].Key != "", "ticked with no ledger entry: "+file)
		for _, id := range item.After {
			n.must(inForce.Item(id).Done, "ticked before its predecessor: "+file)
		}
	}
}

func (n *night) hasEvidence(item *plan.Item, file string) bool {
	made := n.spaces[0].files[file] == "good"
	switch item.Kind {
	case plan.Work:
		return made && n.model.accepted[file] && n.model.reviewed[file]
	case plan.Tool:
		return made
	case plan.Human:
		return n.answered[item.ID]
	default:
		return n.model.accepted[file]
	}
}

func (n *night) must(holds bool, broken string) {
	if !holds && !n.t.Failed() {
		n.t.Errorf("step %d: %s", n.steps, broken)
	}
}

// finish runs again and again, as the person would, until the plan is complete. It returns how many runs that took.
func (n *night) finish(nextCrash func() int) (runs int) {
	t := n.t
	for runs = 1; !t.Failed(); runs++ {
		require.Less(t, runs, 200, "the run makes no progress")
		n.crashAt, n.token = nextCrash(), true
		result, alive := n.run(t)
		require.Empty(t, n.model.open, "a session was left running")
		if !alive {
			n.deaths++
			continue
		}
		state := n.state()
		require.False(t, state.Active || n.token, "a stop left the run active or unlocked")
		if !strings.Contains(result.Summary, "sessions in a row could not go on") {
			require.Contains(t, []journal.Reason{
				journal.PlanComplete, journal.KillSwitch, journal.Escalation, journal.AwaitingHuman,
				journal.RepeatedFailure, journal.ChecksFailing,
			}, result.Reason, result.Summary)
		}
		for _, id := range state.Asking() {
			n.inbox = append(n.inbox, inbox.Note{Answers: id, Text: "Go on."})
			n.answered[id] = true
		}
		if result.Reason == journal.PlanComplete && !strings.Contains(n.ticks(), "-") {
			n.checkEnd()
			break
		}
		require.True(t, result.Reason != journal.PlanComplete || n.added > 0, "complete with open items")
	}
	return runs
}

func (n *night) checkEnd() {
	t := n.t
	assert.Len(t, n.done, len(n.ticks()), "the file has a tick that is not Leopold's")
	if n.doneMeans != "" {
		assert.Equal(t, "good", n.spaces[0].files["f70"], "complete with a final check red")
		assert.True(t, n.state().Audit == nil || len(n.state().Audit.Unmet) == 0, "complete with the mission unmet")
		assert.LessOrEqual(t, strings.Count(string(n.planFile), "Leopold added this item"), 3, "a repair was added twice")
	}
	assert.Len(t, n.spaces, 1, "a lane was left")
	assert.GreaterOrEqual(t, len(n.named(journal.ItemDone)), len(n.done))
	// Only the calls in flight at a crash may go uncounted: at most a conductor and three investigators a lane.
	inFlight := n.deaths * 4 * n.settings.Parallel
	assert.InDelta(t, n.model.calls, len(n.named(journal.Cost)), float64(inFlight))
	if starts := n.named(journal.RunStart); len(starts) > 0 && starts[0].Run == n.state().Run {
		spent := n.state().Spending
		assert.InDelta(t, n.model.calls*callTokens, spent.SpentTokens, float64(inFlight*callTokens))
		assert.InDelta(t, float64(spent.SpentTokens-spent.UnpricedTokens)/callTokens*callCost, spent.SpentUSD, 0)
	}
}

// stride thins a simulation out: with -short, it tries one case in ten.
func stride() int {
	if testing.Short() {
		return 10
	}
	return 1
}

// cases returns how many of n random cases to try.
func cases(n uint64) uint64 { return n / uint64(stride()) }

func TestThePromisesHoldThroughRandomNights(t *testing.T) {
	t.Parallel()
	runs := 0
	for seed := range cases(1000) {
		synctest.Test(t, func(t *testing.T) {
			n := newNight(t, seed)
			defer n.explainFailure(seed)
			runs += n.finish(func() int {
				if n.deaths >= int(seed%4) {
					return 0
				}
				return n.steps + 1 + n.random.IntN(120)
			})
		})
	}
	t.Logf("%d runs", runs)
}

func TestThePromisesHoldThroughACrashAtEveryStep(t *testing.T) {
	t.Parallel()
	for _, lanes := range []int{1, 3} {
		crashed := true
		for at := 1; crashed; at += stride() {
			synctest.Test(t, func(t *testing.T) {
				n := newNight(t, 1)
				n.planFile = newWorld(0, "Share f1", "Share f2", "(after: 1) Weaken f3", "(after: 2, 3) Share f4",
					"Hide f5", "Hide f6", "(after: 5) Pin f7").planFile
				n.finalChecks, n.doneMeans, n.cautious = []string{"need f70"}, "f80", false
				n.settings.Parallel, n.model.mischief = lanes, 0
				defer n.explainFailure(uint64(at))
				n.finish(func() int { return at })
				crashed = n.deaths > 0
				if last := n.state(); last.Run == n.events[0].Run {
					assert.Equal(t, "good", n.spaces[0].files["f80"], "the crash cost the audit")
					assert.Equal(t, 9, last.Iteration, "the crash cost an attempt")
				}
			})
		}
	}
}

func (n *night) explainFailure(seed uint64) {
	if !n.t.Failed() {
		return
	}
	n.t.Logf("case %d, %d lanes, checkout %v, plan:\n%s", seed, n.settings.Parallel, n.spaces[0].files, n.planFile)
	for _, e := range n.events[max(len(n.events)-45, 0):] {
		if e.Name != journal.Cost {
			n.t.Logf("%d/%d %s %s%s%s %.90q", e.Index, e.Lane, e.Name, e.Phase, e.Outcome, e.Reason, e.Text)
		}
	}
}
