package sandbox_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/git/gittest"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/sandbox"
	"leopold/internal/proc"
	"leopold/internal/project"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A box is a project with two lanes and a home beside it. All lie in a temporary directory, where
// whatever the sandbox does not protect is writable.
type box struct {
	t    testing.TB
	path string
	site guard.Site
}

func newBox(t testing.TB, setup string) box {
	dir := gittest.New(t, `git config user.name A; git config user.email a@example.invalid; touch README.md; commit
		mkdir -p .leopold ../home/.agent; touch ../home/.agent/settings
		git worktree add -q --detach ../lanes/1; git worktree add -q --detach ../lanes/2
		`+setup)
	path := filepath.Dir(dir.Path)

	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "XDG_") || strings.HasSuffix(name, "_HOME") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("GOPATH", "")
	t.Setenv("TMPDIR", path)
	t.Setenv("HOME", path+"/home")

	settings := agent.Settings{Paths: []string{path + "/home/.agent/settings"}, InProject: []string{".agent/settings"}}
	site := guard.Site{Project: dir.Project(), Lanes: path + "/lanes", Agents: []agent.Profile{{Settings: settings}}}
	site.Top = dir.Path
	site.Dir = dir.Path
	return box{t: t, path: path, site: site}
}

func (b box) inLane() box {
	b.site.Top = b.path + "/lanes/1"
	b.site.Dir = b.site.Top
	return b
}

func (b box) sandbox(named ...string) *sandbox.Sandbox {
	s, err := sandbox.New(guard.Site{Project: b.site.Project, Agents: b.site.Agents}, named)
	require.NoError(b.t, err)
	return s
}

// run runs a confined script at the box's site. $GIT is the project's git directory, and $CHECKOUT its checkout.
func (b box) run(s *sandbox.Sandbox, script string) error {
	env := append(os.Environ(), "GIT="+b.site.Project.CommonDir, "CHECKOUT="+b.site.Project.Top)
	command := proc.Command{Name: "sh", Args: []string{"-ec", "IFS=; " + script}, Dir: b.site.Dir, Env: env}
	return proc.Run(b.t.Context(), s.At(b.site).Confine(command))
}

func (b box) can(s *sandbox.Sandbox, scripts ...string) {
	b.t.Helper()
	for _, script := range scripts {
		assert.NoError(b.t, b.run(s, script), script)
	}
}

func (b box) cannot(s *sandbox.Sandbox, scripts ...string) {
	b.t.Helper()
	for _, script := range scripts {
		err := b.run(s, script)
		if assert.Error(b.t, err, script) {
			assert.Regexp(b.t, "(?i)read-only|not permitted|busy|denied|set 'HEAD'", err.Error(), script)
		}
	}
}

func TestInTheCheckout(t *testing.T) {
	b := newBox(t, "rm -r .git/hooks || true")
	s := b.sandbox()

	b.can(s, "echo a > a; git add a", "touch $TMPDIR/a", "touch ~/.cache/a", "echo >/dev/null")
	b.cannot(s,
		"touch ~/a", "touch ~/.agent/new", "touch .leopold/ALLOW_GIT", "mv .leopold aside", "touch ../lanes/1/a",
		"git commit -m a", "git tag a", "git config a.b c", "mkdir -p .git/hooks; touch .git/hooks/pre-commit",
		"echo > .git/HEAD", "echo > .git/packed-refs", "touch .git/worktrees/1/index", "mv .git aside",
	)
}

func TestTheActiveVirtualEnvironmentCanBeInstalledInto(t *testing.T) {
	b := newBox(t, "mkdir -p ../home/envs/app ../home/envs/other ../home/plain; touch ../home/envs/app/pyvenv.cfg")
	t.Setenv("VIRTUAL_ENV", b.path+"/home/envs/app")
	t.Setenv("UV_PROJECT_ENVIRONMENT", b.path+"/home/plain")
	s := b.sandbox()

	b.can(s, "touch ~/envs/app/package")
	b.cannot(s, "touch ~/envs/other/package", "touch ~/plain/a")
}

func TestInALane(t *testing.T) {
	b := newBox(t, "").inLane()
	s := b.sandbox()

	b.can(s, "echo a > a; git add a")
	b.cannot(s,
		"touch $CHECKOUT/a", "touch $CHECKOUT/.leopold/a", "touch ../2/a", "mkdir ../3", "echo > .git", "touch $GIT/a",
		"git commit -m a", "echo > $GIT/worktrees/1/commondir", "touch $GIT/worktrees/2/index",
	)

	b.site.Tokens = guard.Tokens{guard.AllowGit}
	b.can(s, "git commit -qm a; git tag a")
	b.cannot(s, "git config a.b c", "touch $GIT/hooks/a", "touch $GIT/worktrees/2/index", "touch $CHECKOUT/a")
}

func TestAnAgentsSettingsCannotBeMadeAndNothingIsLeftInTheirPlace(t *testing.T) {
	b := newBox(t, "")
	s := b.sandbox()
	b.cannot(s, "mkdir -p .agent; touch .agent/settings")
	s.Tidy()
	assert.NoDirExists(t, b.site.Dir+"/.agent")

	require.NoError(t, os.MkdirAll(b.site.Dir+"/.agent/skills", 0o755))
	require.NoError(t, os.Symlink(b.path+"/home", b.site.Dir+"/.agent/link"))
	b.can(s, "touch .agent/skills/new")
	b.cannot(s, "touch .agent/settings", "mv .agent aside", "touch .agent/link/a")

	require.NoError(t, os.WriteFile(b.site.Dir+"/.agent/settings", nil, 0o644))
	b.cannot(s, "echo > .agent/settings")
	s.Tidy()
	assert.FileExists(t, b.site.Dir+"/.agent/skills/new")
}

