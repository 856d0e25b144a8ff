package journal_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/project"
)

func open(t *testing.T) (project.Project, *journal.Journal) {
	t.Helper()
	root := t.TempDir()
	p := project.Project{Root: root, Top: root, GitDir: root + "/.git"}
	require.NoError(t, os.Mkdir(p.Dir(), 0o755))
	j, err := journal.Open(p)
	require.NoError(t, err)
	t.Cleanup(func() { j.Close() })
	return p, j
}

func write(t *testing.T, p project.Project, file project.File, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(p.Path(file), []byte(content), 0o644))
}

func read(t *testing.T, p project.Project, file project.File) string {
	t.Helper()
	data, err := os.ReadFile(p.Path(file))
	require.NoError(t, err)
	return string(data)
}

func say(t *testing.T, j *journal.Journal, words string) journal.Event {
	t.Helper()
	e, err := j.Record(journal.Event{Name: journal.Warning, Text: words})
	require.NoError(t, err)
	return e
}

func sequence(t *testing.T, p project.Project) (numbers []int) {
	t.Helper()
	_, err := journal.ReadEvents(p.Path(project.Events), 0, func(e journal.Event) { numbers = append(numbers, e.Seq) })
	require.NoError(t, err)
	return numbers
}

func TestOnlyOneProcessHoldsTheRunEvenIfTheBriefIsDeleted(t *testing.T) {
	p, j := open(t)
	require.NoError(t, os.RemoveAll(p.Dir()))
	_, err := journal.Open(p)
	require.ErrorIs(t, err, journal.ErrLive)
	require.NoError(t, j.Close())
	again, err := journal.Open(p)
	require.NoError(t, err)
	again.Close()
}

func TestEventsGoOnFromATornLineAndFromOtherWriters(t *testing.T) {
	p, j := open(t)
	write(t, p, project.Events, `{"ts":"2026-06-17T15:00:00Z","event":"old","item":3}`+"\n"+`{"event":"stop","seq":7}`+"\n"+`{"event":"cos`)
	say(t, j, "one")
	require.NoError(t, journal.Record(p, journal.Event{Name: journal.GuardBlock}))
	say(t, j, "two")
	assert.Equal(t, []int{0, 7, 8, 9, 10}, sequence(t, p))
	assert.NotContains(t, read(t, p, project.Events), `"cos`)
}

