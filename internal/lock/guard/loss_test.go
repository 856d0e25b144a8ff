package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/workspace"
)

func TestWhatNoCheckpointHoldsIsKeptAsIgnoredFilesAre(t *testing.T) {
	f := newFixture(t)
	f.sh("git init -q lib; touch 'docs/big [1].csv' big.log small.csv lib/edited.c lib/clean.c lib/items.c")

	require.NoError(t, workspace.AddUnsaved(f.Project, []string{"docs/big [1].csv", "big.log", "lib/edited.c"}))

	for command, want := range map[string]string{
		"rm docs/*.csv":                  "delete_ignored",
		"cd lib && rm edited.c":          "delete_ignored",
		"echo > 'docs/big [1].csv'":      "replace_ignored",
		"cp README.md lib/edited.c":      "delete_ignored",
		"echo more >> lib/edited.c":      allowed,
		"rm small.csv lib/clean.c":       allowed,
		"echo > lib/items.c; : >big.log": allowed,
		"rm -rf dist node_modules out":   allowed,
	} {
		assert.Equal(t, want, f.command(command), command)
	}
	assert.Equal(t, "replace_ignored", f.write("lib/edited.c"))
}
