package inbox_test

import (
	"fmt"
	"sync"
	"testing"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func asking(t *testing.T) *journaltest.Run {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	run.Save(journal.State{Items: run.Begun(journal.Progress{Number: 1, Question: "Which?"})})
	return run
}

func waiting(run *journaltest.Run) (texts []string) {
	for _, note := range inbox.Read(run.Project) {
		texts = append(texts, note.Text)
	}
	return texts
}

func TestACorrectionReplacesTheAnswerThatWaits(t *testing.T) {
	run := asking(t)
	require.NoError(t, inbox.PostAnswer(run.Project, 0, "Plums."))
	require.NoError(t, inbox.PostAnswer(run.Project, 1, "Pears."))
	assert.Equal(t, []string{"Pears."}, waiting(run))

	figs := inbox.Note{Answers: run.Item(1).ID, Text: "Figs."}
	require.ErrorContains(t, inbox.PostReply(run.Project, figs, "Plums."), `answered: "Pears."`)
	require.NoError(t, inbox.PostReply(run.Project, figs, "Pears."))
	assert.Equal(t, []string{"Figs."}, waiting(run))
}

func TestTheNumberOfAnOptionStandsForThatOption(t *testing.T) {
	run := asking(t)
	asked := journal.Progress{Number: 1, Question: "Which?", Options: []string{"Plums.", "Pears."}}
	run.Save(journal.State{Items: run.Begun(asked)})

	for typed, meant := range map[string]string{"2": "Pears.", " 1 ": "Plums.", "3": "3", "0": "0", "2 kg": "2 kg"} {
		require.NoError(t, inbox.PostAnswer(run.Project, 0, typed))
		assert.Equal(t, []string{meant}, waiting(run))
	}
}

func TestAnAnswerThatARunMayBeTakingIsNotReplaced(t *testing.T) {
	run := asking(t)
	j, err := journal.Open(run.Project)
	require.NoError(t, err)
	defer j.Close()

	require.NoError(t, inbox.PostAnswer(run.Project, 0, "Plums."))
	require.ErrorContains(t, inbox.PostAnswer(run.Project, 0, "Pears."), "leopold steer")
	assert.Equal(t, []string{"Plums."}, waiting(run))
}

func TestOfRepliesAtOnceOnlyTheOneThatIsKeptSucceeds(t *testing.T) {
	run := asking(t)
	accepted := make(chan string, 8)
	var senders sync.WaitGroup
	for n := range cap(accepted) {
		senders.Go(func() {
			note := inbox.Note{Answers: run.Item(1).ID, Text: fmt.Sprint("Answer ", n)}
			if inbox.PostReply(run.Project, note, "") == nil {
				accepted <- note.Text
			}
		})
	}
	senders.Wait()

	require.Len(t, accepted, 1)
	assert.Equal(t, []string{<-accepted}, waiting(run))
	assert.ErrorIs(t, inbox.PostReply(run.Project, inbox.Note{Answers: run.Item(2).ID, Text: "x"}, ""), inbox.ErrNotAsking)
}

func TestAStopHoldsForTheRunThatItWasMeantFor(t *testing.T) {
	for name, c := range map[string]struct {
		owner journal.Public
		holds bool
	}{
		"live": {journaltest.Live(), true},
		"dead": {journaltest.Crashed(), false},
	} {
		run := journaltest.New(t, "")
		run.Save(journal.State{Public: c.owner})
		require.NoError(t, inbox.RequestStop(run.Project))
		assert.Equal(t, c.holds, inbox.StopRequested(run.Project), name)
		require.NoError(t, inbox.DropStaleStop(run.Project))
		assert.Equal(t, c.holds, disk.Exists(run.Path(project.Stop)), name)

		run.Write(project.Stop, "")
		require.NoError(t, inbox.DropStaleStop(run.Project))
		assert.True(t, inbox.StopRequested(run.Project), "the person's own file")
	}
}
