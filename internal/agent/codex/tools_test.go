package codex

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
)

func TestAPatchIsAWriteForEachFile(t *testing.T) {
	const patch = "*** Begin Patch\r\n" +
		"  *** Add File: new: file.txt \r\n+*** Delete File: only text\n" +
		"*** Update File: edited\n@@\n-a\n+b\n" +
		"*** Update File: from\n*** Move to: /to\n@@\n+c\n" +
		"*** Delete File: ../gone\n*** End Patch"

	assert.Equal(t, []agent.Action{
		agent.Write{Path: "new: file.txt", Mode: agent.Replace},
		agent.Write{Path: "edited", Mode: agent.Edit},
		agent.Write{Path: "from", Mode: agent.Delete},
		agent.Write{Path: "/to", Mode: agent.Replace},
		agent.Write{Path: "../gone", Mode: agent.Delete},
	}, patchActions(patch))
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	for _, call := range [][2]string{
		{shellTool, `{"command": ["rm", "x"]}`},
		{shellTool, `{"Command": "rm x"}`},
		{shellTool, `not JSON`},
		{patchTool, `{"command": "*** Begin Patch\n*** End Patch"}`},
		{"goalscreate_goal", `{}`},
		{"", ``},
	} {
		actions := classify(call[0], json.RawMessage(call[1]), "/").Actions
		if assert.Len(t, actions, 1, call) {
			assert.IsType(t, agent.Unknown{}, actions[0], call)
		}
	}
}

// No lines before or after a header hide its file from the guard.
func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a", "*** Move to: b\n*** End Patch")
	f.Add("*** Move to: ", "\r\x00")

	f.Fuzz(func(t *testing.T, before, after string) {
		patch := strings.Join([]string{before, "*** Delete File: precious", after}, "\n")
		assert.Contains(t, patchActions(patch), agent.Write{Path: "precious", Mode: agent.Delete})
	})
}
