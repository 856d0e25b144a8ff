package guard_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) denial(dir, command string) *agent.Denial {
	denial, denied := errors.AsType[*agent.Denial](guard.New(f.Site).Command(dir, command))
	require.True(f, denied, command)
	return denial
}

// now returns a time after the birth of every file so far, and before that of the next. Their clock is coarse.
func now() time.Time {
	at := time.Now()
	time.Sleep(20 * time.Millisecond)
	return at
}

var irreversible = []string{"destroy", "deploy", "processes", "system", "outside_file", "replace_ignored"}

func TestOnlyThePersonsOwnCommandsMayDoTheIrreversible(t *testing.T) {
	f := newFixture(t)
	g := guard.New(f.Site)
	for _, r := range readTable(t, "denied.txt") {
		rule, _, _ := strings.Cut(r.rule, "+")
		var byDefault guard.Author
		assert.Equal(t, rule, f.ruleOf(g.OwnCommand(f.Dir, r.command, byDefault)), r.command)

		if slices.Contains(irreversible, rule) {
			assert.Contains(t, f.denial(f.Dir, r.command).Reason, "report `needs-decision`")
			rule = allowed
		}
		assert.Equal(t, rule, f.ruleOf(g.OwnCommand(f.Dir, r.command, guard.Person)), r.command)
	}
}

func TestASetupMayReplaceTheIgnoredFilesOfItsCopy(t *testing.T) {
	f := newFixture(t)
	g := guard.New(f.Site)
	for _, command := range []string{"cp README.md .env", "ln -sf README.md .env", "rm -f .env && dropdb app"} {
		assert.Equal(t, "delete_ignored", f.ruleOf(g.OwnCommand(f.Dir, command, guard.Person)), command)
		assert.Equal(t, allowed, f.ruleOf(g.OwnCommand(f.Dir, command, guard.Setup)), command)
	}
	assert.Equal(t, "push", f.ruleOf(g.OwnCommand(f.Dir, "git push", guard.Setup)))
}

func TestTheBriefAllowsCommandsByTheirFirstWords(t *testing.T) {
	f := newFixture(t)
	f.Allowed = []string{
		"dropdb app_test", "npx prisma migrate reset", "RAILS_ENV=test bin/rails db:reset", "ssh staging",
		"cd docs && terraform apply", "lsof -ti:3000 | xargs kill", "echo FLUSHDB | redis-cli",
		"git push", "rm ~/.bashrc",
	}
	f.expect(
		row{allowed, "dropdb app_test"},
		row{allowed, "cd src && /usr/bin/dropdb 'app_test' --force 2>&1 | tail"},
		row{allowed, "docker exec db dropdb app_test"},
		row{"destroy", "dropdb app_test2"},
		row{"destroy", "dropdb app_test && dropdb app"},
		row{"destroy", "dropdb app_test $(dropdb app)"},
		row{"deploy", "ssh prod dropdb app_test"},
		row{allowed, "npx prisma migrate reset --force"},
		row{"destroy", "npx prisma db push --force-reset"},
		row{allowed, "RAILS_ENV=test rails db:reset"},
		row{"destroy", "bin/rails db:reset"},
		row{allowed, "ssh staging 'dropdb shop'"},
		row{allowed, "cd docs; terraform apply -auto-approve"},
		row{"deploy", "terraform apply"},
		row{allowed, "lsof -ti:3000 | xargs kill -9; npm start"},
		row{"processes", "lsof -ti:5432 | xargs kill"},
		row{allowed, "echo FLUSHDB | redis-cli"},
		row{"destroy", "echo FLUSHALL | redis-cli"},
		row{"push", "git push"},
		row{"outside_file", "rm ~/.bashrc"},
	)
}

