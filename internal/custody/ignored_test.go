package custody

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/backup"
)

func TestADeletedFileIsPutBackUntilItsWorkerHasBeenTold(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir -m 700 lib; echo ONLY > lib/key; chmod 640 lib/key; ln -s lib/key .env")

	for range 2 {
		f.worker("rm -r lib .env")
		assert.Equal(t, backup.Changes{Untold: []string{".env", "lib/key"}}, f.look().Ignored)
		assert.Equal(t, "ONLY drwx------ -rw-r-----", f.Sh("echo $(cat .env; ls -ld lib lib/key | cut -c1-10)"))
	}

	require.NoError(t, f.keeper.Told())
	f.check("rm .env")
	assert.Empty(t, f.look().Ignored, "a check never means it")

	f.worker("rm .env")
	assert.Equal(t, backup.Changes{Deleted: []string{".env"}}, f.look().Ignored)
	assert.Equal(t, []string{".env"}, f.undo(1, 1).Files)
	assert.Equal(t, "ONLY", f.Sh("cat .env"))
}

func TestWhatThePersonDoesToIgnoredFilesIsFollowed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo 1 | tee .env > .env.old")

	f.worker("true")
	f.think()
	f.person("echo 2 >> .env; rm .env.old; echo NEW > .env.new")
	f.worker("rm .env .env.new; : > .gitignore")

	assert.Equal(t, []string{".gitignore"}, f.files())
	assert.Equal(t, "1\n2\nNEW", f.Sh("cat .env*"))
	assert.Equal(t, []string{".gitignore"}, f.files())
	assert.Contains(t, f.warnings(), "no longer ignores .env, .env.new")
}

func TestAFileThatEndsAsItBeganIsNoChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo 1 > .env; touch -t 202001010000 .env")

	f.worker("touch .env")
	f.worker("cp .env ../saved; echo 2 > .env")
	f.worker("cp ../saved .env")
	assert.Empty(t, f.look().Ignored)
}

func TestUndoBringsBackTheVersionThatAnItemFound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo 0 > dev.db")
	for _, script := range []string{"echo 1 >> dev.db", "touch dev.db", "echo 3 >> dev.db"} {
		f.worker(script)
		f.nextItem()
	}
	require.NoError(t, f.keeper.Leave(true))

	reversed := f.undo(3, 3)
	assert.Equal(t, "0\n1", f.Sh("cat dev.db"))
	assert.Equal(t, "0\n1\n3", f.In(reversed.Displaced).Sh("cat dev.db"))

	f.undo(1, 2)
	assert.Equal(t, "0", f.Sh("cat dev.db"))
	assert.Empty(t, f.undo(1, 2), "it can be done twice")
}

func TestAServerThatGoesOnWritingHidesNoHarm(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo rows > dev.db")

	f.worker(": > dev.db")
	f.person("echo session >> dev.db")
	assert.Equal(t, []string{"dev.db"}, f.look().Ignored.Changed)

	stayed := f.undo(1, 1).Stayed
	require.Len(t, stayed, 1)
	assert.Equal(t, "session\nrows", f.Sh("cat dev.db '"+stayed[0].Copy+"'"))
}

func TestADatabaseAndItsLogGoTogether(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo pages > dev.db; echo log > dev.db-wal; echo index > dev.db-shm")

	f.worker("cat dev.db-wal >> dev.db; rm dev.db-wal dev.db-shm")
	assert.Equal(t, backup.Changes{Changed: []string{"dev.db"}}, f.look().Ignored)
	assert.Equal(t, "dev.db", f.Sh("echo dev.db*"), "an old log would corrupt the database")

	f.worker("echo new | tee dev.db-journal > dev.db-shm")
	f.look()
	f.undo(1, 1)
	assert.Equal(t, "pages\nlog", f.Sh("cat dev.db*"))
}

func TestWhatIsLeftOutIsNamedOnceAndStillWatched(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dd if=/dev/zero bs=1048576 seek=101 count=0 of=big.db 2>/dev/null; git init -q lib\n"+
		"echo damaged > lib/.git/index")

	f.person("echo more >> big.db")
	f.worker("rm big.db")
	assert.Equal(t, backup.Changes{Deleted: []string{"big.db"}, NoCopy: []string{"big.db"}}, f.look().Ignored)
	assert.Regexp(t, `^No copy is kept of what is in lib: .*\nNo copy is kept of big.db: .*100 MiB. \n$`, f.warnings())
}

