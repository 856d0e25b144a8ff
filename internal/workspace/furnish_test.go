package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/installer"
)

const ignoring = `printf '%s\n' .env lib/ node_modules/ target/ '*.log' '*.db*' > .gitignore; `

// An errand is an item's stay in a lane.
type errand struct {
	fixture
	checkout fixture
	Furnishing
}

// begin gives lane n to a new item, with the checkout as it is.
func (f fixture) begin(n int, commands Commands) *errand {
	f.T.Helper()
	tree := f.checkpoint().Tree
	e := &errand{f.lane(n, tree), f, Furnishing{Base: tree, Tree: tree, Anew: true, Commands: commands}}
	require.NoError(f.T, e.set())
	e.Anew = false
	return e
}

func (e *errand) set() error {
	require.NoError(e.T, e.w.Reset(e.T.Context(), e.Base, e.Tree))
	e.checkout.checkpoint()
	_, err := e.w.Furnish(e.T.Context(), e.Furnishing)
	return err
}

// work runs a script as the item's worker, and gathers its change.
func (e *errand) work(script string, typed ...string) Gathered {
	e.T.Helper()
	e.Tree = e.after(script)
	gathered, err := e.w.Gather(e.T.Context(), e.Tree, typed)
	require.NoError(e.T, err)
	e.Own = gathered.Extras
	return gathered
}

// merge takes in the checkout as it is now.
func (e *errand) merge() error {
	e.T.Helper()
	landed := e.checkout.checkpoint().Tree
	merged, err := e.repo.Merge(e.T.Context(), e.Base, landed, e.Tree)
	require.NoError(e.T, err)
	e.Base = landed
	e.Tree = merged.Tree
	return e.set()
}

func (e *errand) land() Overlaid {
	e.T.Helper()
	done, err := e.checkout.w.Land(e.T.Context(), e.Base, e.Tree, e.Own)
	require.NoError(e.T, err)
	return done
}

// exactly describes every file and directory, with its mode and bytes.
func (f fixture) exactly() string {
	return f.Sh(`find . -mindepth 1 \( -name .git -o -name .leopold \) -prune -o -print | sort | while read -r f; do
		echo "$f $(ls -ld "$f" | cut -c1-10) $(test -f "$f" && cksum < "$f")"; done`)
}

func TestALaneIsTheCheckoutInEveryByteAndMode(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+`echo '* text=auto' > .gitattributes; printf 'a\r\nb\r\n' > dos; touch key; commit 2>&1
		chmod 600 key; mkdir -p uploads/new node_modules/a lib; mkdir -m 700 private; touch private/x lib/x
		echo 1 > node_modules/a/index.js; (umask 077; echo A=1 > .env)`)

	lane := f.begin(1, Commands{})
	assert.Equal(t, f.exactly(), lane.exactly())
	assert.Empty(t, lane.Sh("git status --porcelain"))
	assert.Equal(t, Gathered{}, lane.work("echo 1 > plain; echo 2 > node_modules/a/index.js; touch .env my.db-wal"))
}

func TestWhatNoTreeHoldsLandsTwiceAndIsTakenBack(t *testing.T) {
	for name, setting := range map[string]string{
		"as it is": "",
		"text":     "echo '* text=auto' > .gitattributes",
		"eol":      "echo '* text eol=lf' > .gitattributes",
		"input":    "git config core.autocrlf input",
		"autocrlf": "git config core.autocrlf true",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, ignoring+setting+`
				mkdir emptied unused; echo 1 | tee shut converted emptied/last > .env; commit 2>&1`)
			before := f.exactly()
			lane := f.begin(1, Commands{})
			lane.work(`printf 'a\r\n' > dos; echo a > unix; printf 'a\r\nb\n' > mixed; printf '1\r\n' > converted
				chmod 600 shut; (umask 077; mkdir keys; echo k > keys/k); rm emptied/last; rmdir unused
				mkdir -p up/loads src/lib; echo ok > src/lib/util.sh; ln -s util.sh src/lib/link; echo 2 >> .env`)
			want := lane.exactly()

			require.NoError(t, lane.set())
			assert.Equal(t, want, lane.exactly(), "in a lane that was furnished again")
			for range 2 {
				assert.Equal(t, Overlaid{Written: []string{".env", "src/lib/link", "src/lib/util.sh"}}, lane.land())
				assert.Equal(t, want, f.exactly())
			}

			require.NoError(t, f.w.Apply(t.Context(), lane.Tree, lane.Base))
			_, err := f.w.TakeBack(t.Context(), lane.Own, lane.Base)
			require.NoError(t, err)
			if name == "autocrlf" {
				f.Sh("echo 1 > emptied/last") // Git writes a deleted file back in its own way.
			}
			assert.Equal(t, before, f.exactly())
		})
	}
}

func TestAMergedFileKeepsItsLineEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `echo '* text=auto' > .gitattributes; printf '1\r\n2\r\n3\r\n' > dos; commit 2>&1`)
	lane := f.begin(1, Commands{})
	lane.work(`printf 'one\r\n2\r\n3\r\n' > dos`)
	f.Sh(`printf '1\r\n2\r\nthree\r\n' > dos`)

	require.NoError(t, lane.merge())
	lane.land()
	assert.Equal(t, "one\r\n2\r\nthree\r\n", f.Files()["dos"])
	assert.Equal(t, f.exactly(), lane.exactly())
}

func TestPathsInIgnoredFilesLeadToTheLaneAndBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+`echo "DB=$PWD/dev.db" > .env`)
	lane := f.begin(2, Commands{})
	assert.Equal(t, "DB="+lane.Path+"/dev.db", lane.Sh("cat .env"))
	assert.ElementsMatch(t, []string{"PATH=" + lane.Path + "/bin:/bin", "LEOPOLD_LANE=2"},
		lane.w.Env([]string{"PATH=" + f.Path + "/bin:/bin"}))

	lane.work(`echo "OUT=$PWD/out" >> .env`)
	lane.land()
	assert.Equal(t, "DB="+f.Path+"/dev.db\nOUT="+f.Path+"/out", f.Sh("cat .env"))
}

func TestAnIgnoredFileNeverLandsOverOneThatChanged(t *testing.T) {
	for name, meanwhile := range map[string]string{"before the item's edit": "early", "after it": "late"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, ignoring+`mkdir lib; echo 1 | tee .env lib/deleted > open.db`)
			lane := f.begin(1, Commands{})
			const edits = "echo mine > .env; echo mine > lib/new; rm lib/deleted; touch open.db-wal"
			if meanwhile == "early" {
				f.Sh(edits)
			}
			lane.work(`echo item | tee .env lib/new lib/deleted > lib/free; printf '\0' > open.db`)
			if meanwhile == "late" {
				f.Sh(edits)
			}

			clashes, err := f.repo.Clashes(lane.Own, nil)
			require.NoError(t, err)
			assert.Equal(t, []Clash{{".env", false}, {"lib/deleted", false}, {"lib/new", false}, {"open.db", true}}, clashes)
			assert.Equal(t, []string{"lib/free"}, lane.land().Written)
			assert.Equal(t, "mine\nmine\n1", f.Sh("test ! -e lib/deleted; cat .env lib/new open.db"))

			aside := t.TempDir()
			_, rest, err := f.repo.SetAside(lane.Own, func(file string) bool { return file != "lib/free" }, aside)
			require.NoError(t, err)
			assert.Equal(t, "item\n", f.In(aside).Files()[".env"])
			clashes, err = f.repo.Clashes(rest, nil)
			require.NoError(t, err)
			assert.Empty(t, clashes)
		})
	}
}

func TestAnItemBuildsOnUnlandedExtras(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"echo 0 > .env")
	first := f.begin(1, Commands{})
	rival := f.begin(3, Commands{})
	first.work("mkdir lib uploads; echo 1 | tee lib/a >> .env; (umask 077; touch key)")
	rival.work("echo 3 >> .env")

	second := f.begin(2, Commands{})
	second.Furnishing = Furnishing{Base: first.Tree, Tree: first.Tree, Ahead: []Extras{first.Own}}
	require.NoError(t, second.set())
	assert.Equal(t, first.exactly(), second.exactly())
	second.work("echo 2 >> .env")

	for item, want := range map[*errand][]Clash{second: nil, rival: {{Path: ".env"}}} {
		clashes, err := f.repo.Clashes(item.Own, []Extras{first.Own})
		require.NoError(t, err)
		assert.Equal(t, want, clashes)
	}
	first.land()
	second.land()
	assert.Equal(t, second.exactly(), f.exactly())
}

func TestANewItemFindsNothingOfTheLastOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"mkdir node_modules; echo 1 | tee node_modules/a .env > source")
	f.begin(1, Commands{}).work(`echo 2 | tee node_modules/a node_modules/unsaved .env > run.log; chmod 600 source
		mkdir -p lib empty/too target; touch lib/x target/CACHEDIR.TAG`)
	f.Sh("echo landed > other.db; echo built > node_modules/built; touch -t 209901010000 node_modules/built")
	inLane := f.lane(1, "")
	inLane.Sh("touch -t 200001010000 source")

	lane := f.begin(1, Commands{})
	lane.Sh("rm target/CACHEDIR.TAG; rmdir target")
	assert.Equal(t, f.exactly(), lane.exactly())
	assert.Empty(t, lane.Sh("find source -mtime +1"), "the copied output would pass for newer than its source")
}

func TestWhatCannotLandIsNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"echo 1 > old.db; touch old.log")
	lane := f.begin(1, Commands{})
	assert.Equal(t, Gathered{Stranded: []string{"lib", "new.db", "old.db"}},
		lane.work("rm old.log; git init -q lib; echo rows | tee new.db new.db-wal > old.db-wal"))
}

func TestADeletedIgnoredFileIsPutBackOnceAndThenLands(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"mkdir lib; echo 1 | tee .env lib/a > edited.db")
	before := f.exactly()
	lane := f.begin(1, Commands{})

	const deletions = "rm -r .env lib edited.db"
	lane.PutBack = lane.work(deletions).PutBack
	require.NoError(t, lane.set())
	assert.Equal(t, before, lane.exactly())

	assert.Equal(t, []string{".env", "edited.db", "lib/a"}, lane.work(deletions).Deleted)
	require.NoError(t, lane.merge())
	assert.Equal(t, ".git\n.gitignore", lane.Sh("ls -A"))
	f.Sh("echo mine > edited.db")
	assert.Equal(t, Overlaid{Written: []string{".env", "lib/a"}, Blocked: []string{"edited.db"}}, lane.land())
	assert.Equal(t, "mine", f.Sh("test ! -e .env -a ! -e lib; cat edited.db; echo 1 > edited.db"))

	_, err := f.w.TakeBack(t.Context(), lane.Own, lane.Base)
	require.NoError(t, err)
	assert.Equal(t, before, f.exactly())
	assert.Equal(t, []string{".env"}, f.begin(1, Commands{}).work("rm .env").PutBack, "for the next item")
}

func TestATypedFileIsNoBuildOutput(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"touch a")
	author := f.begin(1, Commands{})
	other := f.begin(2, Commands{})

	gathered := author.work("mkdir -p src/target; echo 1 | tee src/target/typed > src/target/built", "src/target/typed")
	assert.Equal(t, []string{"src/target/typed"}, gathered.Made)
	require.NoError(t, author.merge())
	assert.Equal(t, gathered.Extras, author.work("true").Extras)
	author.land()
	assert.Equal(t, "typed", f.Sh("ls src/target"))

	require.NoError(t, other.merge())
	assert.Equal(t, []string{"src/target/typed"}, other.work("echo 2 >> src/target/typed").Changed)
	other.land()
	assert.Equal(t, "1\n2", f.Sh("cat src/target/typed"))
}

