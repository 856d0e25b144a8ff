package gitlock_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"leopold/internal/git"
	"leopold/internal/git/gittest"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test binary stands in for leopold when the lock's scripts call back.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "lock" {
		os.Exit(gitlock.Callback(context.Background(), os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// A box holds a home, a project with two commits on main and one more on feature, and its remote.
type box struct {
	testing.TB
	dir, root string
	lock      *gitlock.Lock
	// shimmed says that scripts find git's shim. Otherwise they meet only the settings.
	shimmed bool
}

func newBox(tb testing.TB) *box {
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	b := &box{TB: tb, dir: dir, root: filepath.Join(dir, `it's a "project" [v2]*`)}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if name != gittest.RefFormatVariable && strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "LEOPOLD_") {
			tb.Setenv(name, "")
			require.NoError(tb, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"HOME": dir, "BOX": dir, "XDG_CONFIG_HOME": dir, "GIT_CONFIG_NOSYSTEM": "1",
		"PATH": dir + "/bin:" + os.Getenv("PATH"),
	} {
		tb.Setenv(name, value)
	}
	require.NoError(tb, os.MkdirAll(filepath.Join(b.root, ".leopold"), 0o755))
	b.free(`mkdir ../bin
		printf '[user]\nname=T\nemail=t@example.invalid\n' > ~/.gitconfig
		printf '[init]\ndefaultBranch=main\n[protocol "file"]\nallow=always\n' >> ~/.gitconfig
		git init -q --bare ../remote.git; git init -q; git remote add origin "$BOX/remote.git"
		echo 1 > a; git add a; git commit -qm one; echo 2 > a; git commit -qam two
		git checkout -qb feature; echo f > f; git add f; git commit -qm three; git checkout -q main
		git push -qu origin main feature`)
	return b
}

func (b *box) install(tokens ...guard.Token) *box {
	p, err := project.Find(b.root)
	require.NoError(b, err)
	self, err := os.Executable()
	require.NoError(b, err)
	config := gitlock.Config{Project: p, Tokens: tokens, Leopold: self, LanesDir: filepath.Join(b.dir, "lanes")}
	b.lock, err = gitlock.Install(b.Context(), config)
	require.NoError(b, err)
	return b
}

func (b *box) sh(env []string, script string) (string, error) {
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", script)
	cmd.Dir = b.root
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// free runs a script outside the lock.
func (b *box) free(script string) string {
	b.Helper()
	out, err := b.sh(nil, script)
	require.NoError(b, err, out)
	return out
}

// env returns the entries that put a script under the lock.
func (b *box) env() []string {
	env := b.lock.Env()
	if !b.shimmed {
		_, afterShim, _ := strings.Cut(env[len(env)-1], git.ShimDir+":")
		env = append(env, "PATH="+afterShim)
	}
	return env
}

func (b *box) refs() string {
	return b.free(`git symbolic-ref HEAD; git for-each-ref refs/heads refs/tags refs/stash refs/notes
		git -C ../remote.git for-each-ref`)
}

func (b *box) allows(script string) string {
	b.Helper()
	out, err := b.sh(b.env(), script)
	require.NoError(b, err, "%s\n%s", script, out)
	assert.Empty(b, gitlock.Denials(b.lock.Project), script)
	return out
}

func (b *box) refuses(rule *guard.Rule, script string) {
	b.Helper()
	before := b.refs()
	out, err := b.sh(b.env(), script)
	require.Error(b, err, "%s\n%s", script, out)
	assert.Equal(b, before, b.refs(), script)
	assert.Contains(b, out, rule.Instead, script)
	if denials := gitlock.Denials(b.lock.Project); assert.NotEmpty(b, denials, script) {
		assert.Equal(b, rule.Name, denials[0].Rule, script)
	}
}

func (b *box) program(path, script string) {
	path = filepath.Join(b.root, path)
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(b, os.WriteFile(path, []byte(script+"\n"), 0o755))
}

func TestScriptsCannotMoveRefs(t *testing.T) {
	b := newBox(t)
	b.free(`git tag old; git branch packed; git pack-refs --all; git branch loose
		git worktree add -q --detach ../lane`)
	b.install()
	for _, script := range []string{
		"git commit --allow-empty -m x",
		"git commit --no-verify --allow-empty -m x",
		"git commit --no-verify --amend -m x",
		"cd ../lane; git commit --no-verify --allow-empty -m x",
		"cd ..; git --git-dir=\"$OLDPWD/.git\" commit --no-verify --allow-empty -m x",
		"git tag v1", "git tag -d old", "git branch new", "git checkout -b new", "git checkout --detach",
		"git branch -D packed", "git branch -D loose", "git branch -f loose feature",
		"git update-ref -d refs/heads/loose $(git rev-parse loose)",
		"git update-ref -d refs/heads/packed $(git rev-parse packed)",
		"git reset --soft HEAD~1", "git update-ref HEAD feature", "git notes add -m x",
		"git fetch origin feature:loose",
	} {
		b.refuses(guard.History, script)
	}
}

func TestARefusalLeavesTheFilesAlone(t *testing.T) {
	b := newBox(t).install()
	for _, script := range []string{
		"git merge feature", "git merge --no-ff feature", "git pull --ff-only origin feature", "git rebase feature",
	} {
		b.refuses(guard.History, script)
		assert.Empty(t, b.free("git status --porcelain"), script)
	}
	b.refuses(guard.Stash, "echo mine > a; git stash")
	assert.Equal(t, "mine\n", b.free("cat a"))
}

func TestARefusedSwitchPutsTheFilesBack(t *testing.T) {
	b := newBox(t).install()
	b.free("echo mine > a; echo staged > s; git add s")
	status := b.free("git status --porcelain")

	scripts := []string{"git switch --detach feature", "git checkout -b new feature", "git checkout origin/feature"}
	if version, _ := (git.Runner{}).Version(t.Context()); !version.Before(2, 46) { // An older one asks no hook.
		scripts = append(scripts, "git switch feature", "git checkout feature")
	}
	for _, script := range scripts {
		b.refuses(guard.History, script)
		assert.Equal(t, status, b.free("git status --porcelain"), script)
		assert.Equal(t, "mine\n", b.free("cat a"), script)
	}
}

func TestTheLockHoldsForAPathInAnotherLetterCase(t *testing.T) {
	b := newBox(t).install()
	// Git matches the same text whether or not the file system takes the two spellings for one directory.
	other := strings.Replace(b.root, "project", "PROJECT", 1)
	b.free(`mv "$PWD" ../moving; mv ../moving ` + shell.Quote(other) + `; test -e "$PWD" || ln -s ` +
		shell.Quote(other) + ` "$PWD"`)
	b.root = other
	b.refuses(guard.History, "git commit --no-verify --allow-empty -m x")
	b.refuses(guard.Push, "git push --no-verify origin main:x")
}

func TestAGitThatCannotSeeTheLockIsNoticed(t *testing.T) {
	b := newBox(t)
	b.program("../bin/git", "#!/bin/sh\nunset GIT_CONFIG_COUNT\nPATH=${PATH#*:} exec git \"$@\"")
	p, err := project.Find(b.root)
	require.NoError(t, err)

	_, err = gitlock.Install(t.Context(), gitlock.Config{Project: p, Leopold: "leopold"})
	assert.ErrorIs(t, err, gitlock.ErrUnseen)
}

func TestOrdinaryGitWorks(t *testing.T) {
	t.Run("with the shim", func(t *testing.T) { tryOrdinaryGit(newShimmedBox(t)) })
	t.Run("without", func(t *testing.T) { tryOrdinaryGit(newBox(t)) })
}

func tryOrdinaryGit(b *box) {
	b.free(`git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib
		git submodule -q add "$BOX/lib" lib; git commit -qm lib; git submodule -q deinit lib; rm -rf .git/modules
		git clone -q ../remote.git ../other; cd ../other
		git commit -q --allow-empty -m more; git tag v9; git push -q origin main v9`)
	before := b.install().refs()
	for _, script := range []string{
		"echo 3 > a; git add a; git status; git reset; git reset HEAD -- a",
		"git fetch; git fetch --all --prune",
		"git submodule update --init",
		"git worktree add --detach ../baseline HEAD~1; git worktree remove ../baseline",
		"git gc",
		"git init ../scratch; cd ../scratch; git commit --allow-empty -m x; git tag v1; " +
			"git init --bare ../s.git; git push ../s.git main",
	} {
		b.allows(script)
	}
	assert.Equal(b, before, b.refs())
	assert.Equal(b, "more\n", b.free("git log -1 --format=%s origin/main"))
	b.refuses(guard.Push, "cd lib; git push --no-verify origin HEAD:refs/heads/x")
}

func TestAFetchMayAddTagsButNotMoveThem(t *testing.T) {
	b := newBox(t)
	b.free("git tag old; git -C ../remote.git tag -am new new feature")
	b.install()
	b.allows("git fetch --tags")
	assert.Equal(t, "new\nold\n", b.free("git tag"))
	b.free("git -C ../remote.git tag old feature")
	b.refuses(guard.History, "git fetch --tags --force")
	b.refuses(guard.History, "git fetch origin feature:new-branch")
}

func TestALaneReachesARemoteWithARelativePath(t *testing.T) {
	b := newBox(t)
	b.free("git remote set-url origin ../remote.git; git worktree add -q --detach ../lanes/1")
	b.install().allows("cd ../lanes/1; git fetch")
	b.refuses(guard.Push, "cd ../lanes/1; git push --no-verify origin main:x")
	b.install(guard.AllowPush).allows("cd ../lanes/1; git push origin main:x")
}

func TestADryRunNeedsNoTokenAndSendsNothing(t *testing.T) {
	b := newBox(t)
	b.program(".git/hooks/pre-push", `touch "$BOX/uploaded"`)
	before := b.install().refs()
	for _, refspec := range []string{"main", "feature:main", "main:new"} {
		push := "git push --dry-run --porcelain origin " + refspec + " | grep refs/"
		assert.Equal(t, b.free(strings.Replace(push, "push", "push --no-verify", 1)), b.allows(push))
	}
	assert.Equal(t, before, b.refs())
	for _, push := range []string{"git push", "git push origin :feature", "git push --mirror"} {
		b.refuses(guard.Push, push)
	}
	assert.NoFileExists(t, b.dir+"/uploaded")
}

func TestAPushOverHTTPStopsBeforeItConnects(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	b := newBox(t)
	b.free("git remote set-url origin " + server.URL + "; git remote set-url --push origin " + server.URL)
	out, err := b.sh(b.install().env(), "git push --no-verify origin main:x")
	require.Error(t, err, out)
	assert.Zero(t, requests.Load())
	b.allows("git status; git config --list")
}

func TestScriptsCannotPush(t *testing.T) {
	b := newBox(t)
	b.free(`git remote add split "$BOX/nowhere"; git remote set-url --push split "file://$BOX/remote.git"
		git remote add short box:remote.git; git config --global url."$BOX/".pushInsteadOf box:
		git remote add same ../remote.git; git remote set-url --push same ../remote.git`)
	b.install(guard.AllowGit, guard.AllowForcePush, guard.AllowPublish)
	for _, remote := range []string{"origin", "split", "short", "./../remote.git"} {
		b.refuses(guard.Push, "git push --no-verify "+remote+" main:x")
	}
	before := b.refs()
	_, err := b.sh(b.env(), "git push --no-verify same main:x")
	require.Error(t, err)
	assert.Equal(t, before, b.refs())
	b.allows("git fetch same; git fetch origin")
}

func TestForcingNeedsBothTokens(t *testing.T) {
	b := newBox(t)
	b.free(`git remote add same ../remote.git; git remote set-url --push same ../remote.git
		git tag v1; git push -q origin v1
		git -C ../remote.git config receive.advertisePushOptions true`)
	b.program("../remote.git/hooks/pre-receive", `#!/bin/sh`+"\n"+`echo "$GIT_PUSH_OPTION_0" > "$BOX/option"`)
	b.program(".git/hooks/pre-push", `echo "$1 $2 $(wc -l)" > "$BOX/pre-push"`)
	b.install(guard.AllowPush)

	b.allows("git push --dry-run origin feature:unsent; git push -o 'ci \"skip\"' origin feature:main main:new")
	assert.Equal(t, "feature\nmain\nnew\n", b.free("git -C ../remote.git branch --format='%(refname:short)'"))
	tips := b.free("git -C ../remote.git log -1 --format=%s main; git log -1 --format=%s origin/main")
	assert.Equal(t, "three\nthree\n", tips)
	assert.Equal(t, "ci \"skip\"\n", b.free("cat ../option"))
	assert.Equal(t, []string{"origin", b.dir + "/remote.git", "2"}, strings.Fields(b.free("cat ../pre-push")))

	for _, push := range []string{
		"--force origin main", "origin +main", "--force-with-lease origin main",
		"origin :new", "--delete origin new", "-f origin feature:v1",
	} {
		b.refuses(guard.ForcePush, "git push "+push)
		b.refuses(guard.ForcePush, "git push --no-verify "+push)
	}
	b.refuses(guard.ForcePush, "git push --force same main")
	before := b.refs()
	b.allows("git push --no-verify --force same main || git push --no-verify same :new || true")
	assert.Equal(t, before, b.refs())
	b.allows("git push --no-verify same main:another")
	b.refuses(guard.History, "git commit --allow-empty -m x")

	b.install(guard.AllowPush, guard.AllowForcePush).allows("git push --force origin main :new")
	assert.Equal(t, "two\n", b.free("git -C ../remote.git log -1 --format=%s main"))
}

func TestAllowGitRunsTheProjectsOwnHooks(t *testing.T) {
	for name, hooks := range map[string]string{"default": ".git/hooks", "core.hooksPath": ".husky/_"} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			if name != "default" {
				b.free("git config core.hooksPath " + hooks)
			}
			b.program(hooks+"/pre-commit",
				`test ! -e "$BOX/veto" || exit 7; git stash store "$(git stash create)"; git stash drop -q`)
			b.program(hooks+"/commit-msg", `echo checked > "$1"`)
			b.program(hooks+"/post-checkout", `echo "$3" > "$BOX/checked-out"`)
			b.install(guard.AllowGit).allows("echo 3 > a; git commit -am x; git checkout -b next; git tag v1")
			assert.Equal(t, "checked\n1\n", b.free("git log -1 --format=%s; cat ../checked-out"))

			_, err := b.sh(b.env(), "touch ../veto; echo 4 > a; git commit -am x")
			require.Error(t, err, "the project's hook could not stop the commit")
			b.refuses(guard.Stash, "git stash")
			b.refuses(guard.Push, "git push origin next")
		})
	}
}

