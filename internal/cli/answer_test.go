package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
)

func TestAnAnswerInWordsAloneSaysWhatStaysDenied(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n- [ ] Add b\n")
	dropping := journal.Progress{Number: 1, Question: "Drop it?"}
	dropping.Permits.NoteDenied("dropdb app", strings.Clone)
	run.Save(journal.State{Items: run.Begun(dropping, journal.Progress{Number: 2, Question: "Tabs?"})})

	var said strings.Builder
	cmd := &cobra.Command{}
	cmd.SetOut(&said)

	assert.False(t, offerToAllow(cmd, run.Project, 2))
	assert.Empty(t, said.String())
	assert.False(t, offerToAllow(cmd, run.Project, 1))
	assert.Contains(t, said.String(), "$ dropdb app\nIt stays denied.")
}
