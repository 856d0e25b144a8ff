package codex

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
)

func TestOnlyWhatThePersonTypedInTheProjectIsRead(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)

	const (
		session = `{"type": "session_meta", "payload": {"cwd": %q, "originator": %q, "source": %s}}`
		older   = `{"type": "event_msg", "payload": {"type": "user_message", "message": %q}}`
		newer   = `{"type": "event_msg", "payload": {"type": "item_completed",
			"item": {"type": "UserMessage", "content": [{"type": "text", "text": %q}]}}}`
	)
	for day, c := range []struct{ dir, originator, source, form, said string }{
		{"/app", "codex-tui", `"cli"`, older, "too old"},
		{"/app", "codex-tui", `"cli"`, older, "first"},
		{"/app/sub", "codex_vscode", `"vscode"`, newer, "second"},
		{"/apple", "codex-tui", `"cli"`, newer, "another project's"},
		{"/app", clientName, `"vscode"`, newer, "a worker's"},
		{"/app", "codex_exec", `"exec"`, newer, "a script's"},
		{"/app", "codex-tui", `{"subagent": "review"}`, newer, "a subagent's"},
	} {
		lines := fmt.Sprintf(session+"\n"+strings.ReplaceAll(c.form, "\n", ""), c.dir, c.originator, c.source, c.said)
		path := filepath.Join(home, fmt.Sprintf("sessions/2027/01/1%d/rollout-x.jsonl", day))
		require.NoError(t, disk.Replace(path, []byte(lines), 0o600))
	}

	said, err := Adapter{}.Typed("/app", 2)
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "second"}, said)
}
