package claude

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyWhatThePersonTypedIsRead(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	const root = "/code/my app"
	said, err := Adapter{}.Typed(root, 10)
	require.NoError(t, err)
	assert.Empty(t, said)

	dir := filepath.Join(ConfigDir(), "projects", "-code-my-app")
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for age, transcript := range []string{
		`{"type":"user","message":{"content":[{"type":"text","text":"newest"}]}}`,
		`{"type":"user","entrypoint":"sdk-cli","message":{"content":"a program"}}`,
		`{"type":"user","message":{"content":"Leopold item 1: x"}}
{"type":"user","message":{"content":"the conductor"}}`,
		`{"type":"user","cwd":"/code/my-app","message":{"content":"another project"}}`,
		`{"type":"user","cwd":"/code/my app/src","message":{"content":"oldest"}}
{"type":"assistant","message":{"content":[{"type":"text","text":"the model"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","content":"output"}]}}
{"type":"user","isMeta":true,"message":{"content":"a skill"}}
{"type":"user","message":{"content":"<command-name>/clear</command-name>"}}
{"type":"user","message":{"content":"use sk-ant-0123456789"}}
{"type":"user","mess`,
	} {
		path := filepath.Join(dir, uuid.NewString()+".jsonl")
		at := time.Now().Add(-time.Duration(age) * time.Hour)
		require.NoError(t, os.WriteFile(path, []byte(transcript), 0o600))
		require.NoError(t, os.Chtimes(path, at, at))
	}
	said, err = Adapter{}.Typed(root, 10)
	require.NoError(t, err)
	assert.Equal(t, []string{"oldest", "use [masked]", "newest"}, said)
	said, err = Adapter{}.Typed(root, 2)
	require.NoError(t, err)
	assert.Equal(t, []string{"use [masked]", "newest"}, said)
}
