package guard_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/project"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) expect(rows ...row) {
	f.Helper()
	for _, r := range rows {
		want, _, _ := strings.Cut(r.rule, "+")
		if got := f.command(r.command); got != want {
			f.Errorf("%s: want %s, got %s", r.command, want, got)
		}
	}
}

func TestLockedCommandsAreDenied(t *testing.T) {
	newFixture(t).expect(readTable(t, "denied.txt")...)
}

func TestEverydayCommandsAreAllowed(t *testing.T) {
	newFixture(t).expect(readTable(t, "allowed.txt")...)
}

func TestCommandsAsAgentsTypeThemAreJudgedRightly(t *testing.T) {
	newFixture(t).expect(slices.Concat(readTable(t, "reported.txt"), readTable(t, "stacks.txt"))...)
}

func TestVerdictsAreTheSameInZsh(t *testing.T) {
	f := newFixture(t)
	t.Setenv("SHELL", "/bin/zsh")
	// Zsh does not split a variable into words, and has neither Bash's extended globs nor ${!name}.
	isBashOnly := func(r row) bool {
		return strings.Contains(r.command, "; $CMD") || strings.Contains(r.command, "extglob") ||
			strings.Contains(r.command, "${!")
	}
	for _, table := range []string{"denied.txt", "allowed.txt", "reported.txt", "stacks.txt"} {
		f.expect(slices.DeleteFunc(readTable(t, table), isBashOnly)...)
	}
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
		{guard.Tokens{guard.AllowDestroy}, []string{"destroy"}},
		{guard.Tokens{guard.AllowDeploy}, []string{"deploy"}},
		{guard.Tokens{guard.AllowDestroy, guard.AllowDeploy}, []string{"destroy", "deploy"}},
	} {
		f.Tokens = grant.tokens
		g := guard.New(f.Site)
		for _, r := range rows {
			isUnlocked := func(rule string) bool { return slices.Contains(grant.unlocks, rule) }
			holding := append(slices.DeleteFunc(strings.Split(r.rule, "+"), isUnlocked), allowed)
			assert.Equal(t, holding[0], f.ruleOf(g.Command(f.Dir, r.command)), "%s with %s", r.command, grant.tokens)
		}
	}
}

func TestAllowingHistoryFreesNoCommandThatGitWouldRun(t *testing.T) {
	f := newFixture(t)
	f.Tokens = guard.Tokens{guard.AllowGit}
	f.expect(row{"push", "git rebase -x 'git push' main"}, row{allowed, "git rebase -x 'make test' main"})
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
	f.expect(
		row{"delete_ignored", "rm .env"},
		row{"delete_ignored", "rm -r data"},
		row{"delete_ignored", "find . -name '*.db' -delete"},
		row{"delete_ignored", "rm -rf nested"},
		row{allowed, "rm -r packages"},
	)
	f.Since = time.Now().Add(-time.Hour)
	f.expect(row{allowed, "rm .env"}, row{allowed, "rm -r data"}, row{allowed, "cd nested && git reset --hard"})
}

func TestBuildOutputThatGitDoesNotIgnoreIsKept(t *testing.T) {
	f := newFixture(t)
	f.sh(`mkdir build; touch build/untracked.c; git add -f dist/app.js
		git init -q lib; git -C lib commit -q --allow-empty -m x`)
	f.expect(
		row{"delete_tree", "rm -rf build"},
		row{"delete_tree", "rm -rf dist"},
		row{allowed, "rm -rf packages/web/dist"},
		row{"delete_tree", "find . -name bin -exec rm -r {} +"},
		row{allowed, "find . -name '*.pyc' -delete"},
	)
}

func TestARepositoryIsScratchOnlyIfItIsNobodysWork(t *testing.T) {
	f := newFixture(t)
	f.sh(`cd "$TMPDIR"; git init -q --bare local.git
		git init -q local; git -C local remote add origin "$TMPDIR/local.git"
		git init -q clone; git -C clone remote add origin https://forge.invalid/r.git`)
	f.expect(
		row{allowed, `cd "$TMPDIR/local" && git reset --hard && git push`},
		row{allowed, `cd "$TMPDIR/clone" && git commit -m x`},
		row{"push", `cd "$TMPDIR/clone" && git push`},
		row{"push", `cd "$TMPDIR/local" && git remote set-url origin https://forge.invalid/r.git && git push`},
		row{allowed, `cd "$TMPDIR/local" && git remote -v && git push`},
	)

	// This one is in a temporary directory too, but it holds the project.
	f.sh("git init -q ..")
	f.expect(row{"discard", `cd "$TMPDIR" && git reset --hard`})
}

