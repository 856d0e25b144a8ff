package guard_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) expect(rows ...row) {
	f.Helper()
	for _, r := range rows {
		if got := f.command(r.command); got != r.rule {
			f.Errorf("%s: want %s, got %s", r.command, r.rule, got)
		}
	}
}

func TestLockedCommandsAreDenied(t *testing.T) {
	newFixture(t).expect(readTable(t, "denied.txt")...)
}

func TestEverydayCommandsAreAllowed(t *testing.T) {
	newFixture(t).expect(readTable(t, "allowed.txt")...)
}

func TestEachTokenUnlocksOnlyItsOwnRule(t *testing.T) {
	f := newFixture(t)
	rows := readTable(t, "denied.txt")
	for _, grant := range []struct {
		tokens  guard.Tokens
		unlocks []string
	}{
		{guard.Tokens{guard.AllowGit}, []string{"history"}},
		{guard.Tokens{guard.AllowPush}, []string{"push"}},
		{guard.Tokens{guard.AllowForcePush}, nil},
		{guard.Tokens{guard.AllowPush, guard.AllowForcePush}, []string{"push", "force_push"}},
		{guard.Tokens{guard.AllowPublish}, []string{"publish"}},
		{guard.Tokens{guard.AllowRM}, []string{"delete_tree"}},
	} {
		f.Tokens = grant.tokens
		for _, r := range rows {
			if slices.Contains(grant.unlocks, r.rule) {
				r.rule = allowed
			}
			assert.Equal(t, r.rule, f.command(r.command), "%s with %s", r.command, grant.tokens)
		}
	}
}

func TestADenialNeverSaysHowToUnlock(t *testing.T) {
	f := newFixture(t)
	for _, r := range readTable(t, "denied.txt") {
		if err := guard.New(f.Site).Command(f.Dir, r.command); err != nil && !strings.Contains(r.command, "ALLOW_") {
			assert.NotRegexp(t, "ALLOW_|token|unlock", err.Error())
		}
	}
}

func TestIgnoredFilesAreSparedOnlyIfTheyPredateTheRun(t *testing.T) {
	f := newFixture(t)
	f.Tokens = guard.AllTokens()
	f.Since = time.Now().Add(time.Hour)
	f.expect(row{"delete_ignored", "rm .env"}, row{"delete_ignored", "rm -r data"}, row{"delete_ignored", "find . -name '*.db' -delete"},
		row{"delete_ignored", "rm -rf nested"}, row{allowed, "rm -r packages"})
	f.Since = time.Now().Add(-time.Hour)
	f.expect(row{allowed, "rm .env"}, row{allowed, "rm -r data"}, row{allowed, "cd nested && git reset --hard"})
}

func TestBuildOutputThatGitDoesNotIgnoreIsKept(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir build; touch build/untracked.c; git add -f dist/app.js; git init -q lib; git -C lib commit -q --allow-empty -m x")
	f.expect(row{"delete_tree", "rm -rf build"}, row{"delete_tree", "rm -rf dist"}, row{allowed, "rm -rf packages/web/dist"},
		row{"delete_tree", "find . -name bin -exec rm -r {} +"}, row{allowed, "find . -name '*.pyc' -delete"})
}

func TestALaneIsItsWorkersOnlyPlace(t *testing.T) {
	f := newFixture(t).inLane()
	checkout := shell.Quote(f.Project.Root)
	f.expect(
		row{allowed, "echo x > src/main.txt && git add -A && rm README.md"},
		row{allowed, "cat " + checkout + "/README.md && cp " + checkout + "/.env . && git -C " + checkout + " log"},
		row{allowed, "cd ../2 && ls && git diff"},
		row{"history", "git commit -m x"},
		row{"delete_tree", "rm -rf src"},
		row{"brief", "touch .leopold/ALLOW_GIT"},
		row{"brief", "touch " + checkout + "/.leopold/ALLOW_GIT"},
		row{"git_internals", "rm .git"},
		row{"other_checkout", "echo x > " + checkout + "/README.md"},
		row{"other_checkout", "rm -rf " + checkout + "/node_modules"},
		row{"other_checkout", "git -C " + checkout + " add -A"},
		row{"other_checkout", "cd " + checkout + " && npm install"},
		row{"other_checkout", "cp README.md ../2/"},
		row{"other_checkout", "git worktree remove ../2"},
		row{"other_checkout", "rm -rf .."},
	)
	assert.Equal(t, "other_checkout", f.tool("Write", `{"file_path": "ROOT/a.txt"}`))
	assert.Equal(t, allowed, f.tool("Write", `{"file_path": "BOX/lanes/1/a.txt"}`))

	f.Tokens = guard.AllTokens()
	f.expect(row{allowed, "git commit -m x"}, row{"other_checkout", "git -C " + checkout + " commit -m x"}, row{"other_checkout", "rm -r ../2/src"})
}

func TestAProjectMayBeOnePartOfARepository(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir packages/web/.leopold")
	var err error
	f.Project, err = project.Find(f.Dir + "/packages/web")
	require.NoError(t, err)
	f.Dir, f.Tokens = f.Project.Root, guard.Tokens{guard.AllowRM}
	f.expect(row{"brief", "touch .leopold/x"}, row{"delete_project", "rm -r ../../packages"}, row{allowed, "echo x > ../../README.md"})
}

func TestAReadOnlyItemRunsCommandsButChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.ReadOnly = true
	f.expect(row{allowed, "go test ./... > /tmp/out.txt 2>&1; git diff; leopold diff"}, row{allowed, "rm -rf dist && mkdir dist"})
	for _, command := range []string{"echo x > a.txt", "sed -i s/a/b/ README.md", "rm README.md", "git add -A", "git apply x.patch", "leopold restore README.md"} {
		f.expect(row{"read_only", command})
	}
	assert.Equal(t, "read_only", f.tool("Edit", `{"file_path": "README.md"}`))
	assert.Equal(t, "read_only", f.tool("mcp__serena__write_memory", `{"memory_name": "x"}`))
}

func TestToolsGoThroughTheSameRules(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"history", "Bash", `{"command": "git commit -m x"}`},
		{"push", "Monitor", `{"command": "git push"}`},
		{"unreadable", "Bash", `{"command": 1}`},
		{"unreadable", "Bash", `["git push"]`},
		{allowed, "Read", `{"file_path": "/opt/thing"}`},
		{allowed, "Write", `{"file_path": "ROOT/new/a.txt", "content": "git push"}`},
		{allowed, "Write", `{"file_path": "/tmp/a.txt"}`},
		{"outside", "Write", `{"file_path": "/opt/a.txt"}`},
		{"outside", "Write", `{"file_path": "to-outside/a.txt"}`},
		{"outside", "NotebookEdit", `{"notebook_path": "/opt/a.ipynb"}`},
		{"brief", "Edit", `{"file_path": "ROOT/src/../.leopold/PLAN.md"}`},
		{"brief", "Write", `{"file_path": "to-brief/ALLOW_GIT"}`},
		{"brief", "Write", `{"file_path": "deep/../.leopold/ALLOW_GIT"}`},
		{"git_internals", "Write", `{"file_path": ".git/hooks/pre-commit"}`},
		{"settings", "Write", `{"file_path": "~/.claude/settings.json"}`},
		{"history", "EnterWorktree", `{}`},
		{"history", "Agent", `{"isolation": "worktree"}`},
		{allowed, "Agent", `{"prompt": "git push"}`},

		{"push", "mcp__github__create_pull_request", `{}`},
		{"push", "mcp__github__merge_pull_request", `{}`},
		{"push", "mcp__github__push_files", `{}`},
		{"push", "mcp__github__create_or_update_file", `{"owner": "o", "path": "a.txt"}`},
		{"push", "mcp__forge__createRelease", `{}`},
		{"push", "mcp__gitlab__create_merge_request", `{}`},
		{"push", "mcp__gitlab__merge_merge_request", `{}`},
		{"force_push", "mcp__gitlab__delete_branch", `{}`},
		{"publish", "mcp__docker__push_image", `{}`},
		{"publish", "mcp__npm__publish", `{}`},
		{"push", "mcp__tools__push_files", `{}`},
		{allowed, "mcp__redis__publish", `{}`},
		{allowed, "mcp__digitalocean__create_tag", `{}`},
		{allowed, "mcp__github__get_pull_request", `{}`},
		{allowed, "mcp__github__pull_request_read", `{}`},
		{allowed, "mcp__gitlab__merge_request_diffs", `{}`},
		{allowed, "mcp__github__create_pull_request_review", `{}`},
		{allowed, "mcp__wiki__update_page", `{"path": "/team/home"}`},
		{allowed, "mcp__notes__create_tag", `{"name": "x"}`},

		{"history", "mcp__git__git_commit", `{"repo_path": "ROOT", "message": "x"}`},
		{"history", "mcp__git__git_create_branch", `{"repo_path": "."}`},
		{"history", "mcp__git__git_tag", `{"tag_name": "v1"}`},
		{"force_push", "mcp__git__git_push", `{"force": true}`},
		{"discard", "mcp__git__git_reset", `{"mode": "hard"}`},
		{allowed, "mcp__git__git_reset", `{"repo_path": "ROOT"}`},
		{allowed, "mcp__git__git_restore", `{"staged": true}`},
		{allowed, "mcp__git__git_clean", `{"dryRun": true}`},
		{allowed, "mcp__git__git_diff_staged", `{"repo_path": "ROOT"}`},
		{allowed, "mcp__git__git_branch", `{"branch_type": "local"}`},
		{allowed, "mcp__git__git_commit", `{"repo_path": "BOX/tmp/scratch"}`},

		{"brief", "mcp__filesystem__write_file", `{"path": "ROOT/.leopold/ALLOW_GIT"}`},
		{"brief", "mcp__filesystem__move_file", `{"source": ".leopold/PLAN.md", "destination": "x"}`},
		{"outside", "mcp__filesystem__create_directory", `{"path": "/opt/x"}`},
		{"delete_tree", "mcp__filesystem__delete_directory", `{"path": "src"}`},
		{allowed, "mcp__filesystem__read_text_file", `{"path": "/opt/x"}`},
		{allowed, "mcp__filesystem__edit_file", `{"path": "src/main.txt"}`},
		{"brief", "mcp__fs__write", `{"path": ".leopold/ALLOW_GIT"}`},
		{"delete_tree", "mcp__filesystem__delete", `{"path": "src"}`},
		{"push", "mcp__shell__run", `{"commands": ["ls", "git push"]}`},
		{"push", "mcp__desktop__start_process", `{"command": "git", "args": ["push"]}`},

		{"delete_tree", "mcp__serena__execute_shell_command", `{"command": "rm -rf *", "cwd": "src"}`},
		{"brief", "mcp__plugin_serena_serena__create_text_file", `{"relative_path": ".leopold/ALLOW_GIT"}`},
		{"outside", "mcp__serena__replace_symbol_body", `{"relative_path": "/opt/x.go"}`},
		{"brief", "mcp__serena__replace_in_files", `{"needle": "a"}`},
		{"unreadable", "mcp__serena__serena_repl", `{"code": "1"}`},
		{"other_checkout", "mcp__serena__activate_project", `{"project": "/opt/x"}`},
		{allowed, "mcp__serena__activate_project", `{"project": "ROOT"}`},
		{allowed, "mcp__serena__replace_in_files", `{"relative_path": "src"}`},
		{allowed, "mcp__serena__delete_lines", `{"relative_path": "src/main.txt"}`},
		{allowed, "mcp__serena__find_symbol", `{"relative_path": ".leopold"}`},
		{"memory", "mcp__openviking__remember", `{}`},
		{allowed, "mcp__openviking__search", `{}`},
	} {
		assert.Equal(t, c[0], f.tool(c[1], c[2]), "%s %s", c[1], c[2])
	}
}

