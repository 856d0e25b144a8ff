package custody

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/authorship"
	"leopold/internal/journal"
	"leopold/internal/workspace"
)

func TestWhatThePersonDoesBetweenCommandsIsTheirs(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir src; echo 1 | tee src/moved theirs > ours; commit")

	f.worker("touch first; rm ours; mv src dst")
	f.think()
	f.person("echo mine > notes; rm theirs")
	f.worker("touch second")
	f.person("echo more >> list")

	assert.Equal(t, []string{"dst/moved", "first", "ours", "second", "src/moved"}, f.files())
	require.NoError(t, f.keeper.Release(f.item.Key))
	assert.Contains(t, f.warnings(), "Edits to list, notes, theirs")
}

func TestWithNoGlanceAChangeThatHasNoTimeIsTheItems(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir src; echo 1 | tee src/moved > gone; commit; sleep 0.02")
	end := f.begin()
	f.keeper.Close()
	f.Sh("rm gone; mv src dst; touch tagged")
	end()

	f.person("touch notes dst/notes; chmod 600 tagged")
	assert.Equal(t, []string{"dst/moved", "gone", "src/moved", "tagged"}, f.files())
}

func TestInOneFileEachKeepsTheirOwnLines(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")

	f.worker("echo first >> list")
	f.think()
	f.person("{ echo mine; cat list; } > new; mv new list")
	f.worker("echo second >> list")

	lines, _ := f.change()
	assert.Equal(t, "+first +second", lines)
	assert.Empty(t, f.look().Shared)
}

func TestLinesThatBothChangeAreTheItemsAndThePersonIsWarned(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")

	f.worker("echo theirs >> list")
	f.think()
	f.person("echo mine >> list; touch notes")

	lines, files := f.change()
	assert.Equal(t, "+theirs +mine", lines)
	assert.Equal(t, []string{"list"}, files)
	assert.Equal(t, []string{"list"}, f.look().Shared)
	assert.Contains(t, f.warnings(), "changed the same lines of list")
}

func TestAFileToolWaitsForThePersonsEditOfItsFile(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.person("{ echo mine; cat list; } > new; mv new list")

	f.fileTool("list", "theirs")
	lines, _ := f.change()
	assert.Equal(t, "+theirs", lines)
}

func TestAPullIsThePersonsEvenDuringACommand(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "git clone -q . ../colleague; cd ../colleague; touch pulled; rm list; commit")

	f.worker("touch made; git pull -q --ff-only ../colleague")
	assert.Equal(t, []string{"made"}, f.files())
}

func TestABackgroundJobCountsAsItsCommandUntilItEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")

	f.worker("(until test -e ../go; do sleep 0.02; done; touch late) >/dev/null 2>&1 &")
	f.Sh("sleep 0.02; touch ../go")
	f.think()
	f.person("touch notes")

	assert.Equal(t, []string{"late"}, f.files())
}

func TestAServerClaimsOnlyTheMomentsAfterACall(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	timeUp := func() {
		require.NoError(t, f.keeper.update(func(u *update) error {
			u.endLull()
			require.Len(t, u.Calls, 1)
			u.Calls[0].Until = u.now
			return nil
		}))
	}

	f.worker("mkfifo ../go; (read go < ../go; touch generated; exec sleep 600) >/dev/null 2>&1 &")
	timeUp()
	f.person("touch notes")
	f.worker("true")
	f.Sh("echo > ../go; until test -e generated; do sleep 0.02; done")
	timeUp()
	f.person("touch more-notes")

	assert.Equal(t, []string{"generated"}, f.files())
}

func TestWhatChangesAfterAKillIsThePersons(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo ONLY > .env; echo Widget > .leopold/CHARTER.md; echo Widget > .leopold/MISSION.md")

	f.begin()
	f.Sh("touch half; rm .env; echo Gadget > .leopold/CHARTER.md")
	f.kill()
	f.person("touch notes; echo Mine > .leopold/MISSION.md")

	now, err := f.repo.Checkout().TemporaryCheckpoint(t.Context(), "")
	require.NoError(t, err)
	start, err := StartOf(t.Context(), f.Project(), f.repo, f.item.Key, &journal.Progress{}, now)
	require.NoError(t, err)
	assert.Equal(t, "half", f.Sh("git diff-tree --name-only "+string(start.Tree+" "+now.Tree)))

	f.launch()
	assert.Equal(t, []string{"half"}, f.files())
	assert.Equal(t, "ONLY\nWidget\nMine", f.Sh("cat .env .leopold/CHARTER.md .leopold/MISSION.md"))
}

