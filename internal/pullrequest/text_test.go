package pullrequest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/changes"
	"leopold/internal/draft"
	"leopold/internal/gh"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/project"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestNoTextNotifiesOrCloses(t *testing.T) {
	for given, want := range map[string]string{
		"ask @bob, (@acme/team) or _@eve_":   "ask @|bob, (@|acme/team) or _@|eve_",
		"me@example.com":                     "me@example.com",
		"&#64;bob &commat;bob a && b":        "&amp;#|64;bob &amp;commat;bob a && b",
		"Fixes #1, **closes:** a/b#2, GH-3":  "Fixes issue #|1, **closes:** issue a/b#|2, GH-|3",
		"resolved https://x.test/a/issues/4": "resolved issue https://x.test/a/issues/4",
		"`@types/node` `` a`@b `` @c":        "`@types/node` `` a`@b `` @|c",
		"\\`@a\\` `@b\n@c`":                  "\\`@|a\\` `@|b\n@|c`",
		"### 1. C# works":                    "### 1. C# works",
	} {
		assert.Equal(t, want, strings.ReplaceAll(defuse(given), zeroWidthSpace, "|"))
	}
}

func TestThePersonsWordsInThePullRequestStay(t *testing.T) {
	old := section("one\ntwo")
	next := section("three")
	for body, want := range map[string]Outcome{
		"a\r\n" + strings.ReplaceAll(old, "\n", "\r\n") + "\r\nb": Updated,
		next:                                  Unchanged,
		"their own":                           Kept,
		strings.Replace(old, "two", "too", 1): Kept,
	} {
		updated, outcome := withSection(body, next)
		assert.Equal(t, want, outcome, body)
		if outcome == Updated {
			assert.Equal(t, "a\n"+next+"\nb", updated)
		}
	}
}

func TestTitlesAndBranchNames(t *testing.T) {
	items := []journal.Finished{{Title: "Add it."}, {Title: "Test it"}}
	assert.Equal(t, "add CSV", title(draft.Origin{Asked: "add CSV", Goal: "Export."}, items))
	assert.Equal(t, "Export", title(draft.Origin{Asked: "fix #1", Issue: "#1", Goal: "Export. All of it."}, items))
	assert.Equal(t, "Add it, and 1 more item", title(draft.Origin{}, items))

	assert.Equal(t, "add-a-version-flag-to-café", slug("Add a `--version` flag to Café!"))
	assert.Equal(t, "changes", slug("🎉"))
}

// prepare returns the plan for a branch with one commit, and a ledger of finished items.
func prepare(t *testing.T, setup string, finished func(dir string) []journal.Finished) *Plan {
	dir := gittest.New(t, `echo .leopold >> .git/info/exclude; echo '- [x] Task' > .leopold/PLAN.md; touch a; commit
		git init -q --bare -b main ../remote.git; git remote add origin ../remote.git; git push -q origin main
		touch b; commit
		`+setup)

	j, err := journal.Open(dir.Project())
	require.NoError(t, err)
	for i, f := range finished(dir.Path) {
		f.Key = fmt.Sprint(i)
		f.ID = plan.ID(f.Key)
		f.Number = i + 1
		f.Attempts = 1
		require.NoError(t, j.AddToLedger(f))
	}
	require.NoError(t, j.Close())

	prepared, err := Prepare(t.Context(), dir.Project(), Request{Commit: changes.CommitRequest{Dir: dir.Path}})
	require.NoError(t, err)
	return prepared
}

func TestTheTextHasNoSecretAndNoPathOfThisMachine(t *testing.T) {
	home, err := os.UserHomeDir()
	require.NoError(t, err)

	prepared := prepare(t, "echo .env >> .git/info/exclude; echo PASSWORD=correct-horse-9 > .env",
		func(dir string) []journal.Finished {
			summary := fmt.Sprintf("Ran %s/src/a.go in %[1]s. Saw `%s/.npmrc` and correct-horse-9.", dir, home)
			return []journal.Finished{{Title: "correct-horse-9", Summary: summary}}
		})
	assert.Contains(t, prepared.section, "Ran src/a.go in .. Saw `~/.npmrc` and ")
	assert.NotContains(t, prepared.section+prepared.Title+prepared.Branch, "orrect-horse")
}

func TestALongReportBecomesAnOutline(t *testing.T) {
	prepared := prepare(t, "", func(string) (items []journal.Finished) {
		for range 200 {
			items = append(items, journal.Finished{Title: "Task", Summary: strings.Repeat("Did some work. ", 100)})
		}
		return items
	})
	assert.Less(t, len(prepared.section), 65_536)
	assert.Contains(t, prepared.section, "Item 200: Task. Did some work.")
}

