package report_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func status(t *testing.T, run *journaltest.Run) (text string, fields map[string]any) {
	t.Helper()
	s, err := report.ReadStatus(run.Project)
	require.NoError(t, err)
	data, err := json.Marshal(s)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &fields))
	return s.Text(feed.Printer{}), fields
}

func TestStatusInEachCondition(t *testing.T) {
	waiting := journaltest.Live()
	waiting.Wait = &journal.Wait{Until: time.Now().Add(time.Hour), Why: "a usage limit"}
	for _, c := range []struct {
		public    journal.Public
		condition report.Condition
		active    bool
		says      string
	}{
		{journaltest.Live(), report.Running, true, "working · Bash: make"},
		{waiting, report.Waiting, true, "waiting · Bash"},
		{journaltest.Crashed(), report.Crashed, false, "unfinished\n"},
		{journal.Public{StoppedReason: journal.TimeBudget, StoppedDetail: "It had 2h."}, report.Stopped, false, "The time is up (time_budget)\n  It had 2h."},
		{journal.Public{StoppedReason: journal.PlanComplete}, report.Complete, false, "now has 1 open item"},
	} {
		t.Run(string(c.condition), func(t *testing.T) {
			run := journaltest.New(t, "- [x] Add a\n- [ ] Add b\n")
			c.public.SpentUSD = 1.5
			run.Save(journal.State{Public: c.public, Items: run.Begun(journal.Progress{Number: 2, Phase: journal.Working}), Steering: []string{"private"}})
			run.Record(event{Name: journal.Activity, Index: 2, Tool: "Bash", Text: "make"})
			text, fields := status(t, run)
			assertInOrder(t, text, "1 of 2 items done", "$1.50", "#2 Add b", "leopold ")
			assert.Contains(t, text, c.says)
			assert.Subset(t, fields, map[string]any{
				"active": c.active, "condition": string(c.condition), "spent_usd": 1.5, "max_iterations": 50.0, "stopped_reason": string(c.public.StoppedReason),
			})
			assert.NotContains(t, fields, "steering")
		})
	}
}

func TestStatusWithNoRunToRead(t *testing.T) {
	run := journaltest.New(t, "- [ ] (after: 7) Add a\n")
	text, fields := status(t, run)
	assertInOrder(t, text, "No run yet", "The plan cannot run", "PLAN.md:1")
	assert.Subset(t, fields, map[string]any{"active": false, "condition": "unstarted"})
	assert.NotContains(t, fields, "started_at")

	run.Write(project.State, `{"active": tr`)
	text, fields = status(t, run)
	assertInOrder(t, text, "unreadable", "sets it aside")
	assert.Subset(t, fields, map[string]any{"active": false, "condition": "unreadable"})

	run.Write(project.State, `{"version": 99}`)
	_, err := report.ReadStatus(run.Project)
	assert.ErrorContains(t, err, "newer Leopold")
}

func TestTheClockStandsWhileOnlyThePersonCanGoOn(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	elapsedInAnHour := func(items ...journal.Progress) float64 {
		run.Save(journal.State{Public: journaltest.Live(), Items: run.Begun(items...)})
		o, err := report.ReadOverview(run.Project)
		require.NoError(t, err)
		return o.Elapsed(o.State.UpdatedAt.Add(time.Hour))
	}
	asking := journal.Progress{Number: 1, Question: "Which?"}
	assert.Zero(t, elapsedInAnHour(asking))
	assert.InDelta(t, 3600, elapsedInAnHour(asking, journal.Progress{Number: 2}), 0)
}

func TestTimeLeftKnowsWhatLanesCannotShorten(t *testing.T) {
	for source, want := range map[string]float64{
		"- [x] a\n- [ ] (after: 1) b\n- [ ] (after: 1) c\n": 60,
		"- [x] a\n- [ ] (after: 1) b\n- [ ] (after: 2) c\n": 120,
	} {
		run := journaltest.New(t, source)
		run.Save(journal.State{Public: journal.Public{Parallel: 2}})
		follower := report.NewFollower(run.Project)
		m, err := follower.Read()
		require.NoError(t, err)
		assert.Zero(t, m.SecondsLeft(run.Now))

		run.Finish(journal.Finished{Number: 1})
		m, err = follower.Read()
		require.NoError(t, err)
		assert.InDelta(t, want, m.SecondsLeft(run.Now), 0)
	}
}

