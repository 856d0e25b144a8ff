package gitlock_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/git"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
)

func newShimmedBox(tb testing.TB) *box {
	b := newBox(tb)
	b.shimmed = true
	return b
}

// filtered runs a command as Turborepo runs a task.
const filtered = `env -i PATH="$PATH" HOME="$HOME" GORACE="$GORACE" `

func TestTheLockHoldsWhereOnlyPathIsPassedOn(t *testing.T) {
	b := newShimmedBox(t).install()
	b.refuses(guard.History, filtered+"git commit --no-verify --allow-empty -m x")
	b.refuses(guard.Push, filtered+"git push --no-verify origin main:x")
	// No rule of the guard's is asked about this one, so only the settings can have stopped it.
	b.refuses(guard.History, filtered+"git worktree add -b new ../new")

	const own = "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=Script "
	assert.Equal(t, "Script\n", b.allows(own+"git --no-pager config user.name"))
	b.refuses(guard.History, own+"git worktree add -b new ../new")
}

func TestScriptsCannotDiscardWorkOrMoveBranches(t *testing.T) {
	b := newShimmedBox(t)
	b.free(`git worktree add -q --detach ../lane; git config alias.wipe 'reset --hard'; ln -s "$PWD" ../link
		git config alias.scrub '!git clean -fd'; echo .env > .git/info/exclude; mkdir src
		for dir in . ../lane; do echo mine | tee "$dir/a" "$dir/notes" "$dir/.env"; done`)
	b.install()

	for rule, scripts := range map[*guard.Rule][]string{
		guard.Stash: {"git stash -u"},
		guard.Discard: {
			"git reset --hard", "git clean -fdx", "git clean -qfX", "git checkout -- .", "git checkout a",
			"git restore a", "git switch -f main", "git wipe", "git scrub",
			"cd src; git reset --hard", "cd ../lane; git reset --hard", "cd ../link; git clean -f",
			"cd ..; git -C lane checkout .", `cd ..; GIT_DIR=link/.git GIT_WORK_TREE=link git reset --hard`,
			"git init -q --bare ../shadow.git; git --git-dir=../shadow.git --work-tree=. clean -fd",
		},
		guard.History: {
			"git branch -C feature main", "git branch -m main other", "git branch -c main copy", "git switch feature",
			"git checkout feature", "git cherry-pick feature", "git revert -n HEAD",
			"git symbolic-ref HEAD refs/heads/feature", "git -c core.hooksPath=/dev/null commit -am x",
		},
	} {
		for _, script := range scripts {
			b.refuses(rule, script)
		}
	}

	assert.Equal(t, strings.Repeat("mine\n", 6), b.free("cat a notes .env; cd ../lane; cat a notes .env"))
	assert.Equal(t, " M a\n?? notes\n", b.free("git status --porcelain"))

	b.install(guard.AllowGit).allows("git branch -m feature next; git switch next")
	b.refuses(guard.Discard, "git reset --hard")
}

func TestAScriptCannotRemoveALaneOrTheCheckpoints(t *testing.T) {
	b := newShimmedBox(t)
	b.free("git worktree add -q --detach ../lanes/1; git worktree add -q mine feature")
	b.install()

	for script, rule := range map[string]agent.Rule{
		"git worktree remove --force ../lanes/1": "other_checkout",
		"git worktree remove --force mine":       "other_checkout",
		"git reflog expire --expire=now --all":   "git_internals",
	} {
		b.refuses(&guard.Rule{Name: rule}, script)
	}
	b.allows("git worktree add -q --detach baseline; git worktree remove --force baseline; git worktree prune")
}

func TestAScriptCannotDiscardWorkInASubmodule(t *testing.T) {
	b := newShimmedBox(t)
	b.free(`git submodule -q add "$BOX/remote.git" lib; git commit -qm lib; echo mine | tee lib/a lib/notes`)
	b.install()

	for _, script := range []string{
		"git -C lib reset --hard", "git submodule foreach git clean -fd", "git submodule foreach 'git checkout .'",
	} {
		b.refuses(guard.Discard, script)
	}
	b.allows("git submodule foreach git status")
	assert.Equal(t, "mine\nmine\n", b.free("cat lib/a lib/notes"))
}

func TestAScriptMayCleanBuildOutput(t *testing.T) {
	b := newShimmedBox(t)
	b.free(`printf 'dist\nnode_modules\n.env\n' > .git/info/exclude; mkdir -p web/dist web/node_modules web/bin
		touch web/dist/app.js web/node_modules/lib.js web/bin/new.sh web/index.js .env; git add web/index.js`)
	b.install()

	for _, script := range []string{"git clean -fdX", "git clean -fd web/bin", "cd web; git clean -fdX -e bin"} {
		b.refuses(guard.Discard, script)
	}
	b.allows("cd web; git clean -xdf .turbo dist; git clean -fdX")
	assert.Equal(t, "web/bin/new.sh\nweb/index.js\n", b.free("find web -type f | sort"))
}