func TestAGrantFreesExactlyWhatWasDenied(t *testing.T) {
	f := newFixture(t)
	for _, denied := range [][2]string{
		{".", "dropdb a && dropdb b"},
		{".", "psql <<EOT\nDROP TABLE a;\nEOT"},
		{".", "kill $(lsof -ti:3000)"},
		{".", "pkill vite; git push"},
		{"docs", "terraform apply"},
	} {
		f.Granted = append(f.Granted, f.denial(denied[0], denied[1]).Allowable)
	}
	assert.Equal(t, "cd 'docs' && terraform apply", f.Granted[4])
	assert.Empty(t, f.denial(".", "git push").Allowable)
	assert.Empty(t, f.denial(".", "echo > .env").Allowable)

	f.expect(
		row{allowed, "dropdb a && dropdb b"},
		row{allowed, "dropdb b 2>&1; createdb b"},
		row{"destroy", "dropdb c"},
		row{"destroy", "dropdb a --host prod"},
		row{"destroy", "PGHOST=prod dropdb a"},
		row{"destroy", "docker exec db dropdb a"},
		row{allowed, "psql <<< 'DROP TABLE a;'"},
		row{"destroy", "psql <<< 'DROP TABLE b;'"},
		row{allowed, "kill $(lsof -ti:3000)"},
		row{"processes", "kill $(lsof -ti:5432)"},
		row{"push", "pkill vite; git push"},
		row{allowed, "cd docs && terraform apply"},
		row{"deploy", "terraform apply"},
	)
	assert.NoError(t, guard.New(f.Site).Command("docs", "terraform apply"))
}

func TestCodeIsJudgedOnlyIfAModelTypedIt(t *testing.T) {
	f := newFixture(t)
	const clean = `node -e "fs.rmSync('docs', {recursive: true})"`
	assert.Contains(t, f.denial(".", clean).Reason, "refused `fs.rmSync('docs', {recursive: true})`: it recursively")
	require.NoError(t, guard.New(f.Site).OwnCommand(f.Dir, clean, guard.Person))

	const drop = `python3 -c "os.system('dropdb a')"`
	f.Granted = []string{f.denial(".", drop).Allowable}
	f.Allowed = []string{"dropdb b"}
	f.expect(
		row{allowed, drop},
		row{allowed, `python3 -c "os.system('dropdb b')"`},
		row{"destroy", `python3 -c "os.system('dropdb c')"`},
	)
}

func TestAWorkerMayEndOnlyItsOwnProcesses(t *testing.T) {
	f := newFixture(t)
	run := proc.NewMark()
	f.Started = run.Sub("this").Covers
	start := func(mark proc.Mark) string {
		cmd := exec.CommandContext(t.Context(), "cat") // It waits for its input, and ends with the test.
		cmd.Env = append(os.Environ(), string(mark))
		input, err := cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = errors.Join(input.Close(), cmd.Wait()) })
		return strconv.Itoa(cmd.Process.Pid)
	}
	own := start(run.Sub("this"))
	other := start(run.Sub("other"))
	require.Eventually(t, func() bool { return f.command("kill "+own) == allowed }, 10*time.Second, time.Millisecond)

	f.sh("echo " + own + " > own.pid; echo " + other + " > other.pid")
	f.expect(
		row{allowed, "kill -9 -- -" + own + "; pkill -P " + own},
		row{allowed, "pgrep cat; kill $(cat own.pid)"},
		row{"processes", "kill " + own + " " + other},
		row{"processes", "kill $(cat other.pid)"},
		row{"processes", "xargs kill < other.pid"},
		row{allowed, "./server & echo $! > other.pid; kill $(cat other.pid)"},
	)
	assert.Equal(t, allowed, f.mcp("desktop/kill_process", `{"pid": `+own+`}`))
	assert.Equal(t, "processes", f.mcp("desktop/kill_process", `{"pid": `+other+`}`))
}

func TestADirectoryOfTheItemsOwnMayBeRemoved(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir -p earlier empty/too; touch earlier/a")
	began := now()
	f.ItemSince = func() time.Time { return began }
	f.sh(`mkdir -p scratch/a holds-old scratch/node_modules; touch scratch/a/b docs/new; git add scratch
		ln node_modules/x/index.js scratch/node_modules; ln -s ../src scratch/link
		mv README.md holds-old; mv bin renamed`)
	f.expect(
		row{allowed, "rm -rf scratch empty"},
		row{allowed, "rm -r scratch/*; find scratch -type f -delete"},
		row{"delete_tree", "rm -rf scratch/link/"},
		row{"delete_tree", "rm -rf earlier"},
		row{"delete_tree", "rm -rf docs"},
		row{"delete_tree", "rm -rf holds-old"},
		row{"delete_tree", "rm -rf renamed"},
	)
	assert.Equal(t, allowed, f.mcp("filesystem/delete_directory", `{"path": "scratch"}`))
}

func TestFilesThatTheRunMadeAreNobodysLoss(t *testing.T) {
	f := newFixture(t)
	f.Since = now()
	f.sh("touch ~/made data/made.db")
	f.expect(
		row{allowed, "echo x > ~/made; rm ~/made; echo x > data/made.db"},
		row{"outside_file", "rm ~/made ~/.bashrc"},
	)
}

