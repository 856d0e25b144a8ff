package extension

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSettingsMeanTheSameOnlyIfClaudeCodeWouldReadTheSame(t *testing.T) {
	for _, c := range []struct {
		name, was, now string
		same           bool
	}{
		{"layout and order", `{"a": 1.0, "b": "\u00e9"}`, "{\r\n\t\"b\":\"é\",\"a\":1}\n", true},
		{"byte order mark", "\uFEFF{\"a\": 1}", `{"a": 1}`, true},
		{"empty file", " \n", `{}`, true},
		{"what installers leave", `{}`, `{"enabledPlugins": {}, "extraKnownMarketplaces": {}, "hooks": {"Stop": []}}`, true},
		{"a changed value", `{"a": 1}`, `{"a": 2}`, false},
		{"another plugin", `{}`, `{"enabledPlugins": {"x@y": false}}`, false},
		{"an empty list that allows nothing", `{}`, `{"allowedMcpServers": []}`, false},
		{"not JSON", `{`, `{`, false},
	} {
		assert.Equal(t, c.same, snapshot(c.was).equivalent(snapshot(c.now)), c.name)
	}
}