func TestAbsoluteSymlinksLeadIntoTheLaneAndLandLeadingIntoTheCheckout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `echo 1 > source; ln -s "$PWD/source" tracked; commit; ln -s "$PWD/source" untracked`)
	lane := f.begin(1, Commands{})
	assert.Equal(t, lane.Base, lane.checkpoint().Tree)
	assert.Empty(t, lane.Sh("git status --porcelain"))

	lane.work(`echo 2 >> tracked; echo 3 >> untracked; ln -s "$PWD/source" made`)
	assert.Equal(t, "1", f.Sh("cat source"))
	f.Sh("touch meanwhile")
	require.NoError(t, lane.merge())
	assert.Equal(t, lane.Path+"/source", lane.Sh("readlink made"))

	lane.land()
	for _, link := range []string{"tracked", "untracked", "made"} {
		assert.Equal(t, f.Path+"/source\n1\n2\n3", f.Sh("readlink "+link+"; cat "+link))
	}
}

func TestIgnoredFilesAreBroughtBackInALane(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+`mkdir lib; echo "$PWD" | tee .env lib/deleted lib/same > lib/ahead`)
	first := f.begin(1, Commands{})
	first.work("echo first > lib/ahead")
	lane := f.begin(2, Commands{})
	lane.Ahead = []Extras{first.Own}
	require.NoError(t, lane.set())
	before := lane.exactly()

	lane.work("echo mine > .env")
	require.NoError(t, lane.set())
	lane.Sh("rm lib/deleted; echo mine > lib/ahead")
	given, err := lane.w.GivenIgnored()
	require.NoError(t, err)
	displaced := f.In(t.TempDir())
	brought, err := lane.w.BringBack(t.Context(), given, displaced.Path)
	require.NoError(t, err)

	assert.Equal(t, []string{".env", "lib/ahead", "lib/deleted"}, brought)
	assert.Equal(t, map[string]string{".env": "mine\n", "lib/ahead": "mine\n"}, displaced.Files())
	assert.Equal(t, before, lane.exactly())
	assert.Equal(t, Gathered{}, lane.work("true"))
}

func TestWhatIsOverTheLimitIsNamedUnlessItIsAskedFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+`mkdir node_modules; echo 1 > .env; echo wanted.db > .worktreeinclude
		echo 'over the limit' | tee node_modules/a big.db > wanted.db`)
	if disk.Clone(filepath.Join(f.Path, ".env"), filepath.Join(t.TempDir(), "clone")) == nil {
		t.Skip("there is no limit where the file system clones")
	}
	f.repo.copyLimit = 10

	lane := f.begin(1, Commands{})
	require.NoError(t, lane.merge())
	leftOut, err := lane.w.LeftOut()
	require.NoError(t, err)
	assert.Equal(t, []LeftOut{{"big.db", OverTheLimit}, {"node_modules", OverTheLimit}}, leftOut)
	assert.Equal(t, "!! .env\n!! wanted.db", lane.Sh("git status --porcelain --ignored"))
}

func TestCopiesThatTheLaneDoesNotIgnoreAreNoItemsWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "touch a")
	lane := f.begin(1, Commands{})
	f.Sh(ignoring + "echo secret > .env")

	require.NoError(t, lane.set())
	assert.Equal(t, lane.Tree, lane.checkpoint().Tree)
}

func TestEachItemGetsWhatTheSetupMadeOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"echo A=1 > .env; echo 1 > copied.db; touch source")
	setups := 0
	commands := Commands{Setup: func() error {
		setups++
		f.lane(1, "").Sh(`mkdir node_modules uploads; echo 1 | tee node_modules/a source > copied.db; echo PORT=1 >> .env`)
		return nil
	}}

	lane := f.begin(1, commands)
	ready := lane.exactly()
	assert.Equal(t, "A=1\nPORT=1", lane.Sh("test -d uploads; cat source .env"))
	gathered := lane.work("rm node_modules/a; touch node_modules/unsaved; echo 2 | tee copied.db >> .env")
	assert.Equal(t, []string{".env"}, gathered.Stranded)
	assert.Equal(t, []string{"copied.db"}, lane.land().Written)
	f.Sh("echo 1 > copied.db")

	assert.Equal(t, ready, f.begin(1, commands).exactly())
	assert.Equal(t, 1, setups)
	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))
	assert.NoDirExists(t, f.repo.LanesDir())
}