func TestALanesCopyOfAnIgnoredFileIsAsOldAsTheOriginal(t *testing.T) {
	f := newFixture(t)
	f.Since = now()
	f.inLane().sh("cp .env ../lanes/1")
	f.expect(row{"replace_ignored", "echo x > .env"}, row{allowed, "echo x >> .env"})
}

func TestCopyingADirectoryIsJudgedByWhatItWouldReplace(t *testing.T) {
	f := newFixture(t)
	f.sh(`cd "$TMPDIR"; mkdir -p env brief/.leopold home plain; touch env/.env brief/.leopold/x home/.bashrc plain/a`)
	f.expect(
		row{"delete_ignored", `cp -r "$TMPDIR/env/." .`},
		row{"delete_ignored", `rsync -a "$TMPDIR/env/" .`},
		row{"brief", `ditto "$TMPDIR/brief" .`},
		row{"outside_file", `cp -a "$TMPDIR/home/." ~`},
		row{allowed, `cp -r "$TMPDIR/env" . && rsync -a "$TMPDIR/env" . && ditto "$TMPDIR/plain" ~`},
		row{allowed, `cp -rn "$TMPDIR/env/." .`},
	)
}

func TestFileToolsReplaceNoIgnoredFile(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, "replace_ignored", f.write(".env"))
	assert.Equal(t, "replace_ignored", f.mcp("filesystem/write_file", `{"path": ".env"}`))
	assert.Equal(t, "replace_ignored", f.mcp("serena/create_text_file", `{"relative_path": ".env"}`))
	assert.Equal(t, "replace_ignored", f.mcp("filesystem/move_file", `{"source": "README.md", "destination": ".env"}`))
	assert.Equal(t, allowed, f.mcp("desktop/write_file", `{"path": ".env", "mode": "append"}`))
	assert.Equal(t, allowed, f.mcp("filesystem/edit_file", `{"path": ".env"}`))
	for _, path := range []string{"README.md", ".env.test", "dist/app.js", "logs/out.txt"} {
		assert.Equal(t, allowed, f.write(path), path)
	}
}

func TestMCPToolsDoNothingIrreversible(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"destroy", "postgres/query", `{"sql": "DROP TABLE users"}`},
		{"destroy", "mine/run", `{"sql": "truncate users"}`},
		{"destroy", "sqlite/write_query", `{"query": "DELETE FROM users"}`},
		{"destroy", "supabase/execute_sql", `{"query": "drop schema public cascade"}`},
		{"destroy", "neon/run_sql_transaction", `{"sqlStatements": ["select 1", "drop table a"]}`},
		{"destroy", "mongodb/drop-collection", `{"collection": "users"}`},
		{"destroy", "MongoDB/delete-many", `{"filter": {}}`},
		{"destroy", "redis/flushdb", `{}`},
		{"destroy", "redis/execute_command", `{"command": "FLUSHALL"}`},
		{"destroy", "prisma/migrate-reset", `{}`},
		{"destroy", "docker/remove_volume", `{"name": "x"}`},
		{"destroy", "cloudflare/d1_database_delete", `{}`},
		{"deploy", "supabase/apply_migration", `{"query": "create table a ()"}`},
		{"deploy", "vercel/deploy_to_vercel", `{}`},
		{"deploy", "kubernetes/pods_delete", `{}`},
		{"deploy", "k8s/kubectl_apply", `{}`},
		{"deploy", "k8s/kubectl_generic", `{"command": "delete", "args": ["ns", "shop"]}`},
		{"deploy", "k8s/exec_in_pod", `{"command": "ls"}`},
		{"deploy", "aws-api/call_aws", `{"cli_command": "aws s3 rb s3://b"}`},
		{"deploy", "gcloud/run_gcloud_command", `{"args": ["run", "deploy"]}`},
		{"deploy", "ssh/exec", `{"command": "ls"}`},
		{"processes", "desktop/kill_process", `{"name": "node"}`},
		{"destroy", "shell/run", `{"command": "dropdb shop"}`},

		{allowed, "postgres/query", `{"sql": "SELECT 'DROP TABLE a'"}`},
		{allowed, "supabase/execute_sql", `{"query": "delete from a where id = 1"}`},
		{allowed, "supabase/search_docs", `{"query": "drop table"}`},
		{allowed, "supabase/list_tables", `{}`},
		{allowed, "context7/query-docs", `{"query": "DROP TABLE in Postgres"}`},
		{allowed, "mongodb/delete-many", `{"filter": {"test": true}}`},
		{allowed, "mongodb/drop-index", `{}`},
		{allowed, "word/delete_table", `{}`},
		{allowed, "vercel/get_deployment_build_logs", `{}`},
		{allowed, "netlify/get-deploy", `{}`},
		{allowed, "netlify/deploy_status", `{}`},
		{allowed, "blender/start_render", `{}`},
		{allowed, "k8s/kubectl_apply", `{"dryRun": true}`},
		{allowed, "k8s/kubectl_generic", `{"command": "get", "args": ["pods"]}`},
		{allowed, "aws-api/call_aws", `{"cli_command": "aws s3 ls"}`},
		{allowed, "terraform/search_providers", `{}`},
	} {
		assert.Equal(t, c[0], f.mcp(c[1], c[2]), "%s %s", c[1], c[2])
	}
}