func TestWhatTheRunsOwnChecksDoIsMendedOrNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo ONLY > .env; echo rows > dev.db")
	require.NoError(t, f.keeper.Release(f.item.Key))

	f.check("rm .env; : > dev.db")
	before := backup.Open(f.Project(), "run-run").Before()
	assert.Equal(t, "ONLY\nrows", f.Sh("cat .env '"+before+"/dev.db'"))
	assert.Contains(t, f.warnings(), before)
}

func TestNewIgnoredFilesAreToldByTheirMaker(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir -p lib src/build")

	f.worker("touch lib/made.py lib/fleeting.py src/build/compiled.js")
	f.look()
	f.worker("rm lib/fleeting.py")
	f.fileTool("src/build/typed.ts", "typed")
	f.person("touch lib/mine.py")
	assert.Equal(t, backup.Changes{Made: []string{"lib/made.py", "src/build/typed.ts"}}, f.look().Ignored)

	f.worker("echo build/ > .gitignore")
	assert.Equal(t, []string{".gitignore", "lib/made.py"}, f.files())
	assert.NotContains(t, f.look().Ignored.Made, "lib/made.py")
}

func TestOnlyTheCopiesThatAChangeNeedsOutliveARunAndThoseForAMonth(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo SECRET > .env; echo rows > dev.db")
	before := backup.Open(f.Project(), backup.Owner(f.item.Key)).Before()
	copies := f.In(filepath.Dir(filepath.Dir(before)))
	assert.Equal(t, "drwx------", copies.Sh("ls -ld . | cut -c1-10"))

	f.worker("rm .env; : > dev.db")
	require.NoError(t, f.keeper.Leave(true))
	assert.Equal(t, "./before/item-1/dev.db", copies.Sh("grep -rl -e SECRET -e rows ."))

	longAgo := time.Now().Add(-backup.Lifetime - time.Hour)
	require.NoError(t, os.Chtimes(before, longAgo, longAgo))
	require.NoError(t, f.keeper.Open(t.Context(), "next", time.Now(), ""))
	assert.NoDirExists(t, before)
}

func TestTheReportSaysHowToGetBackWhatARestoreRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.worker("echo work > made")
	seen := f.look()
	f.Sh("rm made")

	restore := Restore{Files: []string{"made"}, From: seen.Now.Tree, To: seen.Start.Tree}
	require.NoError(t, restore.Note(NewRestore(f.Path)))
	for range 2 {
		require.NoError(t, f.keeper.ReportRestores(t.Context(), f.Path, f.record))
	}
	require.Len(t, f.events, 1)
	assert.Equal(t, "work", f.Sh(f.events[0].Command+"; cat made"))
}

func TestWhatARestoreOverwroteInALaneOutlivesTheLane(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	lane, _, err := f.repo.Lane(t.Context(), 1, f.look().Now.Tree)
	require.NoError(t, err)

	restore := Restore{Ignored: []string{".env"}, Displaced: NewRestore(lane.Top())}
	require.NoError(t, os.MkdirAll(restore.Displaced, 0o700))
	f.In(restore.Displaced).Sh("echo work > .env")
	require.NoError(t, restore.Note(restore.Displaced))
	require.NoError(t, f.keeper.ReportRestores(t.Context(), lane.Top(), f.record))
	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))

	_, kept, _ := strings.Cut(f.warnings(), "What was there is in ")
	assert.Equal(t, "work", f.In(strings.TrimSpace(kept)).Sh("cat .env"))
}

func TestWhatAnItemHasExposedStaysPrivateInTheNextRun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo SECRET > .env; mkdir lib; touch lib/shared.py")
	f.worker("echo lib/ > .gitignore")
	f.look()
	require.NoError(t, f.keeper.Leave(true))

	f.Sh(": > .gitignore") // This one the person means.
	require.NoError(t, f.keeper.Open(t.Context(), "next", time.Now(), ""))
	assert.Equal(t, ".gitignore\nlib/shared.py\nlist", f.Sh("git ls-tree -r --name-only "+string(f.look().Now.Tree)))
}