// fakeInstaller installs by copying the lock file, and then spoils that as some tools do.
type fakeInstaller struct {
	runs   int
	broken bool
}

func (i *fakeInstaller) in(place func() fixture) Commands {
	return Commands{Install: func(implied []installer.Command) error {
		i.runs++
		f := place()
		assert.Len(f.T, implied, 1)
		if f.Sh("rm -f node_modules/installed"); i.broken {
			return errors.New("no network")
		}
		f.Sh("cp web/yarn.lock node_modules/installed; cp web/yarn.lock generated.db")
		if f.w.lane > 0 {
			f.Sh("echo rewritten >> web/yarn.lock")
		}
		return nil
	}}
}

func TestAnIgnoredLockFileIsInstalledToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ignoring+"echo yarn.lock >> .gitignore; mkdir web node_modules; touch web/package.json")
	var tool fakeInstaller
	author := f.begin(1, Commands{})
	author.work("echo 1 > web/yarn.lock")

	other := f.begin(2, tool.in(func() fixture { return f.lane(2, "") }))
	other.Ahead = []Extras{author.Own}
	require.NoError(t, other.set())
	author.land()
	require.NoError(t, f.w.CatchUp(tool.in(func() fixture { return f })))
	assert.Equal(t, "1", other.Sh("cat node_modules/installed"))
	assert.Equal(t, "1", f.Sh("cat node_modules/installed"))
}

func TestDependenciesFollowTheLockFileEverywhere(t *testing.T) {
	t.Parallel()
	const matches = "cmp web/yarn.lock node_modules/installed"
	f := newFixture(t, ignoring+`mkdir web node_modules; touch web/package.json
		echo 1 | tee web/yarn.lock > node_modules/installed`)
	var tool fakeInstaller
	inLane := func(n int) Commands { return tool.in(func() fixture { return f.lane(n, "") }) }
	inCheckout := tool.in(func() fixture { return f })

	author := f.begin(1, inLane(1))
	other := f.begin(2, inLane(2))
	start := other.Tree
	author.work("echo 2 > web/yarn.lock")
	assert.Zero(t, tool.runs)

	other.Tree = author.Tree
	require.NoError(t, other.set())
	assert.Equal(t, Gathered{}, other.work(matches+"; cmp web/yarn.lock generated.db"), "taking the change in")
	other.Tree = start
	require.NoError(t, other.set())
	other.Sh(matches)

	tool.broken = true
	other.Tree = author.Tree
	require.EqualError(t, other.set(), "no network")
	author.land()
	require.EqualError(t, f.w.CatchUp(inCheckout), "no network")

	tool.broken = false
	other.Tree = start
	require.NoError(t, other.set())
	other.Sh(matches)
	f.begin(3, inLane(3)).Sh(matches)
	require.NoError(t, open(f.Dir).w.CatchUp(inCheckout))
	f.Sh(matches)

	tool.runs = 0
	require.NoError(t, f.w.CatchUp(inCheckout))
	f.begin(2, inLane(2)).Sh(matches)
	assert.Zero(t, tool.runs)
}

func TestALaneOutlivesAMoveOfTheProject(t *testing.T) {
	for name, prepare := range map[string]string{
		"as it is":    "",
		"of no owner": `f=$(git rev-parse --git-path leopold-lane.json); sed 's/"owner":"[^"]*",//' "$f" > ../s; mv ../s "$f"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, withSubmodule)
			lane := f.begin(1, Commands{})
			lane.Sh("touch work; " + prepare)

			f.Sh("cp -R . ../copied")
			assert.Empty(t, open(f.In("../copied")).repo.Lanes(), "a copy has taken the original's lanes")

			require.NoError(t, os.Rename(f.Path, f.In("../moved").Path))
			successor := f.In("..")
			successor.Sh("git init -q 'my project'; mkdir 'my project/.leopold'")
			open(f.Dir).begin(1, Commands{})

			moved := open(f.In("../moved")).lane(1, lane.Tree)
			assert.Equal(t, "?? work", moved.Sh("git status --porcelain; git -C lib log -1 > /dev/null"))
		})
	}
}
