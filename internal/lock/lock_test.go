package lock_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/git/gittest"
	"leopold/internal/lock"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
)

// The test binary stands in for leopold when the git lock's hooks call back.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "lock" {
		os.Exit(gitlock.Callback(context.Background(), os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}
	gittest.Main(m)
}

// A fixture is a locked project with an ignored file, and a script that commits.
type fixture struct {
	gittest.Dir
	lock *lock.Lock
	site lock.Site
}

func newFixture(t *testing.T, config lock.Config) fixture {
	dir := gittest.New(t, `echo .env > .gitignore; touch .env; echo 'git commit --allow-empty -m x' > ship; commit`)
	config.Project = dir.Project()
	installed, err := lock.Install(t.Context(), config)
	require.NoError(t, err)
	return fixture{Dir: dir, lock: installed, site: lock.Site{Dir: dir.Path, Top: dir.Path}}
}

func (f fixture) shell(command string) lock.Exit {
	f.T.Helper()
	exit, err := f.lock.Shell(f.T.Context(), f.site, command, proc.NewMark())
	require.NoError(f.T, err)
	return exit
}

func TestACommandThatFailsIsNoError(t *testing.T) {
	f := newFixture(t, lock.Config{})
	want := lock.Exit{Code: 3, Output: "red\nmore\n", Failures: []string{"more", "red"}}
	assert.Equal(t, want, f.shell(`printf '\033[31mred\n'; echo more >&2; exit 3`))
}

func TestACommandThatIsCutShortKeepsItsOutput(t *testing.T) {
	f := newFixture(t, lock.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.FileExists(c, f.Path+"/begun") },
			time.Minute, 10*time.Millisecond)
	}()

	exit, err := f.lock.Shell(ctx, f.site, "echo so far; touch begun; sleep 321", proc.NewMark())
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "so far\n", exit.Output)
	assert.Equal(t, []string{"so far", "the command was stopped before it ended"}, exit.Failures)
}

func TestEachLayerNamesTheRuleThatDenied(t *testing.T) {
	f := newFixture(t, lock.Config{})

	exit := f.shell("touch ran; git commit --allow-empty -m x")
	require.NotNil(t, exit.Denial)
	assert.Equal(t, guard.History.Name, exit.Denial.Rule)
	assert.NotZero(t, exit.Code)
	assert.NoFileExists(t, f.Path+"/ran")
	assert.Empty(t, f.lock.ScriptDenials())

	exit = f.shell("sh ship")
	assert.Nil(t, exit.Denial, "the guard does not read scripts")
	assert.NotZero(t, exit.Code)
	denials := f.lock.ScriptDenials()
	require.Len(t, denials, 1)
	assert.Equal(t, guard.History.Name, denials[0].Rule)
	assert.Equal(t, "git commit --allow-empty -m x", denials[0].Command)
}

func TestOnlyTheTokensOfTheLaunchCount(t *testing.T) {
	f := newFixture(t, lock.Config{Tokens: guard.Tokens{guard.AllowGit}})
	f.Sh("touch .leopold/ALLOW_GIT .leopold/ALLOW_RM; mkdir dir; touch dir/file")

	assert.Zero(t, f.shell("git commit --allow-empty -m x && sh ship").Code)
	assert.NotNil(t, f.shell("rm -r dir").Denial)

	assert.Equal(t, guard.Tokens{guard.AllowRM}, f.lock.RemoveStrayTokens())
	require.NoError(t, f.lock.Release())
	assert.Empty(t, guard.ReadTokens(f.Project()))
}

func TestASessionIsGuardedByItsSiteAndTheAgentsProfiles(t *testing.T) {
	profile := agent.Profile{Settings: agent.Settings{InProject: []string{"agent.toml"}}}
	f := newFixture(t, lock.Config{Agents: []agent.Profile{profile}, SessionEnv: []string{"GIVEN=1"}})
	ruleAgainst := func(site lock.Site, action agent.Action) agent.Rule {
		spec := f.lock.Secure(agent.Spec{Access: agent.Work}, site)
		assert.Contains(t, spec.Env, "GIVEN=1")
		assert.Nil(t, spec.Sandbox)
		if denial := spec.Guard.Ask(agent.ToolCall{Dir: f.Path, Actions: []agent.Action{action}}); denial != nil {
			return denial.Rule
		}
		return ""
	}

	assert.Empty(t, ruleAgainst(f.site, agent.Write{Path: "a.txt"}))
	assert.EqualValues(t, "settings", ruleAgainst(f.site, agent.Write{Path: "agent.toml"}))
	assert.EqualValues(t, "delete_ignored", ruleAgainst(f.site, agent.Run{Command: "rm .env"}))

	earlier := f.site
	earlier.Since = time.Now().Add(-time.Hour)
	assert.Empty(t, ruleAgainst(earlier, agent.Run{Command: "rm .env"}))

	readOnly := f.site
	readOnly.ReadOnly = true
	assert.EqualValues(t, "read_only", ruleAgainst(readOnly, agent.Write{Path: "a.txt"}))
}

func TestTheSandboxIsForCommandsAndWorkers(t *testing.T) {
	f := newFixture(t, lock.Config{Sandbox: true})
	f.Sh("echo 'touch a.txt .leopold/ALLOW_GIT' > sneak")

	f.shell("sh sneak; sh ship")
	assert.FileExists(t, f.Path+"/a.txt")
	assert.NoFileExists(t, f.Path+"/.leopold/ALLOW_GIT")
	assert.Len(t, f.lock.ScriptDenials(), 1, "the git lock can still leave its notes")

	assert.NotNil(t, f.lock.Secure(agent.Spec{Access: agent.Work}, f.site).Sandbox)
	assert.Nil(t, f.lock.Secure(agent.Spec{Access: agent.ReadOnly}, f.site).Sandbox)

	outside := f.site
	outside.Unconfined = true
	_, err := f.lock.Shell(t.Context(), outside, "sh sneak", "")
	require.NoError(t, err)
	require.NoError(t, os.Remove(f.Path+"/.leopold/ALLOW_GIT"))

	f.lock.LiftSandbox()
	f.shell("sh sneak")
	assert.FileExists(t, f.Path+"/.leopold/ALLOW_GIT")
	assert.Nil(t, f.lock.Secure(agent.Spec{Access: agent.Work}, f.site).Sandbox)
}