func TestNoFieldCarriesACredentialIntoTheProject(t *testing.T) {
	p, j := open(t)
	secret := "ghp_" + strings.Repeat("a1", 18)
	quoted := "say \"hi\"\n" + secret + `\`
	assert.Equal(t, "say \"hi\"\n[masked]\\", say(t, j, quoted).Text)
	require.NoError(t, j.AddToLedger(journal.Finished{Key: "k", Notes: []journal.Finding{{Issue: quoted}}}))
	save(t, j, &journal.State{Public: journal.Public{Run: "run", StoppedDetail: quoted}})
	for _, file := range []project.File{project.Events, project.Ledger, project.State} {
		assert.NotContains(t, read(t, p, file), secret)
	}
}

func TestWhatIsDeletedIsPutBack(t *testing.T) {
	p, j := open(t)
	write(t, p, project.Charter, "be brief")
	require.NoError(t, j.Protect())
	require.NoError(t, j.KeepPlan([]byte("- [x] one")))
	for range 2 {
		say(t, j, "before")
		require.NoError(t, os.RemoveAll(p.Dir()))
		require.NoError(t, j.RestoreDeleted())
	}
	say(t, j, "after")

	// The hooks of an in-session run are processes of their own.
	require.NoError(t, j.Close())
	require.NoError(t, os.RemoveAll(p.Dir()))
	next, err := journal.Open(p)
	require.NoError(t, err)
	defer next.Close()
	require.NoError(t, next.ResumeProtecting())
	assert.Equal(t, "be brief", read(t, p, project.Charter))
	assert.Equal(t, "- [x] one", read(t, p, project.Plan))
	assert.Equal(t, []int{1, 2, 3}, sequence(t, p))
}

func TestThePersonsOwnGitignoreIsAddedTo(t *testing.T) {
	p, j := open(t)
	write(t, p, ".gitignore", "notes.txt\n/STOP")
	say(t, j, "one")
	first := read(t, p, ".gitignore")
	say(t, j, "two")
	assert.Regexp(t, `(?s)^notes.txt\n/STOP\n.*/events.jsonl\n`, first)
	assert.Equal(t, first, read(t, p, ".gitignore"))
}

func TestALaterLedgerEntryReplacesAnEarlierOne(t *testing.T) {
	p, j := open(t)
	for _, entry := range []journal.Finished{{Key: "a"}, {Key: "b"}, {Key: "c"}, {Key: "a", Commit: "1234"}, {Key: "b", Undone: true}} {
		require.NoError(t, j.AddToLedger(entry))
	}
	entries, err := journal.ReadLedger(p)
	require.NoError(t, err)
	assert.Equal(t, []journal.Finished{{Version: 1, Key: "a", Commit: "1234"}, {Version: 1, Key: "c"}}, entries)
}

func TestAStateThatIsNotOursIsUnreadableAndANewerOneIsRefused(t *testing.T) {
	p, _ := open(t)
	for _, content := range []string{"", `{"run": "a", "active": tr`, `{"active": true, "iteration": 3}`, `{"run": "a", "items": {"x": null}}`} {
		write(t, p, project.State, content)
		_, err := journal.ReadState(p)
		require.ErrorIs(t, err, journal.ErrUnreadable, content)
	}
	write(t, p, project.State, `{"version": 99, "run": "a"}`)
	_, err := journal.ReadState(p)
	require.ErrorContains(t, err, "newer Leopold")
}

func TestAnAnswerNamesItsItemWhenSeveralWait(t *testing.T) {
	p, j := open(t)
	require.ErrorContains(t, inbox.PostAnswer(p, 0, "yes"), "no question")
	s := &journal.State{Items: map[plan.ID]*journal.Progress{"a": {Number: 2, Question: "?"}, "b": {Number: 5, Question: "?"}, "c": {Number: 6}}}
	s.Run = "run"
	save(t, j, s)
	require.ErrorContains(t, inbox.PostAnswer(p, 0, "yes"), "--item: 2, 5")
	require.ErrorContains(t, inbox.PostAnswer(p, 5, " "), "empty")
	require.NoError(t, inbox.PostAnswer(p, 5, "yes"))
	notes := inbox.Read(p)
	require.Len(t, notes, 1)
	assert.Equal(t, plan.ID("b"), notes[0].Answers)
}

func TestALogThatIsRewrittenIsPutBack(t *testing.T) {
	rewrites := map[string]func(path string, content []byte) error{
		"in place": func(path string, content []byte) error {
			return errors.Join(os.WriteFile(path, content, 0o644), os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		},
		"by a rename": func(path string, content []byte) error { return disk.Replace(path, content, 0o644) },
	}
	for name, rewrite := range rewrites {
		for _, inAnotherProcess := range []bool{false, true} {
			p, j := open(t)
			require.NoError(t, j.Protect())
			say(t, j, "Widget")
			require.NoError(t, journal.Record(p, journal.Event{Name: journal.Warning, Text: "A hook's Widget"}))
			require.NoError(t, j.AddToLedger(journal.Finished{Key: "k", Title: "Widget"}))

			for _, file := range []project.File{project.Events, project.Ledger} {
				renamed := strings.ReplaceAll(read(t, p, file), "Widget", "Gadget")
				require.NoError(t, rewrite(p.Path(file), []byte(renamed)))
			}
			if inAnotherProcess {
				require.NoError(t, j.Close())
				require.NoError(t, j.ResumeProtecting())
			}
			say(t, j, "More")

			assert.Equal(t, []int{1, 2, 3}, sequence(t, p), name)
			assert.NotContains(t, read(t, p, project.Events)+read(t, p, project.Ledger), "Gadget", name)
			assert.Contains(t, read(t, p, project.Ledger), "Widget", name)
		}
	}
}