func TestTheTextIsOfTheMissionThatDidTheWork(t *testing.T) {
	const mission = "printf '## Source\\n\\nThe person asked: %s\\n' > .leopold/MISSION.md"
	p := prepare(t, fmt.Sprintf(mission, "add CSV"), func(string) []journal.Finished { return nil }).project
	done, err := plan.Read(p.Path(project.Plan))
	require.NoError(t, err)

	j, err := journal.Open(p)
	require.NoError(t, err)
	head := gittest.Dir{T: t, Path: p.Root}.Sh("git rev-parse HEAD")
	require.NoError(t, j.AddToLedger(journal.Finished{Key: "k", ID: done.Items[0].ID, Title: "Task", Commit: head}))
	state := journal.State{Baseline: journal.CheckResults{{Command: "lint", Outcome: journal.StillRed}}}
	state.Run = "run"
	snapshot, err := state.Snapshot()
	require.NoError(t, err)
	require.NoError(t, j.Save(snapshot))
	_, err = j.ArchiveMission(project.Mission, project.Plan)
	require.NoError(t, errors.Join(err, j.Close()))
	gittest.Dir{T: t, Path: p.Root}.Sh(fmt.Sprintf(mission, "add PDF") + "; echo '- [ ] Next' > .leopold/PLAN.md")

	prepared, err := Prepare(t.Context(), p, Request{Commit: changes.CommitRequest{Dir: p.Root}})
	require.NoError(t, err)
	assert.Equal(t, "Add CSV", prepared.Title)
	assert.Contains(t, prepared.section, "1 of 1 item")
	assert.Contains(t, prepared.section, "**A check is red:** `lint`")
	assert.NotContains(t, prepared.section, "Next")
}

func TestEachMissionOnTheBranchIsToldByItself(t *testing.T) {
	p := prepare(t, "", func(string) []journal.Finished { return nil }).project
	dir := gittest.Dir{T: t, Path: p.Root}
	j, err := journal.Open(p)
	require.NoError(t, err)

	// Both missions have an item of the same words, and so of the same id.
	for i, format := range []string{"CSV", "PDF"} {
		if i > 0 {
			_, err = j.ArchiveMission(project.Mission, project.Plan)
			require.NoError(t, err)
		}
		dir.Sh(fmt.Sprintf(`printf '## Goal\n\nExport %[1]s.\n\n## Source\n\nThe person asked: add %[1]s\n' > .leopold/MISSION.md
			echo '- [x] Task' > .leopold/PLAN.md`, format))
		done, err := plan.Read(p.Path(project.Plan))
		require.NoError(t, err)
		require.NoError(t, j.AddToLedger(journal.Finished{
			Key: format, ID: done.Items[0].ID, Number: 1, Title: "Task", Attempts: 1,
			Summary: "Made " + format, Commit: dir.Sh("git rev-parse HEAD"),
		}))
	}
	require.NoError(t, j.Close())

	prepared, err := Prepare(t.Context(), p, Request{Commit: changes.CommitRequest{Dir: p.Root}})
	require.NoError(t, err)
	assert.Equal(t, "Add CSV; add PDF", prepared.Title)
	assert.Regexp(t, `(?s)# Mission 1 of 2\s+Export CSV.*1\. Task\s+Made CSV.*`+
		`# Mission 2 of 2\s+Export PDF.*1\. Task\s+Made PDF`, prepared.section)
}

func TestWhichBranchGetsTheCommits(t *testing.T) {
	for setup, want := range map[string]Target{
		"":                       {Default: "main", From: "main", Branch: "task", IsNew: true},
		"git branch task":        {Default: "main", From: "main", Branch: "task-2", IsNew: true},
		"git switch -q --detach": {Default: "main", Branch: "task", IsNew: true},
		"git switch -qc mine; git branch -qu origin/main": {Default: "main", From: "mine", Branch: "mine"},
		"git switch -qc develop; git push -q origin HEAD~:refs/heads/develop; " +
			"git -C ../remote.git symbolic-ref HEAD refs/heads/develop": {
			Default: "develop", From: "develop", Branch: "task", IsNew: true,
		},
	} {
		want.Remote = "origin"
		prepared := prepare(t, setup, func(string) []journal.Finished { return []journal.Finished{{Title: "Task"}} })
		assert.Equal(t, want, prepared.Target, setup)
		assert.Equal(t, 1, prepared.Earlier)
	}
}

func TestAMissingGHIsToldWithWhatToType(t *testing.T) {
	prepared := prepare(t, "", func(string) []journal.Finished { return nil })
	git, err := proc.LookPath("git")
	require.NoError(t, err)
	onlyGit := t.TempDir()
	require.NoError(t, os.Symlink(git, filepath.Join(onlyGit, "git")))
	t.Setenv("PATH", onlyGit)

	_, _, err = prepared.Open(t.Context())
	require.ErrorIs(t, err, gh.ErrMissing)
	assert.ErrorContains(t, err, "Install gh")
}
