// Package e2e runs each script in testdata against the real leopold, git, Claude Code and Codex.
// Only the model is scripted.
// Run one with `go test ./e2e -run 'Scripts/NAME$'`, adding -v to see it all or -testwork to keep its files.
//
// A script is a testscript (see github.com/rogpeppe/go-internal/testscript) that opens with its story:
//
//	# A false "done" goes back to the worker with the check's output.
//	plan 'Create a.txt'
//	guardrails '## Verification commands' '- test ! -e broken'
//	leopold run
//	ticks x
//	calls worker
//	stdout '^4 calls, 1 session$'
//
//	-- model --
//	worker a.txt
//		bash touch a.txt broken
//		done
//		bash rm broken
//		done
//
// Its files are unpacked in $WORK:
//
//	model      the model's script, in the format of rehearsal.Parse; the stock model answers whatever it leaves open
//	project/   where the script starts: a git repository with all but .leopold committed and pushed to $WORK/remote.git;
//	           it has a README.md, a mission that says MARMALADE, a charter that says CHUTNEY and empty guardrails,
//	           unless the script brings its own
//	home/      $HOME, with Claude Code's settings in home/.claude
//	bin/       programs, first on PATH
//
// Besides testscript's own, there are these commands. A FILTER is written like a heading of the model's script.
//
//	leopold ARG...           run leopold
//	exits CODE PROG ARG...   run a program and require its exit status
//	start PROG ARG...        run one program in the background; its output so far is in $WORK/started.out
//	terminal PROG ARG...     the same, on a terminal
//	type PATTERN LINE        wait until that terminal has shown the pattern since the last line, and type the next
//	signal INT|TERM|HUP|KILL send it a signal
//	finish CODE              wait for it, require its exit status, and make its output the script's stdout
//	await [!] COMMAND...     wait until one of these holds: exists FILE, grep PATTERN FILE, process PATTERN, called [FILTER]
//	plan ITEM...             write a plan of open items
//	guardrails LINE...       write GUARDRAILS.md
//	write FILE LINE...       write any file
//	ticks MARKS              require the plan's boxes, as in xx-
//	events NAME              print the journal's lines for one kind of event
//	model FILE               give the model another script
//	calls [FILTER]           print "N calls, M sessions", then a line for each: role/lens, item, step, model and effort
//	prompt N [FILTER]        print the system prompt and messages of the Nth such call, from 1, or -1 for the last
//	heard N [FILTER]         print only what was new in that call
//	codex                    install Codex too, pointed at the scripted model
//	subscription             log in with a subscription in place of the API key, as a `limit` step needs
//	webhooks                 print what was posted to $WEBHOOK, one to a line
//	ntfy                     start a real ntfy server, and make a topic of it the webhook
//	tap N LABEL              wait for the Nth notice that has buttons, and tap one
//	github                   make the remote a stand-in for GitHub, to which the real gh is logged in
//
// $BUILT is the directory of the programs that the Makefile installs, and [built:NAME] holds if it has that one.
//
// The scripts of underBothAgents run again, in TestUnderCodex, with Codex for every role.
//
// Every script fails if it leaves a process running.
package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/cli"
	"leopold/internal/disk"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"leopold": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) { runScripts(t, testscript.Params{Dir: "testdata"}, "claude") }

// underBothAgents are the scripts of the lock and of crashes.
var underBothAgents = []string{"lock", "lock-lanes", "run-killed", "sandbox"}

func TestUnderCodex(t *testing.T) {
	var files []string
	for _, name := range underBothAgents {
		files = append(files, "testdata/"+name+".txtar")
	}
	runScripts(t, testscript.Params{Files: files}, "codex")
}

func runScripts(t *testing.T, params testscript.Params, name agent.Name) {
	undoNohup()
	claude, err := rehearsal.PinnedClaude()
	require.NoError(t, err)

	params.Setup = func(env *testscript.Env) error {
		env.Setenv("BUILT", builtDir())
		if err := setStage(env, claude); err != nil || name != "codex" {
			return err
		}

		env.Setenv("LEOPOLD_AGENT", "codex")
		return installCodex(env.Values[stageKey{}].(*stage), env.WorkDir, env.Setenv)
	}
	params.Cmds = commands(t)
	params.Condition = built
	params.RequireUniqueNames = true
	testscript.Run(t, params)
}

func builtDir() string {
	dir, _ := filepath.Abs("../.cache/bin") // It fails only with no working directory.
	return dir
}

func built(condition string) (bool, error) {
	name, ok := strings.CutPrefix(condition, "built:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	return disk.Exists(filepath.Join(builtDir(), name)), nil
}
