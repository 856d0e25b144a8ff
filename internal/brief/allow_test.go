package brief

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAllowAsPeopleTypeIt(t *testing.T) {
	for _, source := range []string{
		"- allow: `dropdb a`\n- allow: `pkill b`",
		"- allow: `dropdb a`, `pkill b`",
		"* **Allow:** `dropdb a` and `pkill b`.",
		"- Allowed: `dropdb a` or\n  `pkill b`   # never `dropdb c`",
		"- allow: `$ dropdb a`, `pkill b` (but not `dropdb c`)",
		"- allow: `dropdb a *`; `pkill b:*` — both are safe here",
		"- allow:\n  - `dropdb a ...`\n\n  - `pkill b <signal>`: the test server\n- `dropdb c` is forbidden",
		"- allow:\r\n  `dropdb a`, `pkill b`\r\n",
		"## Lock\n1. allow: ``dropdb a``\n2. allow: `pkill b`\n3. allow: none",
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		assert.Equal(t, []string{"dropdb a", "pkill b"}, b.Allowed, source)
		assert.Empty(t, b.Warnings, source)
		assert.Contains(t, b.Guardrails, "dropdb a", "workers are told")
	}
}

func TestAnAllowThatIsNotClearAllowsNothingAndSaysSo(t *testing.T) {
	for source, warning := range map[string]string{
		"- allow: dropdb c":                      "in backticks",
		"- allow: anything but `dropdb c`":       "in backticks",
		"- allow: `src/`":                        "not a command",
		"- allow: `dropdb a` but not `dropdb c`": "bullet of its own",
		"allow: `dropdb c`":                      "not a bullet",
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		assert.NotContains(t, b.Allowed, "dropdb c", source)
		require.Len(t, b.Warnings, 1, source)
		assert.Contains(t, b.Warnings[0], "GUARDRAILS.md:1: ")
		assert.Contains(t, b.Warnings[0], warning)
	}
}

func TestAnAllowAmongTheChecksIsNeverRun(t *testing.T) {
	b, err := guarded("## Verification commands\n- `make test`\n" +
		"- Allow `dropdb a`\n- Allowed commands:\n  - `dropdb b`\n- allow: dropdb c\n")
	require.NoError(t, err)
	assert.Equal(t, "make test", strings.Join(b.Checks, "; "))
	assert.Equal(t, []string{"dropdb a", "dropdb b"}, b.Allowed)
}
