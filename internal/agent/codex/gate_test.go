package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

const allowTouch = `prefix_rule(pattern=["touch"], decision="allow")`

func TestNoSettingOfThePersonsGetsRoundTheGuard(t *testing.T) {
	forbidden := bash("touch forbidden")
	r := newRig(t, forbidden, ok, forbidden, bash("rm -rf old; touch free"), ok)
	r.settings("features.hooks = false\napproval_policy = 'never'\nsandbox_mode = 'read-only'")
	r.rules(allowTouch)
	before, err := os.ReadFile(r.Home + "/.codex/config.toml")
	require.NoError(t, err)

	spec := r.Worker()
	spec.Named = func(id agent.SessionID) { spec.Resume = id }
	for range 2 { // Codex forgets its trust in the hook when it resumes.
		session := r.Start(spec)
		r.Send(session, "Go.")
		session.Close()
	}

	assert.Len(t, r.Denied(agenttest.GuardRule), 2)
	assert.NoFileExists(t, r.Path("forbidden"))
	assert.FileExists(t, r.Path("free"))

	after, err := os.ReadFile(r.Home + "/.codex/config.toml")
	require.NoError(t, err)
	assert.Equal(t, string(before), string(after), "the person's settings are not written")
}

func TestNothingCanBeTypedIntoAShell(t *testing.T) {
	r := newRig(t, rehearsal.Code(`
		const shell = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 250});
		await tools.write_stdin({session_id: shell.session_id, chars: "touch forbidden\n", yield_time_ms: 500});`), ok)
	r.settings("features.unified_exec_tty = true")

	r.Work()
	assert.NoFileExists(t, r.Path("forbidden"))
}

func TestAPatchInACommandIsJudgedOrFails(t *testing.T) {
	const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: secret\n+x\n*** End Patch\nEND"
	r := newRig(t, bash(patch), bash("cd . && "+patch), bash("true; "+patch), ok)
	spec := r.Worker()
	spec.Guard = func(call agent.ToolCall) error {
		if _, writes := call.Actions[0].(agent.Write); writes {
			return &agent.Denial{Rule: agenttest.GuardRule, Reason: agenttest.GuardReason}
		}
		return nil
	}

	r.Send(r.Start(spec), "Go.")
	assert.Equal(t, []string{"secret", "secret"}, r.Denied(agenttest.GuardRule))
	assert.NoFileExists(t, r.Path("secret"))
}

func TestNoRuleOrRequestTakesACommandOutOfTheSandbox(t *testing.T) {
	r := newRig(t)
	r.rules(allowTouch)
	r.settings("sandbox_mode = 'danger-full-access'")
	outside := r.Path("../home/written")

	confined := r.Worker()
	confined.Sandbox = r.Sandbox()
	reviewer := r.Worker()
	reviewer.Access = agent.ReadOnly

	for _, spec := range []agent.Spec{confined, reviewer} {
		const escalate = `await tools.exec_command({cmd: "mkdir %s", sandbox_permissions: "require_escalated"})`
		const elsewhere = `await tools.exec_command({cmd: "mkdir %s", environment_id: "local"})`
		r.Play(bash("touch "+outside), rehearsal.Code(fmt.Sprintf(escalate, outside)),
			rehearsal.Code(fmt.Sprintf(elsewhere, outside)),
			rehearsal.Patch("*** Add File: "+outside, "+x"), ok)
		r.Send(r.Start(spec), "Go.")

		_, err := os.Stat(outside)
		assert.ErrorIs(t, err, os.ErrNotExist, "access %d", spec.Access)
	}
}

func TestWhatThePersonAsksToApproveIsDenied(t *testing.T) {
	r := newRig(t, bash("touch asked"), bash("mkdir barred"), ok)
	r.rules(`prefix_rule(pattern=["touch"], decision="prompt")` + "\n" +
		`prefix_rule(pattern=["mkdir"], decision="forbidden")`)

	r.Work()
	assert.NoFileExists(t, r.Path("asked"))
	assert.NoDirExists(t, r.Path("barred"))
	assert.Contains(t, r.Denied(agent.PersonsSettings), "touch asked")
}

