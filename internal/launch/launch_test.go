package launch

import (
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/evidence"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/lock/guard"
	"leopold/internal/workspace"
)

// briefed returns a repository with a mission, a charter and a plan of two items, after script has run in it.
func briefed(t *testing.T, script string) gittest.Dir {
	t.Helper()
	return gittest.New(t, `echo one > README.md; commit
		echo Ship it. | tee .leopold/MISSION.md > .leopold/CHARTER.md
		printf -- '- [ ] Make one\n- [ ] Make two\n' > .leopold/PLAN.md
		`+script)
}

// openWith is Open with a stand-in for the agent.
func openWith(tb testing.TB, l *Launch, standIn agent.Agent) {
	tb.Helper()
	var err error
	l.repo, err = workspace.Open(tb.Context(), l.Project)
	require.NoError(tb, err)
	l.secrets, err = evidence.LoadSecrets(tb.Context(), l.repo)
	require.NoError(tb, err)
	l.clients = []*agent.Client{{Agent: standIn, Profile: l.adapters()[0].Profile()}}
	require.NoError(tb, l.takeRunLock())
}

// begin launches a run with flags. Unless the caller conducts it, it is left as by a crash.
func begin(t *testing.T, dir gittest.Dir, flags ...string) (*Launch, *conduct.Run) {
	t.Helper()
	l := read(t, dir, flags...)
	openWith(t, l, instant{})
	run, err := l.Begin(t.Context(), journal.Owner{}, showNothing)
	require.NoError(t, err)
	return l, run
}

func read(t *testing.T, dir gittest.Dir, flags ...string) *Launch {
	t.Helper()
	set := pflag.NewFlagSet("run", pflag.ContinueOnError)
	options := Options{Settings: brief.BindFlags(set)}
	require.NoError(t, set.Parse(flags))

	l, err := Read(dir.Project(), options)
	require.NoError(t, err)
	return l
}

func runTo(t *testing.T, dir gittest.Dir, reason journal.Reason, flags ...string) {
	t.Helper()
	l, run := begin(t, dir, flags...)
	defer l.Close()
	result := run.Conduct(t.Context())
	require.Equal(t, reason, result.Reason, result.Summary)
}

func crash(t *testing.T, dir gittest.Dir) {
	t.Helper()
	l, _ := begin(t, dir)
	require.NoError(t, l.Close())
}

func itemsDone(t *testing.T, dir gittest.Dir) (titles []string) {
	t.Helper()
	finished, err := journal.ReadLedger(dir.Project())
	require.NoError(t, err)
	for _, entry := range finished {
		titles = append(titles, entry.Title)
	}
	return titles
}

func TestReadingNamesEveryProblemAndWritesNothing(t *testing.T) {
	dir := briefed(t, `echo '- parallel: lots' > .leopold/GUARDRAILS.md; echo '- [ ] (after: 9) Three' >> .leopold/PLAN.md`)
	before := dir.Sh("find . | sort")

	_, err := Read(dir.Project(), Options{})
	require.ErrorContains(t, err, "GUARDRAILS.md:1")
	require.ErrorContains(t, err, "PLAN.md:3")
	assert.Equal(t, before, dir.Sh("find . | sort"))
}

func TestACheckWhoseProgramIsNotInstalledIsRefused(t *testing.T) {
	dir := briefed(t, `printf '## Verification commands\n- ./not-yet.sh\n- not-installed -q\n' > .leopold/GUARDRAILS.md`)
	_, err := Read(dir.Project(), Options{})
	require.ErrorContains(t, err, "GUARDRAILS.md:3: the check `not-installed -q` calls not-installed")
}

func TestACheckThatTheLockWouldDenyIsRefused(t *testing.T) {
	dir := briefed(t, `printf '## Verification commands\n- git push\n' > .leopold/GUARDRAILS.md`)
	_, err := Read(dir.Project(), Options{})
	require.ErrorContains(t, err, "denies `git push`")
}

func TestATickFromElsewhereCountsAfterAStopAndNotAfterACrash(t *testing.T) {
	const tickTwo = `printf -- '- [ ] Make one\n- [x] Make two\n' > .leopold/PLAN.md`

	stopped := briefed(t, "")
	runTo(t, stopped, journal.IterationBudget, "--max-iterations=1")
	stopped.Sh(tickTwo)
	runTo(t, stopped, journal.PlanComplete)
	assert.Equal(t, []string{"Make one"}, itemsDone(t, stopped))

	crashed := briefed(t, "")
	crash(t, crashed)
	crashed.Sh(tickTwo)
	runTo(t, crashed, journal.PlanComplete)
	assert.Equal(t, []string{"Make one", "Make two"}, itemsDone(t, crashed))
}

func TestTheViewsShowThePlanThatTheRunWillGoBy(t *testing.T) {
	dir := briefed(t, "")
	crash(t, dir)
	dir.Sh(`printf -- '- [ ] Make one\n- [x] Make two\n- [ ] Make three\n' > .leopold/PLAN.md`)

	shown, err := journal.ReadPlan(dir.Project(), read(t, dir).State)
	require.NoError(t, err)
	assert.Equal(t, 3, shown.Open())
}

func TestTheTokenOfACrashedRunIsNotTheNextLaunchs(t *testing.T) {
	dir := briefed(t, "touch -t 200101010000 .leopold/ALLOW_GIT")
	assert.Equal(t, guard.Tokens{guard.AllowGit}, read(t, dir).Tokens)

	crash(t, dir)
	assert.Empty(t, read(t, dir).Tokens)
}

func TestABudgetGivenAsAFlagHoldsWhenTheRunIsContinued(t *testing.T) {
	dir := briefed(t, "")
	runTo(t, dir, journal.IterationBudget, "--max-iterations=1", "--budget-usd=5")
	assert.InDelta(t, 5, read(t, dir).Brief.Settings.BudgetUSD, 0)
}

func TestAnAnswerBetweenRunsTicksTheItemThatWasThePersons(t *testing.T) {
	dir := briefed(t, `echo '- [ ] @human Approve' > .leopold/PLAN.md`)
	runTo(t, dir, journal.AwaitingHuman)
	require.NoError(t, inbox.PostAnswer(dir.Project(), 0, "Approved."))

	live, err := Deliver(dir.Project())
	require.NoError(t, err)
	assert.False(t, live)
	assert.Contains(t, dir.Sh("cat .leopold/PLAN.md"), "[x]")
	assert.Empty(t, inbox.Read(dir.Project()))
}

func TestLearningLeavesTheLastRunsStateAsItIs(t *testing.T) {
	dir := briefed(t, "")
	runTo(t, dir, journal.PlanComplete)
	before := dir.Sh("cat .leopold/state.json")

	l := read(t, dir)
	openWith(t, l, instant{})
	defer l.Close()
	usd, err := l.Learn(t.Context(), showNothing)
	require.NoError(t, err)
	assert.Positive(t, usd.SpentUSD)
	assert.Equal(t, before, dir.Sh("cat .leopold/state.json"))
}