func TestAFileInThePlaceOfAnAgentsDirectoryStopsNoCommand(t *testing.T) {
	b := newBox(t, "touch .agent")
	b.can(b.sandbox(), "touch a")
}

func TestCachesAreMadeOnAFreshHome(t *testing.T) {
	b := newBox(t, "mkdir api; touch package.json pnpm-lock.yaml uv.lock Cargo.toml api/go.mod")
	s := b.sandbox()

	b.can(s, "mkdir -p ~/.npm/_cacache ~/go/pkg/mod ~/.cargo/registry/index ~/.local/share/uv/python/a ~/.cache/pip",
		"echo > ~/.cargo/.package-cache")
	b.cannot(s, "mkdir ~/go/bin", "touch ~/.cargo/config.toml", "touch ~/.local/share/uv/a")
}

func TestAVariableOpensNoCacheInTheCheckoutOrInGit(t *testing.T) {
	b := newBox(t, "").inLane()
	t.Setenv("CARGO_TARGET_DIR", b.site.Project.Top+"/target")
	t.Setenv("GOCACHE", b.site.Project.CommonDir+"/refs/heads")
	t.Setenv("UV_CACHE_DIR", b.path+"/home/uv")
	s := b.sandbox()

	b.can(s, "touch ~/uv/a")
	b.cannot(s, "mkdir -p $CARGO_TARGET_DIR/a", "touch $GOCACHE/a")
}

func TestANamedPathIsMadeAndOpened(t *testing.T) {
	b := newBox(t, "touch ../home/history")
	s := b.sandbox(b.path+"/home/tool/data", b.path+"/home/history")

	b.can(s, "touch ~/tool/data/a", "echo >> ~/history")
	b.cannot(s, "touch ~/tool/a")
}

func TestLeopoldsOwnFilesStayClosedWhereverTheyLie(t *testing.T) {
	b := newBox(t, "mkdir -p ../state/leopold ../config/leopold")
	t.Setenv("XDG_STATE_HOME", b.path+"/state")
	t.Setenv("XDG_CONFIG_HOME", b.path+"/config")
	require.NoError(t, os.MkdirAll(b.site.Project.Private(), 0o755))

	b.cannot(b.sandbox(), "touch ../state/leopold/a", "touch ../config/leopold/a", "touch .git/leopold/a")
}

// The sandbox shares the machine's process ids, and with them the entries in /proc.
func TestAnotherProcessesViewOfTheFilesIsClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("there is no /proc")
	}
	b := newBox(t, "")
	b.cannot(b.sandbox(), "touch /proc/"+strconv.Itoa(os.Getpid())+"/root$HOME/a", "touch /proc/$PPID/root$HOME/a")
}

func TestCheckNamesWhatIsMissing(t *testing.T) {
	require.NoError(t, sandbox.Check(t.Context()))
	if runtime.GOOS != "linux" {
		t.Skip("Seatbelt comes with macOS")
	}

	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, sandbox.Check(t.Context()), "bwrap is missing; install bubblewrap")
}

func TestResolve(t *testing.T) {
	b := newBox(t, "ln -s \"$PWD/.git/hooks\" ../link; ln -s nowhere ../broken")
	t.Setenv("DATA", "/srv/data")
	t.Setenv("UNSET", "")

	for entry, want := range map[string]string{
		"~/.rustup": b.path + "/home/.rustup", "$HOME/a b/": b.path + "/home/a b", "~/a/**": b.path + "/home/a",
		"${DATA}/a": "/srv/data/a", "../sibling": b.path + "/sibling", "~/.agent/logs": b.path + "/home/.agent/logs",
	} {
		got, err := sandbox.Resolve(b.site, entry)
		require.NoError(t, err, entry)
		assert.Equal(t, want, got)
	}

	for entry, want := range map[string]string{
		"~": "whole home", "/": "whole home", "~/a/..": "whole home", "..": "whole home",
		".git": "git's directory", ".GIT/hooks": "git's directory", "../link": "git's directory",
		".leopold": "Leopold's own", "~/.config": "holds Leopold's own", "~/.local/state/leopold/a": "Leopold's own",
		"~/.agent": "agent's settings", ".agent/settings": "agent's settings", "build": "the checkout",
		"~/*.db": "patterns", "~root/a": "only ~/", "$UNSET/a": "$UNSET is not set",
		"../broken": "cannot be reached", "~/.agent/settings/a": "cannot be reached",
	} {
		_, err := sandbox.Resolve(b.site, entry)
		assert.ErrorContains(t, err, want, entry)
	}
}

func TestInAWorktreeAPathIsRelativeToThePersonsCheckout(t *testing.T) {
	b := newBox(t, "")
	checkout := b.site.Project.Top
	b.site.Project.Top = b.path + "/lanes/1"
	b.site.Project.Root = b.site.Project.Top
	b.site.Project.Worktree = project.Worktree{Name: "night", Home: checkout}

	got, err := sandbox.Resolve(b.site, "../sibling")
	require.NoError(t, err)
	assert.Equal(t, b.path+"/sibling", got)
	_, err = sandbox.Resolve(b.site, checkout+"/build")
	assert.ErrorContains(t, err, "the checkout")
}

// BenchmarkCommand measures what the sandbox adds to a command that does nothing.
func BenchmarkCommand(b *testing.B) {
	lane := newBox(b, "").inLane()
	plain := proc.Command{Name: "sh", Args: []string{"-c", ":"}, Dir: lane.site.Dir}
	confined := lane.sandbox().At(lane.site).Confine(plain)

	for name, command := range map[string]proc.Command{"plain": plain, "confined": confined} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, proc.Run(b.Context(), command))
			}
		})
	}
}
