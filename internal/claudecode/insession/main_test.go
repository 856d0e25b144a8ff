package insession_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/claudecode/insession"
	"leopold/internal/cli"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
)

var pinnedClaude string

func TestMain(m *testing.M) {
	// A run calls its own binary back for these, and here that is the test's.
	if len(os.Args) > 1 && (os.Args[1] == "lock" || os.Args[1] == "sweep") {
		os.Exit(cli.Main())
	}

	var err error
	if pinnedClaude, err = rehearsal.PinnedClaude(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}

	// The hooks run in this process, and must see nothing of a login or of a session around the tests.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "TMPDIR" && name != "GORACE" {
			os.Unsetenv(name)
		}
	}
	gittest.Main(m)
}

// A fixture is a project with a brief, in a scratch home. Its conductor, the real Claude Code, accepts all.
type fixture struct {
	gittest.Dir
	home string
}

// newFixture writes a plan of items, and a check that is red while a file named broken exists.
func newFixture(t *testing.T, items ...string) fixture {
	script, err := rehearsal.Parse("conductor\n\tfinish Accepted.")
	require.NoError(t, err)
	model, err := rehearsal.Serve(script)
	require.NoError(t, err)
	t.Cleanup(model.Close)

	f := fixture{Dir: gittest.New(t, "echo hello > README.md; commit"), home: t.TempDir()}
	for _, entry := range model.Env(f.home, os.Getenv("PATH")) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Setenv("LEOPOLD_CLAUDE", pinnedClaude)

	f.write("MISSION.md", "# Mission\n\nShip the files.\n")
	f.write("CHARTER.md", "# Charter\n\nKeep it small.\n")
	f.write("PLAN.md", "- [ ] "+strings.Join(items, "\n- [ ] ")+"\n")
	f.guardrails()
	return f
}

func (f fixture) guardrails(settings ...string) {
	lines := append([]string{"# Guardrails", "- review: off", "- hypotheses: off"}, settings...)
	f.write("GUARDRAILS.md", strings.Join(lines, "\n")+"\n\n## Verification commands\n- test ! -e broken\n")
}

func (f fixture) path(name string) string { return filepath.Join(f.Path, ".leopold", name) }

func (f fixture) write(name, content string) {
	f.T.Helper()
	require.NoError(f.T, os.WriteFile(f.path(name), []byte(content), 0o644))
}

func (f fixture) read(name string) string {
	f.T.Helper()
	content, err := os.ReadFile(f.path(name))
	require.NoError(f.T, err)
	return string(content)
}

// stoppedReason reads the public state, as any other program would.
func (f fixture) stoppedReason() string {
	f.T.Helper()
	var state struct {
		Reason string `json:"stopped_reason"`
	}
	require.NoError(f.T, json.Unmarshal([]byte(f.read("state.json")), &state))
	return state.Reason
}

// A session plays Claude Code's part: it calls the hooks, and a process of its own stands for Claude Code's.
type session struct {
	fixture
	id   string
	host *proc.Process
	// continued says that the last Stop hook blocked.
	continued bool
}

func (f fixture) newSession(id string) *session {
	host, err := proc.Start(proc.Command{Name: "sleep", Args: []string{"600"}})
	require.NoError(f.T, err)
	f.T.Cleanup(host.Stop)
	return &session{fixture: f, id: id, host: host}
}

// owner returns a session that has started the run and been given its first item.
func (f fixture) owner() *session {
	f.T.Helper()
	s := f.newSession("owner")
	require.NoError(f.T, s.start(asWorker))
	s.blocked("Started.")
	return s
}

// The two ways to start.
const asWorker, asWorkflow = false, true

// enter gives this process the variables of the session's shell.
func (s *session) enter() {
	s.T.Setenv("CLAUDE_CODE_SESSION_ID", s.id)
	s.T.Setenv("CLAUDE_PID", strconv.Itoa(s.host.PID()))
	s.T.Setenv("LEOPOLD_SESSION_HOOK", "1")
}

// start is `leopold session start` in the session's shell.
func (s *session) start(workflow bool) error {
	s.T.Helper()
	s.enter()
	l, err := launch.Read(s.Project(), launch.Options{})
	require.NoError(s.T, err)
	return insession.Start(s.T.Context(), l, workflow, func(journal.Event) {})
}

func (s *session) transcript() string { return filepath.Join(s.home, s.id+".jsonl") }

type fields = rehearsal.Fields

func (s *session) input(event fields) *bytes.Reader {
	event["session_id"] = s.id
	event["cwd"] = s.Path
	event["transcript_path"] = s.transcript()
	data, err := json.Marshal(event)
	require.NoError(s.T, err)
	return bytes.NewReader(data)
}

// use asks the PreToolUse hook about a tool call. Nothing is run.
func (s *session) use(tool string, input fields) error {
	return insession.PreToolUse(s.T.Context(), s.input(fields{"tool_name": tool, "tool_input": input}))
}

func (s *session) bash(command string) error { return s.use("Bash", fields{"command": command}) }

// work runs a command that the hook must allow, and returns what the person is told after it.
func (s *session) work(command string) string {
	s.T.Helper()
	require.NoError(s.T, s.bash(command))
	s.Sh(command)

	reply, err := insession.PostToolBatch(s.T.Context(), s.input(fields{}))
	require.NoError(s.T, err)
	return reply.Notice
}

// endTurn calls the Stop hook, with any tasks of these types still in the background.
func (s *session) endTurn(lastMessage string, background ...string) insession.Reply {
	s.T.Helper()
	var tasks []fields
	for _, kind := range background {
		tasks = append(tasks, fields{"type": kind})
	}

	reply, err := insession.Stop(s.T.Context(), s.input(fields{
		"last_assistant_message": lastMessage,
		"stop_hook_active":       s.continued,
		"background_tasks":       tasks,
	}))
	require.NoError(s.T, err)
	s.continued = reply.Decision == "block"
	return reply
}

// blocked ends a turn after which the session must go on, and returns its instruction.
func (s *session) blocked(lastMessage string) string {
	s.T.Helper()
	reply := s.endTurn(lastMessage)
	require.Equal(s.T, "block", reply.Decision, reply.Notice)
	return reply.Reason
}

// released ends a turn after which the session must be free to stop, and returns what the person is told.
func (s *session) released(lastMessage string) string {
	s.T.Helper()
	reply := s.endTurn(lastMessage)
	require.Empty(s.T, reply.Decision, reply.Reason)
	return reply.Notice
}

// locked reports whether the hook denies the session a commit.
func (s *session) locked() bool { return s.bash("git commit -m work") != nil }

const done = "```leopold-status\nSTATUS: done\nSUMMARY: Made it.\nEVIDENCE: It is there.\n```"
