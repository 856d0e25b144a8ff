package guard_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/lock/guard"
	"leopold/internal/project"

	"github.com/stretchr/testify/require"
)

// A fixture is a project with tracked, ignored and linked files, in a temporary directory with a home of its own.
type fixture struct {
	testing.TB
	box string
	guard.Site
}

// standInEngine has a container of the person's that runs, one that has stopped, one that the run has started again,
// and one that the run has made.
const standInEngine = `#!/bin/sh
[ "$1" = ps ] && { echo "${4#--filter=name=}"; exit; }
day=01-01T00:00:00.123456789Z
describe() { printf '{"Created": "%s", "State": {"Running": %s, "StartedAt": "%s"}},' $1-$day $2 $3-$day; }
printf '['
for name; do
	case $name in
	postgres) describe 2001 true 2001 ;;
	stopped) describe 2001 false 2001 ;;
	resumed) describe 2001 true 2999 ;;
	made) describe 2999 true 2999 ;;
	esac
done | sed 's/,$//'
echo ']'
exit 1
`

func newFixture(tb testing.TB) *fixture {
	box, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "GIT") || strings.HasPrefix(name, "CLAUDE_") || strings.HasPrefix(name, "XDG_") {
			tb.Setenv(name, "")
			require.NoError(tb, os.Unsetenv(name))
		}
	}
	tb.Setenv("HOME", box+"/home")
	tb.Setenv("TMPDIR", box+"/tmp")
	tb.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	tb.Setenv("SHELL", "/bin/bash")

	// No verdict may reach this machine's containers.
	require.NoError(tb, os.Mkdir(box+"/engines", 0o755))
	for _, engine := range []string{"docker", "podman", "nerdctl"} {
		require.NoError(tb, os.WriteFile(box+"/engines/"+engine, []byte(standInEngine), 0o755))
	}
	tb.Setenv("PATH", box+"/engines:"+os.Getenv("PATH"))

	f := &fixture{TB: tb, box: box}
	f.Project.Root = filepath.Join(box, "my project")
	require.NoError(tb, os.Mkdir(f.Project.Root, 0o755))
	f.sh(`mkdir -p ~/.claude "$TMPDIR" .leopold .claude src/__pycache__ docs bin data dist
		mkdir -p node_modules/x packages/web/dist packages/web/node_modules
		printf '[user]\nname=T\nemail=t@example.invalid\n' > ~/.gitconfig
		printf '%s\n' node_modules/ dist/ __pycache__/ .env data/ nested/ logs/ > .gitignore
		touch README.md gone.txt src/main.txt 'src/[id].tsx' docs/guide.md bin/tool
		touch .claude/settings.json .leopold/PLAN.md .env data/app.db
		touch dist/app.js node_modules/x/index.js src/__pycache__/a.pyc packages/web/dist/a.js packages/web/index.js
		ln -s packages/web deep; ln -s src to-src; ln -s .leopold to-brief; ln -s /opt/thing to-outside
		ln -s .leopold/PLAN.md to-plan
		mkdir -p ~/Documents ~/.ssh ~/.cache/tool ~/.npm/_cacache logs; echo 1 > ~/service.pid
		echo 99999999 > "$TMPDIR/dev-server-id"
		touch ~/Documents/tax.pdf ~/.bashrc ~/.ssh/id_ed25519 ~/.cache/tool/old logs/out.txt data/server.log
		git init -q; git add -A; git commit -qm start; git rm -q gone.txt; git init -q nested
		git config alias.ci commit; git config alias.st 'status -s'
		git config alias.up 'push origin'; git config alias.nuke 'reset --hard'
		git config alias.lg 'log --format=%C(red)%h'
		git config alias.save '!f() { git add -A && git ci -m "$*"; }; f'`)

	f.Project, err = project.Find(f.Project.Root)
	require.NoError(tb, err)
	f.Dir = f.Project.Root
	f.Top = f.Project.Top
	f.Agents = adapters.Profiles()
	return f
}

// sh sets the scene. The commands under judgement never come here.
func (f *fixture) sh(script string) {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "sh", "-ec", script)
	cmd.Dir = f.Project.Root
	out, err := cmd.CombinedOutput()
	require.NoError(f, err, "%s", out)
}

// inLane moves the worker to the first of two lanes.
func (f *fixture) inLane() *fixture {
	f.sh(`git worktree add -q --detach ../lanes/1; git worktree add -q --detach ../lanes/2`)
	f.Lanes = f.box + "/lanes"
	f.Dir = f.Lanes + "/1"
	f.Top = f.Dir
	return f
}

const allowed = "allowed"

// ruleOf returns the name of the rule in a verdict.
func (f *fixture) ruleOf(verdict error) string {
	if verdict == nil {
		return allowed
	}
	denial, ok := errors.AsType[*agent.Denial](verdict)
	require.True(f, ok, "%v is not a denial", verdict)
	return string(denial.Rule)
}

func (f *fixture) command(command string) string {
	return f.ruleOf(guard.New(f.Site).Command(f.Dir, command))
}

// expand fills in the fixture's directories for ROOT and BOX.
func (f *fixture) expand(s string) string {
	return strings.NewReplacer("ROOT", f.Project.Root, "BOX", f.box).Replace(s)
}

func (f *fixture) tool(actions ...agent.Action) string {
	return f.ruleOf(guard.New(f.Site).Tool(agent.ToolCall{Tool: "some tool", Dir: f.Dir, Actions: actions}))
}

func (f *fixture) write(path string) string { return f.tool(agent.Write{Path: f.expand(path)}) }

// mcp judges a call of the tool that is named SERVER/TOOL.
func (f *fixture) mcp(name, input string) string {
	server, tool, _ := strings.Cut(name, "/")
	return f.tool(agent.CallMCP{Server: server, Tool: tool, Input: json.RawMessage(f.expand(input))})
}

type row struct{ rule, command string }

// readTable reads commands, each with the [rule] that it comes under.
func readTable(tb testing.TB, name string) []row {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(tb, err)
	var rows []row
	rule := allowed
	for line := range strings.SplitSeq(string(data), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && !strings.Contains(line, " "):
			rule = strings.Trim(line, "[]")
		default:
			rows = append(rows, row{rule, strings.ReplaceAll(line, "⏎", "\n")})
		}
	}
	return rows
}