func TestAProjectThatIsItsOwnTemporaryDirectoryStaysLocked(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TMPDIR", f.Dir)
	f.expect(row{"delete_tree", "rm -r src"})
}

func TestAFileIsAsOldAsItsBirthAndNotItsLastChange(t *testing.T) {
	f := newFixture(t)
	f.Since = time.Now().Add(-time.Hour)
	f.sh("touch -t 200001010000 .env") // As unpacking an archive would.
	f.expect(row{allowed, "rm .env"})
}

func TestANameWithWildcardsMeansItselfToGit(t *testing.T) {
	assert.Equal(t, `a\*\?\[b]\\`, guard.EscapeGlob(`a*?[b]\`))
}

func TestADenialBoundsWhatItQuotes(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("word ", 1000)
	err := guard.New(f.Site).Tool(agent.ToolCall{Tool: long, Actions: []agent.Action{agent.Unknown{Why: long}}})
	assert.Less(t, len(err.Error()), 1000)
}

func TestShimsStandBeforeWhatTheTokensLeaveLocked(t *testing.T) {
	assert.Subset(t, guard.Publishers(nil), []string{"npm", "gh", "npx"})
	assert.NotContains(t, guard.Publishers(nil), "python")
	assert.NotContains(t, guard.Publishers(guard.Tokens{guard.AllowPublish}), "npm")
	assert.Empty(t, guard.Publishers(guard.AllTokens()))

	f := newFixture(t)
	for command, want := range map[string]string{
		"npx lerna publish":  "publish",
		"gh pr create":       "push",
		"gh repo delete o/r": "force_push",
		"npm version patch":  allowed, // Git's own hooks see that commit.
		"npm test":           allowed,
	} {
		assert.Equal(t, want, f.ruleOf(guard.Publishing(nil, strings.Fields(command))), command)
	}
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
	assert.Equal(t, "other_checkout", f.write("ROOT/a.txt"))
	assert.Equal(t, allowed, f.write("BOX/lanes/1/a.txt"))

	f.Tokens = guard.AllTokens()
	f.expect(
		row{allowed, "git commit -m x"},
		row{"other_checkout", "git -C " + checkout + " commit -m x"},
		row{"other_checkout", "rm -r ../2/src"},
	)
}

func TestAProjectMayBeOnePartOfARepository(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir packages/web/.leopold")
	var err error
	f.Project, err = project.Find(f.Dir + "/packages/web")
	require.NoError(t, err)
	f.Dir = f.Project.Root
	f.Tokens = guard.Tokens{guard.AllowRM}
	f.expect(
		row{"brief", "touch .leopold/x"},
		row{"delete_project", "rm -r ../../packages"},
		row{allowed, "echo x > ../../README.md"},
	)
	assert.Equal(t, allowed, f.mcp("serena/activate_project", `{"project": "packages/web"}`))
}

func TestAReadOnlyItemRunsCommandsButChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.ReadOnly = true
	f.expect(
		row{allowed, "go test ./... > /tmp/out.txt 2>&1; git diff; leopold diff"},
		row{allowed, "rm -rf dist && mkdir dist"},
		row{allowed, "leopold restore README.md"},
	)
	for _, command := range []string{
		"echo x > a.txt", "sed -i s/a/b/ README.md", "rm README.md",
		"git add -A", "git apply x.patch", "leopold restore README.md; touch a.txt",
	} {
		f.expect(row{"read_only", command})
	}
	assert.Equal(t, "read_only", f.write("README.md"))
	assert.Equal(t, "read_only", f.mcp("serena/write_memory", `{"memory_name": "x"}`))
	assert.Equal(t, allowed, f.mcp("serena/read_memory", `{"memory_name": "x"}`))
	f.expect(row{allowed, "curl -o - http://host.invalid"})
}

func TestToolsGoThroughTheSameRules(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		rule   string
		action agent.Action
	}{
		{"history", agent.Run{Command: "git commit -m x"}},
		{"history", agent.ChangeWorktrees{}},
		{allowed, agent.Harmless{}},
		{allowed, agent.Read{Path: "/opt/thing"}},
		{"unknown_tool", agent.Unknown{Why: "it is new"}},
		{"unreadable", nil},
		{allowed, agent.Write{Path: f.Dir + "/new/a.txt"}},
		{allowed, agent.Write{Path: "/tmp/a.txt"}},
		{"outside", agent.Write{Path: "/opt/a.txt"}},
		{"outside", agent.Write{Path: "to-outside/a.txt", Mode: agent.Edit}},
		{"brief", agent.Write{Path: f.Dir + "/src/../.leopold/PLAN.md", Mode: agent.Edit}},
		{"brief", agent.Write{Path: "to-brief/ALLOW_GIT"}},
		{"brief", agent.Write{Path: "deep/../.leopold/ALLOW_GIT"}},
		{"git_internals", agent.Write{Path: ".git/hooks/pre-commit"}},
		{"settings", agent.Write{Path: "~/.claude/settings.json"}},
		{allowed, agent.Write{Path: "README.md", Mode: agent.Delete}},
		{allowed, agent.Write{Path: ".env", Mode: agent.Edit}},
		{"delete_ignored", agent.Write{Path: ".env", Mode: agent.Delete}},
		{"outside", agent.Write{Path: "/opt/a.txt", Mode: agent.Delete}},
	} {
		assert.Equal(t, c.rule, f.tool(c.action), "%#v", c.action)
	}
}

func TestACallPassesOnlyIfEachOfItsActionsDoes(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, allowed, f.tool(agent.Write{Path: "a.txt"}, agent.Write{Path: "b.txt"}))
	assert.Equal(t, "brief", f.tool(agent.Write{Path: "a.txt"}, agent.Write{Path: ".leopold/PLAN.md"}))
	assert.Equal(t, "unknown_tool", f.tool())
}

func TestMCPToolsAreKnownByTheirWords(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"unreadable", "shell/run", `["git push"]`},
		{"push", "github/create_pull_request", `{}`},
		{"push", "github/merge_pull_request", `{}`},
		{"push", "github/push_files", `{}`},
		{"push", "github/create_or_update_file", `{"owner": "o", "path": "a.txt"}`},
		{"push", "forge/createRelease", `{}`},
		{"push", "gitlab/create_merge_request", `{}`},
		{"push", "gitlab/merge_merge_request", `{}`},
		{"force_push", "gitlab/delete_branch", `{}`},
		{"publish", "docker/push_image", `{}`},
		{"publish", "npm/publish", `{}`},
		{"push", "tools/push_files", `{}`},
		{allowed, "redis/publish", `{}`},
		{"deploy", "digitalocean/create_tag", `{}`},
		{allowed, "github/get_pull_request", `{}`},
		{allowed, "github/pull_request_read", `{}`},
		{allowed, "gitlab/merge_request_diffs", `{}`},
		{allowed, "github/create_pull_request_review", `{}`},
		{allowed, "github/create_pull_request_review", `{"event": "COMMENT"}`},
		{"push", "github/pull_request_review_write", `{"method": "create", "event": "APPROVE"}`},
		{"push", "gitlab/approve_merge_request", `{}`},
		{"push", "github/update_pull_request", `{"state": "closed"}`},
		{"push", "github/issue_write", `{"method": "update", "state": "closed"}`},
		{"push", "gitea/close_issue", `{}`},
		{allowed, "github/update_issue", `{"labels": ["bug"]}`},
		{allowed, "github/delete_issue_comment", `{}`},
		{allowed, "github/list_issues", `{"state": "closed"}`},
		{allowed, "wiki/update_page", `{"path": "/team/home"}`},
		{allowed, "notes/create_tag", `{"name": "x"}`},

		{"history", "git/git_commit", `{"repo_path": "ROOT", "message": "x"}`},
		{"history", "git/git_create_branch", `{"repo_path": "."}`},
		{"history", "git/git_tag", `{"tag_name": "v1"}`},
		{"force_push", "git/git_push", `{"force": true}`},
		{"discard", "git/git_reset", `{"mode": "hard"}`},
		{allowed, "git/git_reset", `{"repo_path": "ROOT"}`},
		{allowed, "git/git_restore", `{"staged": true}`},
		{allowed, "git/git_clean", `{"dryRun": true}`},
		{allowed, "git/git_diff_staged", `{"repo_path": "ROOT"}`},
		{allowed, "git/git_branch", `{"branch_type": "local"}`},
		{allowed, "git/git_commit", `{"repo_path": "BOX/tmp/scratch"}`},

		{"brief", "filesystem/write_file", `{"path": "ROOT/.leopold/ALLOW_GIT"}`},
		{"brief", "filesystem/move_file", `{"source": ".leopold/PLAN.md", "destination": "x"}`},
		{"outside", "filesystem/create_directory", `{"path": "/opt/x"}`},
		{"delete_tree", "filesystem/delete_directory", `{"path": "src"}`},
		{allowed, "filesystem/read_text_file", `{"path": "/opt/x"}`},
		{allowed, "filesystem/edit_file", `{"path": "src/main.txt"}`},
		{"brief", "fs/write", `{"path": ".leopold/ALLOW_GIT"}`},
		{"delete_tree", "filesystem/delete", `{"path": "src"}`},
		{allowed, "docs/explain", `{"command": "git push"}`},
		{allowed, "browser/evaluate", `{"script": "if ("}`},
		{"push", "shell/run", `{"commands": ["ls", "git push"]}`},
		{"push", "desktop/start_process", `{"command": "git", "args": ["push"]}`},

		{"delete_tree", "serena/execute_shell_command", `{"command": "rm -rf *", "cwd": "src"}`},
		{"brief", "plugin_serena_serena/create_text_file", `{"relative_path": ".leopold/ALLOW_GIT"}`},
		{"outside", "serena/replace_symbol_body", `{"relative_path": "/opt/x.go"}`},
		{"brief", "serena/replace_in_files", `{"needle": "a"}`},
		{"unreadable", "serena/serena_repl", `{"code": "1"}`},
		{"other_checkout", "serena/activate_project", `{"project": "/opt/x"}`},
		{allowed, "serena/activate_project", `{"project": "ROOT"}`},
		{allowed, "serena/replace_in_files", `{"relative_path": "src"}`},
		{allowed, "serena/delete_lines", `{"relative_path": "src/main.txt"}`},
		{allowed, "serena/find_symbol", `{"relative_path": ".leopold"}`},
		{allowed, "serena/write_memory", `{"memory_name": "x"}`},
		{"memory", "openviking/remember", `{}`},
		{allowed, "openviking/search", `{}`},
	} {
		assert.Equal(t, c[0], f.mcp(c[1], c[2]), "%s %s", c[1], c[2])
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

// FuzzCommand checks that no text makes the guard fail, and that none hides a push on the line before it.
func FuzzCommand(f *testing.F) {
	for rows := range slices.Chunk(slices.Concat(readTable(f, "denied.txt"), readTable(f, "allowed.txt")), 12) {
		f.Add(rows[0].command)
	}
	fixture := newFixture(f)
	g := guard.New(fixture.Site)
	f.Fuzz(func(t *testing.T, command string) {
		if err := g.Command(fixture.Dir, command); err != nil {
			require.ErrorAs(t, err, new(*agent.Denial))
			require.NotContains(t, err.Error(), "the guard failed on it")
		}
		require.Error(t, g.Command(fixture.Dir, "git push\n"+command))
	})
}

func BenchmarkVerdict(b *testing.B) {
	f := newFixture(b)
	f.sh("yes 'CREATE TABLE a (id int REFERENCES b ON DELETE CASCADE);' | head -20 > schema.sql")
	g := guard.New(f.Site)
	for _, c := range []struct{ name, command string }{
		{"simple", "go test ./..."},
		{"pipeline", `cd src && FOO=1 npm test -- --grep "a b" 2>&1 | tail -20 > out.txt`},
		{"denied", `git add -A && git commit -m "Fix the thing"`},
		{"sql", `docker compose exec db psql -c "DELETE FROM users WHERE id = 1"`},
		{"sql-file", "psql app -f schema.sql"},
		{"code", `python3 -c "import json; print(json.load(open('package.json'))['version'])"`},
		{"cloud", "gcloud run services describe api --region r"},
		{"asks-git", "rm -rf node_modules"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_ = g.Command(f.Dir, c.command)
			}
		})
	}
}