func TestWhatChangesWhileAnItemIsPausedIsThePersons(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.worker("touch made")
	paused := f.look()
	require.NoError(t, f.keeper.Leave(false))

	f.Sh("touch notes")
	f.launch()
	_, err := f.keeper.Follow(t.Context(), f.item, paused.Start, paused.Now.Tree)
	require.NoError(t, err)
	assert.Equal(t, []string{"made"}, f.files())
}

func TestAHugeFileOfThePersonsIsNotNamedAsTheItems(t *testing.T) {
	t.Parallel()
	const makeHuge = "dd if=/dev/zero bs=1048576 seek=11 count=0 2>/dev/null of="
	f := newFixture(t, "")

	f.worker(makeHuge + "made")
	f.person(makeHuge + "video")

	seen := f.look()
	assert.Equal(t, []string{"made"}, workspace.OmittedChanges(seen.Start, seen.Now))
}

func TestAHooksCallThatNeverEndsMakesAllTheItemsAndSparesTheBrief(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo Old > .leopold/CHARTER.md")

	require.NoError(t, f.keeper.Begin(t.Context(), Call{ToolCall: command, ID: "interrupted"}))
	f.person("touch unclear; echo Mine > .leopold/CHARTER.md")
	require.NoError(t, f.keeper.Begin(t.Context(), Call{ToolCall: command, ID: "next"}))
	require.NoError(t, f.keeper.End(t.Context(), "", []string{"next"}))

	require.NoError(t, f.keeper.Open(t.Context(), "run", time.Now(), f.item.Key))
	assert.Equal(t, []string{"unclear"}, f.files())
	assert.Equal(t, "Mine", f.Sh("cat .leopold/CHARTER.md"))
}

func TestWhatChangesDuringACheckIsTheItemsButIsNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")

	f.worker("touch made")
	f.look()
	f.duringCheck("echo formatted > made; echo mine > notes")

	assert.Equal(t, []string{"made", "notes"}, f.files())
	assert.Equal(t, []string{"notes"}, f.look().Shared)
	assert.Contains(t, f.warnings(), "While the checks ran, notes changed")
}

func TestThereIsAWayBackToWhatChangedDuringACheck(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "seq 9 | tee deleted rewritten > kept; commit")

	f.duringCheck("for file in list deleted rewritten kept notes; do echo mine >> $file; done")
	f.look()
	f.worker("rm notes deleted; { echo 0; seq 9; } > list; seq 10 > rewritten; { echo 0; cat kept; } > k; mv k kept")
	assert.Equal(t, []string{"kept", "rewritten"}, f.look().Shared)

	last := f.events[len(f.events)-1]
	assert.Contains(t, last.Text, "took back changes to deleted, list, notes that")
	f.Sh(last.Command)
	assert.Equal(t, "deleted kept list notes", f.Sh("grep -l mine * | xargs"))
	assert.Equal(t, "0", f.Sh("head -1 list"), "the item's own line stays")
}

func TestOnlyALongCommandsChangeMayBeThePersons(t *testing.T) {
	t.Parallel()
	for took, isReported := range map[time.Duration]bool{0: false, time.Minute: true} {
		f := newFixture(t, "")
		f.keeper.Close()

		f.worker("touch scratch")
		require.NoError(t, f.keeper.update(func(u *update) error {
			made := changeTime(u.project, "scratch")
			u.Spans = []authorship.Span{{From: made.Add(-took), To: made}}
			return nil
		}))
		f.look()
		f.worker("rm scratch")
		f.look()

		assert.Equal(t, isReported, strings.Contains(f.warnings(), "took back changes to scratch"), took)
	}
}

func TestGitIsAskedOnlyWhenSomethingHasChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir -p src/deep node_modules lib; touch src/deep/file src/deep/gone lib/ignored; commit")
	isStillAfter := func(script string) (still bool) {
		f.person("true")
		f.look()
		f.Sh(script)
		require.NoError(t, f.keeper.update(func(u *update) error {
			still = u.isStill()
			return nil
		}))
		return still
	}

	assert.True(t, isStillAfter("cat list; touch node_modules/new .leopold/notes"))
	for _, script := range []string{
		"echo more >> src/deep/file", "rm src/deep/gone", "chmod +x list", "touch lib/new", "git add -f lib/ignored",
		"echo src >> .git/info/exclude",
	} {
		assert.False(t, isStillAfter(script), script)
	}
}
