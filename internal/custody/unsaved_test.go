package custody

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/workspace"
)

const makeHuge = "dd if=/dev/zero bs=1048576 seek=11 count=0 of=big.csv 2>/dev/null\n"

func TestAHugeUntrackedFileIsPutBackAndBroughtBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t, makeHuge)

	f.worker("rm big.csv")
	assert.Equal(t, []string{"big.csv"}, f.look().Ignored.Untold)
	seen := f.look()
	assert.Empty(t, workspace.OmittedChanges(seen.Start, seen.Now))

	f.worker("echo header > big.csv")
	f.look()
	f.worker("echo row >> big.csv")
	assert.Equal(t, []string{"big.csv"}, f.look().Ignored.Changed)
	assert.Equal(t, []string{"big.csv"}, f.undo(1, 1).Files)
	assert.Equal(t, "11534336", f.Sh("wc -c < big.csv | xargs"))
}

func TestWhatANestedRepositoryHasNotCommittedIsBroughtBack(t *testing.T) {
	t.Parallel()
	for name, place := range map[string]string{
		"untracked": "mv inner sub",
		"submodule": "mv inner sub; git add sub 2>/dev/null; commit",
		"ignored":   "mv inner sub; echo sub >> .gitignore",
		"nested":    "git init -q sub; mv inner sub/deep; ln -s deep/edited deep/new deep/local deep/clean sub",
	} {
		f := newFixture(t, `git init -q inner; (cd inner; echo local > .gitignore; echo 1 | tee edited > clean; commit
			echo mine | tee -a edited new > local; mkdir node_modules; echo 1 > node_modules/x)`+"\n"+place)

		f.worker("cd sub; echo 1 | tee edited new > local; echo 2 > clean; rm -rf node_modules")
		changes := f.look().Ignored
		assert.Len(t, changes.Changed, 3, name)
		assert.Empty(t, changes.Made, name)
		assert.Empty(t, changes.Untold, name)

		f.undo(1, 1)
		assert.Equal(t, "1 mine mine mine", f.Sh("cd sub; cat edited new local | xargs"), name)
	}
}

func TestWhatThePersonSavesInANestedRepositoryDuringARunIsKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "git init -q sub; cd sub; echo 1 | tee theirs > items; commit")

	f.worker("echo 2 > sub/items")
	f.look()
	f.person("echo mine > sub/theirs")
	f.think()
	f.worker("rm sub/theirs")

	assert.Equal(t, []string{"sub/theirs"}, f.look().Ignored.Untold)
	assert.Equal(t, "mine", f.Sh("cat sub/theirs"))
	assert.Equal(t, []string{"sub/theirs"}, workspace.UnsavedFiles(f.Project()))
}

func TestDataInADirectoryNamedLikeBuildOutputMayGoButIsNamedAndKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir -p build/node_modules node_modules; cd build; echo results | tee run.csv > same.csv
		echo 1 | tee app.js main.o node_modules/a.csv > ../node_modules/a.csv; printf '\0' > app; chmod +x app`)

	f.worker("rm -r build node_modules; mkdir build; echo results > build/same.csv")
	assert.Zero(t, f.look().Ignored, "neither the worker nor its judges hear of it")
	f.nextItem()
	assert.Regexp(t, `^A command deleted or replaced build/run.csv, which .*/before/item-1 \n$`, f.warnings())

	assert.Equal(t, []string{"build/run.csv"}, f.undo(1, 2).Files)
	assert.Equal(t, "results", f.Sh("cat build/run.csv"))
}

func TestWhatABuildHasReplacedIsWatchedNoLonger(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir build; echo 0 > build/index.html")

	for _, script := range []string{"echo 11 > build/index.html", "echo 222 > build/index.html"} {
		f.worker(script)
		f.nextItem()
	}
	assert.Empty(t, f.undo(2, 2).Files)
	assert.False(t, Ignored(f.Project(), "item-3").Knows(func(string) bool { return true }))
}
