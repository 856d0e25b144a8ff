package brief

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSandboxIsOffUnlessTheBriefSaysOtherwise(t *testing.T) {
	for source, want := range map[string]SandboxMode{
		"": SandboxOff, "- sandbox: no": SandboxOff, "- sandbox: true": SandboxOn, "- **Sandbox:** Auto.": SandboxAuto,
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		assert.Equal(t, want, b.Settings.Sandbox, source)
	}

	_, err := guarded("- sandbox: maybe")
	assert.ErrorContains(t, err, "write on, off or auto")
}

func TestWritableAsPeopleTypeIt(t *testing.T) {
	for _, source := range []string{
		"- writable: `~/.a_b`\n- writable: `../c`",
		"- writable: `~/.a_b`, `../c`   # not `~/d`",
		"- writable: ~/.a_b, ../c # for the tests",
		"- writable: ~/.a_b ../c",
		"- Writable: “~/.a_b” and “../c”",
		"* **Writeable paths:** `~/.a_b` and\r\n  `../c`.",
		"- writable:\n  - ~/.a_b (the toolchain)\n  - `../c`: the sibling\n- `~/d` is not",
		"## Verification commands\n- writable:\n  - `~/.a_b`\n  - `../c`\n- writable: none",
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		require.Len(t, b.Writable, 2, source)
		assert.Equal(t, "~/.a_b", b.Writable[0].Path, source)
		assert.Equal(t, "../c", b.Writable[1].Path, source)
		assert.Empty(t, b.Warnings, source)
		assert.Empty(t, b.Checks, source)
		assert.Contains(t, b.Guardrails, "../c", "workers are told")
	}
}

func TestAWritableThatIsNotClearOpensNothingAndSaysSo(t *testing.T) {
	for _, source := range []string{
		"- writable: ~/Library/Application Support/tool",
		"- writable: only the src folder",
		"- writable: anything but `~/.ssh`",
		"- writable: `~/a`, ~/b",
		"- writable: `~/a` but not `~/a/b`",
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		assert.Empty(t, b.Writable, source)
		require.Len(t, b.Warnings, 1, source)
		assert.Contains(t, b.Warnings[0], "GUARDRAILS.md:1: this opens nothing")
	}
}