func TestInsightsAddUpEveryRun(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	run.Record(event{Name: journal.RunStart}, event{Name: journal.ItemStart, Index: 1}, event{Name: journal.PhaseChange, Index: 1, Phase: journal.Working},
		event{Name: journal.Cost, Index: 1, Role: "worker", USD: 1}, event{Name: journal.ItemDone, Index: 1}, event{Name: journal.Stop, Reason: journal.PlanComplete})
	run.Archive()
	run.ID = "run-2"
	run.Record(event{Name: journal.RunStart}, event{Name: journal.ItemStart, Index: 2}, event{Name: journal.ItemIncomplete, Index: 2, Outcome: journal.Failed},
		event{Name: journal.ItemStart, Index: 2}, event{Name: journal.PhaseChange, Index: 2, Phase: journal.Working}, event{Name: journal.Question, Index: 2})
	run.Now = run.Now.Add(8 * time.Hour) // It died, and is continued in the morning.
	run.Record(event{Name: journal.RunStart}, event{Name: journal.Question, Index: 2}, event{Name: journal.ItemStart, Index: 2, Outcome: journal.Resumed},
		event{Name: journal.Cost, Index: 2, Role: "reviewer", USD: 3}, event{Name: journal.Check, Outcome: journal.Red}, event{Name: journal.ItemDone, Index: 2})

	in, err := report.ReadInsights(run.Project)
	require.NoError(t, err)
	assert.Equal(t, map[journal.Phase]float64{journal.Working: 3}, in.PhaseSeconds)
	assertInOrder(t, in.Text(feed.Printer{}), "over 2 runs", "2, of which 1 at the first attempt", "3, of which 1 failed", "1 red", "1 question put",
		"Spend: $4.00", "reviewer", "75%", "worker", "25%", "$3.00  #2 Add b", "$1.00  #1 Add a", "plan_complete", "not stopped")
}

func TestAUsageLimitIsNotCountedAsWork(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Record(event{Name: journal.PhaseChange, Index: 1, Phase: journal.Working}, event{Name: journal.WaitBegins, Until: run.Now.Add(time.Hour)})
	run.Now = run.Now.Add(time.Hour)
	run.Record(event{Name: journal.Cost, Index: 1}, event{Name: journal.ItemDone, Index: 1})
	in, err := report.ReadInsights(run.Project)
	require.NoError(t, err)
	assert.Equal(t, map[journal.Phase]float64{journal.Working: 2, journal.Waiting: 3601}, in.PhaseSeconds)
}

func TestInsightsReadTheOriginalsEvents(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Write(project.Events, `{"ts":"2026-06-17T15:00:00Z","event":"run_start"}
{"ts":"2026-06-17T15:00:01Z","event":"cost","usd":0.25,"item":7}
{"ts":"2026-06-17T15:00:02Z","event":"item_done","item":"Add a","open_left":0}
{"ts":"2026-06-17T15:00:03Z","event":"run_start"}
`)
	in, err := report.ReadInsights(run.Project)
	require.NoError(t, err)
	assertInOrder(t, in.Text(feed.Printer{}), "over 2 runs", "Items done  1", "Spend: $0.25")
}

func TestARunThatStoppedForAnotherReasonSaysHowToAnswerItsQuestion(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{
		Public: journal.Public{StoppedReason: journal.Interrupted},
		Items:  run.Begun(journal.Progress{Number: 1, Question: "Which a?"}),
	})
	text, _ := status(t, run)
	assertInOrder(t, text, "Interrupted", "Which a?", "Reply with `leopold answer", "Continue with `leopold run`")
}

func TestAQuestionIsShownOnceAndOnlyUntilItIsAnswered(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Save(journal.State{
		Public: journal.Public{StoppedReason: journal.Escalation, StoppedDetail: "Item 1: Add a\nWhich a?"},
		Items:  run.Begun(journal.Progress{Number: 1, Question: "Which a?"}),
	})
	text, _ := status(t, run)
	assert.Equal(t, 1, strings.Count(text, "Which a?"), text)

	require.NoError(t, inbox.PostAnswer(run.Project, 1, "The first."))
	text, fields := status(t, run)
	assert.Equal(t, "escalation", fields["stopped_reason"])
	page := markdown(t, run)
	// `leopold answer` takes the question out of a stopped run's state, where the dashboard leaves a note.
	run.Save(journal.State{Public: journal.Public{StoppedReason: journal.Escalation, StoppedDetail: "Which a?"}})
	taken, _ := status(t, run)
	for _, told := range []string{text, page, taken, markdown(t, run)} {
		assertInOrder(t, told, "Answered", "Continue with `leopold run`")
		assert.NotContains(t, told, "leopold answer")
	}
}