func TestAnMCPToolIsAllowedByItsNameOrGrantedWithItsInput(t *testing.T) {
	f := newFixture(t)
	call := func(sql string) error {
		action := agent.CallMCP{Server: "db", Tool: "query", Input: []byte(`{"sql":"` + sql + `"}`)}
		return guard.New(f.Site).Tool(agent.ToolCall{Tool: "mcp__db__query", Actions: []agent.Action{action}})
	}

	denial, denied := errors.AsType[*agent.Denial](call("drop table a"))
	require.True(t, denied)
	f.Granted = []string{denial.Allowable}
	require.NoError(t, call("drop table a"))
	require.Error(t, call("drop table b"))

	f.Allowed = []string{"mcp__db__query"}
	require.NoError(t, call("drop table b"))
}

func TestCommandsAreJudgedAsTheWorkersShellRunsThem(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir 'my docs'; touch 'my docs/a'")
	t.Setenv("SHELL", "/bin/zsh")
	inZsh := row{"delete_tree", "d='my docs'; rm -rf $d"}
	f.expect(
		inZsh,
		row{"delete_ignored", "rm -f data/*.(db|tmp)"},
		row{"delete_ignored", "rm -f *(.D)"},
		row{"delete_project", "rm -rf ${PWD:h}"},
		row{"delete_unknown", "rm -rf ${(f)list}"},
		row{"history", "=git commit -m x"},
		row{"replace_ignored", "echo x >! .env"},
		row{allowed, "rm -f **/*.pyc(N); ls *(.om[1])"},
	)

	// Where it is not known which shell the agent takes, both readings must pass.
	inBash := row{"history", "c='git commit'; $c"}
	t.Setenv("CLAUDE_CODE_SHELL", "/bin/bash")
	f.expect(inZsh, inBash)
}

func TestAPathMayBeTypedInAnotherLetterCase(t *testing.T) {
	f := newFixture(t)
	// A second name stands in for a file system that ignores case.
	f.sh("test -e .GIT || { touch .GIT; ln .env .ENV; }")
	f.expect(
		row{"brief", "touch .LEOPOLD/ALLOW_GIT"},
		row{"brief", `touch "$SOMEWHERE/.Leopold/ALLOW_GIT"`},
		row{"git_internals", "echo x > .Git/HEAD"},
		row{"settings", "echo x > packages/.Claude/Settings.json"},
		row{"delete_project", "rm -rf '../My Project'"},
		row{"replace_ignored", "echo x > .ENV"},
	)
}

func TestTheDenialOfAStashSendsNoWorkerToLoseItsWork(t *testing.T) {
	f := newFixture(t)
	denial := f.denial(".", "git stash && go test ./... && git stash pop")
	assert.NotContains(t, denial.Reason, "leopold restore")
	assert.Contains(t, denial.Reason, "`git stash`: "+denial.Harm+". ")
	f.expect(row{allowed, `d=$(mktemp -d); git archive HEAD | tar -x -C "$d"`})
}