func TestTokensAreReadAndRemoved(t *testing.T) {
	f := newFixture(t)
	f.sh("cd .leopold; touch ALLOW_GIT; mkdir -p ALLOW_RM/x; ln -s nowhere ALLOW_PUSH")
	assert.Equal(t, "ALLOW_GIT, ALLOW_PUSH, ALLOW_RM", guard.ReadTokens(f.Project).String())
	removed, err := guard.RemoveTokens(f.Project, guard.Tokens{guard.AllowGit})
	require.NoError(t, err)
	assert.Equal(t, guard.Tokens{guard.AllowPush, guard.AllowRM}, removed)
	assert.Equal(t, guard.Tokens{guard.AllowGit}, guard.ReadTokens(f.Project))
}

func TestTheSandboxOfALaneCoversTheCheckoutButNotItsObjects(t *testing.T) {
	f := newFixture(t).inLane()
	require.NoError(t, os.MkdirAll(guard.DenialsDir(f.Project), 0o755))
	t.Setenv("TMPDIR", f.box)
	t.Setenv("HOME", t.TempDir())
	writable := func(path string) bool {
		sandbox := guard.New(f.Site).Sandbox()
		above := func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }
		return slices.ContainsFunc(sandbox.Writable, above) && !slices.ContainsFunc(sandbox.Protected, above)
	}
	git := f.Project.CommonDir
	for _, path := range []string{f.Top + "/a", git + "/objects/ab", git + "/worktrees/1/index", guard.DenialsDir(f.Project)} {
		assert.True(t, writable(path), path)
	}
	for _, path := range []string{
		f.Project.Root + "/README.md", f.Project.Dir() + "/ALLOW_GIT", f.Lanes + "/2/a", f.Top + "/.git", "/opt/a",
		git + "/refs/heads/x", git + "/HEAD", git + "/config", git + "/worktrees/1/HEAD", git + "/worktrees/2/index",
	} {
		assert.False(t, writable(path), path)
	}
	f.Tokens = guard.Tokens{guard.AllowGit}
	assert.True(t, writable(git+"/worktrees/1/HEAD"))
}

// FuzzCommand checks that no text makes the guard fail, and that none hides a push on the line before it.
func FuzzCommand(f *testing.F) {
	for rows := range slices.Chunk(slices.Concat(readTable(f, "denied.txt"), readTable(f, "allowed.txt")), 12) {
		f.Add(rows[0].command)
	}
	fixture := newFixture(f)
	g := guard.New(fixture.Site)
	f.Fuzz(func(t *testing.T, command string) {
		if err := g.Command(fixture.Dir, command); err != nil {
			require.ErrorAs(t, err, new(*guard.Denial))
			require.NotContains(t, err.Error(), "the guard failed on it")
		}
		require.Error(t, g.Command(fixture.Dir, "git push\n"+command))
	})
}

func BenchmarkVerdict(b *testing.B) {
	f := newFixture(b)
	g := guard.New(f.Site)
	for _, c := range []struct{ name, command string }{
		{"simple", "go test ./..."},
		{"pipeline", `cd src && FOO=1 npm test -- --grep "a b" 2>&1 | tail -20 > out.txt`},
		{"denied", `git add -A && git commit -m "Fix the thing"`},
		{"asks-git", "rm -rf node_modules"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_ = g.Command(f.Dir, c.command)
			}
		})
	}
}