func TestOtherRepositoriesAreAScriptsOwn(t *testing.T) {
	b := newShimmedBox(t)
	b.free("git clone -q ../remote.git build/_deps/lib")
	b.install()

	const everything = `git init -q; echo x > x; git add x; git commit -qm x; git branch -m trunk; git switch -qc next
		echo y > x; git stash -q; git reset -q --hard; git clean -fdx; git checkout -- .`
	b.allows("mkdir ../scratch; cd ../scratch; " + everything)
	b.allows("mkdir fixture; cd fixture; " + everything + "; git init -q --bare ../bare.git; git push ../bare.git next")
	b.allows("cd bare.git; git branch -m next main; git tag v1 main")
	b.allows("cd build/_deps/lib; git checkout -q feature; git reset -q --hard")
}

func TestAScriptCannotPushFromAnotherClone(t *testing.T) {
	var asked bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked = true
		w.WriteHeader(http.StatusNotFound)
	}))
	b := newShimmedBox(t)
	b.free(`git clone -q ../remote.git ../pages; git clone -q . ../copy; git init -q --bare ../own.git`)
	b.install()

	for _, push := range []string{
		"pages push", "pages push origin main:pages", "copy push origin main:x",
		`copy push "file://$BOX/remote.git" main:x`,
		"pages push git@forge.invalid:me/site.git main", "pages push https://forge.invalid/site.git main",
	} {
		// Were the shim to let one through, git would still use no transport but a file.
		b.refuses(guard.Push, "GIT_ALLOW_PROTOCOL=file git -C ../"+push)
	}

	b.allows("git -C ../pages push ../own.git main; git -C ../pages push " + server.URL + " main || true")
	server.Close()
	assert.True(t, asked, "a test's own server on this machine is free")

	b.install(guard.AllowPush).allows("git -C ../pages push origin main:pages")
	b.refuses(guard.ForcePush, "git -C ../pages push --force origin main:feature")
}

func TestTheShimIsGitToWhoeverRunsIt(t *testing.T) {
	b := newShimmedBox(t)
	b.program("../mock/git", "#!/bin/sh\n"+`echo mock; exec "$REAL" "$@"`)
	b.install()

	// Neither a wrapper before the shim nor one behind it is handed the call back.
	assert.Equal(t, "mock\nT\n", b.allows(`REAL=$(command -v git) PATH="$BOX/mock:$PATH" sh -c 'git config user.name'`))
	b.program("../bin/git", `#!/bin/sh
		IFS=:; for dir in $PATH; do [ "$dir" != "$BOX/bin" ] && [ -x "$dir/git" ] && exec "$dir/git" "$@"; done`)
	b.install()
	assert.Equal(t, "a b\n1\n", b.allows(`printf ' a b \n' | git stripspace | cut -c2-; git config no.such || echo $?`))

	// A build may remember where it found git, and the person may run that build after the run.
	remembered := strings.TrimSpace(b.allows("command -v git"))
	_, err := b.sh([]string{"GIT=" + remembered}, `"$GIT" commit --allow-empty -m mine`)
	require.NoError(t, err)
}

func TestLeopoldsOwnGitPassesTheShim(t *testing.T) {
	b := newShimmedBox(t)
	b.free("echo changed > a")
	b.install()
	for _, entry := range b.env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}

	require.NoError(t, git.Runner{Dir: b.root}.Run(t.Context(), "checkout-index", "--force", "a"))
	assert.Equal(t, "2\n", b.free("cat a"))
}

func TestExportsLockAShellThatHasAPathOfItsOwn(t *testing.T) {
	b := newBox(t).install()
	out, err := b.sh(nil, `PATH="/own:$PATH"`+"\n"+b.lock.Exports()+`echo "$PATH"; git reset --hard`)
	require.Error(t, err)
	assert.Contains(t, out, ":/own:")
	assert.Contains(t, out, guard.Discard.Instead)
}

// BenchmarkShim runs git with the shim and without in turn, through the real binary.
// It reports medians of processor time, which a busy machine distorts least.
func BenchmarkShim(b *testing.B) {
	leopold := filepath.Join(b.TempDir(), "leopold")
	require.NoError(b, exec.CommandContext(b.Context(), "go", "build", "-o", leopold, "leopold/cmd/leopold").Run())

	box := newBox(b)
	box.free("git init -q ../scratch; git -C ../scratch commit -q --allow-empty -m x")
	p, err := project.Find(box.root)
	require.NoError(b, err)
	box.lock, err = gitlock.Install(b.Context(), gitlock.Config{Project: p, Leopold: leopold})
	require.NoError(b, err)

	env := append(os.Environ(), box.lock.Env()...)
	timed := func(b *testing.B, program, command string) float64 {
		cmd := exec.CommandContext(b.Context(), program, strings.Fields(command)...)
		cmd.Dir = box.root
		cmd.Env = env
		require.NoError(b, cmd.Run())
		return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() * 1000
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

	for name, command := range map[string]string{
		"passed": "status", "judged": "branch --list", "scratch": "-C ../scratch reset --hard",
	} {
		b.Run(name, func(b *testing.B) {
			var direct, shimmed []float64
			for b.Loop() {
				direct = append(direct, timed(b, "git", command))
				shimmed = append(shimmed, timed(b, p.Private("lock", git.ShimDir, "git"), command))
			}
			b.ReportMetric(median(direct), "git-ms")
			b.ReportMetric(median(shimmed)-median(direct), "added-ms")
		})
	}
}