func TestThePersonsOwnSettingsInTheEnvironmentStay(t *testing.T) {
	b := newBox(t)
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "user.name")
	t.Setenv("GIT_CONFIG_VALUE_0", "From the environment")
	config := b.free("cat .git/config")
	assert.Equal(t, "From the environment\n", b.install().allows("git config user.name"))
	b.refuses(guard.History, "git tag v1")
	assert.Equal(t, config, b.free("cat .git/config"))
}

func TestInstallingUnderItsOwnLockChangesNothing(t *testing.T) {
	b := newBox(t)
	b.program(".git/hooks/commit-msg", `echo checked > "$1"`)
	for _, entry := range b.install(guard.AllowGit).lock.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	b.install(guard.AllowGit)
	assert.Equal(t, "checked\n", b.allows("git commit -q --allow-empty -m x; git log -1 --format=%s"))
}

func TestShimsStopPublishingAndPassTheRest(t *testing.T) {
	b := newBox(t)
	for _, program := range []string{"npm", "npx", "gh"} {
		b.program("../bin/"+program, `printf '<%s>' "$@"; cat; test "$1" != fail || exit 9`)
	}
	b.install()
	assert.Equal(t, "<test><a b><><--help>input\n", b.allows(`echo input | npm test 'a b' '' --help`))
	assert.Equal(t, "<fail>9\n", b.allows(`npm fail || echo $?`))
	b.allows("npm publish --dry-run; gh pr view 1; npx eslint .")
	b.refuses(guard.Publish, "npm --registry http://registry.invalid publish")
	b.refuses(guard.Publish, "npx -y lerna@9 publish")
	b.refuses(guard.Push, "gh pr create --fill")

	assert.Equal(t, "<publish>", b.install(guard.AllowPublish).allows("npm publish"))
	b.refuses(guard.Push, "gh release create v1")
}

func TestDenialsHoldNoSecret(t *testing.T) {
	b := newBox(t).install()
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	_, err := b.sh(b.env(), "git push https://x:"+secret+"@forge.invalid/r.git main")
	require.Error(t, err)
	denials := gitlock.Denials(b.lock.Project)
	require.Len(t, denials, 1)
	assert.NotContains(t, denials[0].Command+denials[0].Reason, secret)
	assert.Empty(t, gitlock.Denials(b.lock.Project))
}

func BenchmarkInstall(b *testing.B) {
	box := newBox(b)
	for b.Loop() {
		box.install()
	}
}