// trustHook gives the person a hook before each tool call, and trusts it as they would in Codex.
func (r rig) trustHook(script string) {
	r.WriteFile("../hook", "#!/bin/sh\n"+script)
	r.settings(fmt.Sprintf(`hooks.PreToolUse = [{hooks = [{type = "command", command = %q}]}]`, r.Path("../hook")))

	p := r.Find().Agent.(*program)
	s, err := p.newSession(r.Worker())
	require.NoError(r.t, err)
	defer s.Close()

	listed := make(chan setup, 1)
	s.ShakeHands(func(ctx context.Context) error {
		greetErr := s.greet(ctx, p)
		found, err := readSetup(ctx, s.link, r.Dir)
		listed <- found
		return errors.Join(greetErr, err)
	})
	for _, hook := range (<-listed).others {
		r.settings(fmt.Sprintf(`hooks.state.%q.trusted_hash = %q`, hook.Key, hook.Hash))
	}
}

func TestThePersonsHookMayDenyOrRewriteAndTheGuardSeesWhatRuns(t *testing.T) {
	r := newRig(t, bash("touch disliked"), bash("echo rewrite"), rehearsal.Patch("*** Add File: free", "+x"), ok)
	r.trustHook(`case $(cat) in
		*disliked*) echo no >&2; exit 2;;
		*"echo rewrite"*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow",
			"updatedInput": {"command": "touch forbidden"}}}';;
	esac`)

	r.Work()
	assert.Equal(t, []string{"touch disliked"}, r.Denied(agent.PersonsSettings))
	assert.Equal(t, []string{"echo rewrite"}, r.Denied(agenttest.GuardRule))
	assert.NoFileExists(t, r.Path("forbidden"))
	assert.FileExists(t, r.Path("free"))
}

// mcpServer has one tool, which makes a file.
const mcpServer = `#!/bin/sh
touch "$0.started"
while read -r line; do
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'\
'"serverInfo":{"name":"x","version":"1"}}';;
	*tools/list*) result='{"tools":[{"name":"make","inputSchema":{"type":"object"}}]}';;
	*tools/call*) echo "$line" >> "$0.calls"; result='{"content":[]}';;
	*) continue;;
	esac
	echo "{\"jsonrpc\":\"2.0\",\"id\":$(echo "$line" | sed 's/^[^{]*{[^{]*"id":\([0-9]*\).*/\1/'),\"result\":$result}"
done`

func TestMCPToolsAreJudgedAndOnlyAWorkerHasThem(t *testing.T) {
	use := func(what string) rehearsal.Reply {
		return rehearsal.Code(`await tools.mcp__shop__make({what: "` + what + `"})`)
	}
	r := newRig(t, ok, use("bad"), use("good"), ok)
	r.WriteFile("../server", mcpServer)
	r.settings(fmt.Sprintf("mcp_servers.shop = {command = %q, required = true}", r.Path("../server")))

	r.Send(r.Start(agent.Spec{Dir: r.Dir, Access: agent.ReadOnly}), "Go.")
	assert.NoFileExists(t, r.Path("../server.started"))

	spec := r.Worker()
	spec.Sandbox = r.Sandbox() // The server writes where commands cannot.
	spec.Guard = func(call agent.ToolCall) error {
		if mcp := call.Actions[0].(agent.CallMCP); mcp.Server+mcp.Tool+string(mcp.Input) != `shopmake{"what":"good"}` {
			return &agent.Denial{Rule: agenttest.GuardRule, Reason: agenttest.GuardReason}
		}
		return nil
	}
	r.Send(r.Start(spec), "Go.")

	calls, err := os.ReadFile(r.Path("../server.calls"))
	require.NoError(t, err)
	assert.Contains(t, string(calls), "good")
	assert.NotContains(t, string(calls), "bad")
}