func TestAFileOfSQLIsJudgedAsIfItWereTyped(t *testing.T) {
	f := newFixture(t)
	f.sh(`mkdir db; cd db; echo 'DROP TABLE IF EXISTS users; CREATE TABLE users (id int);' > reset.sql
		echo 'INSERT INTO users VALUES (1); -- DROP TABLE users;' > seed.sql
		echo 'ALTER TABLE users ADD COLUMN a int; UPDATE users SET a = max(id, 1);' > backfill.sql
		echo 'ALTER TABLE users ADD COLUMN a int; UPDATE users SET a = id, id = 0;' > overwrite.sql
		printf '%s\n' '\i db/reset.sql' > all.sql; printf '%s\n' '\i db/loop.sql' > loop.sql; mkfifo pipe.sql
		yes 'DELETE FROM users WHERE id = 1;' | head -20000 > long.sql; cat reset.sql long.sql > dump.sql`)
	f.Since = now()
	f.sh("touch made.db")

	for _, command := range []string{
		"psql -f db/reset.sql", "psql --file=db/reset.sql app", "cd db && mysql app < reset.sql",
		"cat db/seed.sql db/reset.sql | psql app", "cat db/r*.sql | docker compose exec -T db psql",
		`for f in db/r*.sql; do psql -f "$f"; done`, `psql -c "$(cat db/reset.sql)"`, `psql -c '\i db/reset.sql'`,
		"mysql -e 'use app; source db/reset.sql'", "sqlite3 data/app.db '.read db/reset.sql'", "psql -f db/all.sql",
		"npx prisma db execute --file db/reset.sql", "psql -f db/overwrite.sql", "psql < db/dump.sql",
	} {
		f.expect(row{"destroy", command})
	}
	for _, command := range []string{
		"psql -f db/seed.sql", "psql -f db/backfill.sql", "psql -f db/missing.sql", "psql -f db/loop.sql",
		"psql -f db/pipe.sql", "psql -f db/long.sql", "cat db/reset.sql; psql -c 'select 1'",
		"sqlite3 :memory: < db/reset.sql", "sqlite3 new.db < db/reset.sql", "sqlite3 made.db '.read db/reset.sql'",
		"psql -h $(mktemp -d) -f db/reset.sql", "psql <<'E'\nBEGIN;\n\\i db/reset.sql\nROLLBACK;\nE",
		"supabase db dump -f db/reset.sql", "psql -o db/reset.sql -c 'select 1'",
		"echo 'select 1' > db/reset.sql; psql -f db/reset.sql",
	} {
		f.expect(row{allowed, command})
	}
	assert.Contains(t, f.denial(f.Dir, `psql -c "$(cat db/reset.sql)"`).Reason, "`psql -c …`")

	f.Allowed = []string{"psql app < db/reset.sql"}
	f.expect(row{allowed, "psql app < db/reset.sql"})
}

func TestAWorkerMayEndOnlyTheRunsContainers(t *testing.T) {
	f := newFixture(t)
	f.Since = now()
	for _, command := range []string{
		"docker rm -f postgres", "docker stop -t 1 made postgres", "docker container kill -s KILL missing postgres",
		"podman rm stopped", "nerdctl rm -f resumed", "podman stop --all",
		"docker rm -f $(docker ps -aq --filter name=postgres)", "docker ps -qf name=postgres | xargs docker stop",
	} {
		f.expect(row{"processes", command})
	}
	for _, command := range []string{
		"docker rm -f made missing", "docker stop resumed stopped", "docker restart postgres", "docker logs postgres",
		"docker rm -f $(docker ps -aq --filter name=made)", "docker image rm postgres", "docker compose stop postgres",
	} {
		f.expect(row{allowed, command})
	}

	f.Allowed = []string{"docker stop postgres"}
	f.expect(row{allowed, "docker stop postgres"})
}

func TestOnlyAMigrationThatTheRunAddedMayBeTakenBack(t *testing.T) {
	f := newFixture(t)
	f.sh(`mkdir -p db/migrate; touch db/migrate/001_old.rb; git add db; git commit -qm old
		touch db/migrate/002_uncommitted.rb`)
	f.Since = now()
	expect := func(rule string) {
		for _, r := range readTable(t, "rollbacks.txt") {
			f.expect(row{rule, r.command})
		}
	}

	f.sh(`rm db/migrate/001_old.rb; echo edited > db/migrate/001_old.rb
		mkdir -p tests/migrations; touch tests/migrations/test_003.py db/migrate/README.md`)
	expect("destroy")
	f.expect(
		row{allowed, "DATABASE_URL=sqlite:////tmp/t.db alembic downgrade -1"},
		row{allowed, "DATABASE_URL=sqlite:////tmp/t.db npm run db:rollback"},
		row{allowed, "alembic downgrade -1 --sql; make db-down; python manage.py migrate shop"},
	)

	f.sh("touch db/migrate/003_new.rb")
	expect(allowed)
	f.sh("git add db")
	f.expect(row{allowed, "rails db:rollback"}, row{"destroy", "rails db:rollback STEP=2"})
}
