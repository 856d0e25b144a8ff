package cli

import (
	"io"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func statusOf(root *cobra.Command, args ...string) int {
	root.SetArgs(args)
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	return execute(root)
}

func TestEveryGroupRefusesAnUnknownSubcommand(t *testing.T) {
	var groups []string
	for _, cmd := range newRootCmd().Commands() {
		if cmd.HasSubCommands() {
			groups = append(groups, cmd.Name())
		}
	}
	require.Subset(t, groups, []string{"hook", "session", "completion"})
	for _, group := range groups {
		assert.Equal(t, exitRefused, statusOf(newRootCmd(), group, "nonsense"), group)
		assert.Zero(t, statusOf(newRootCmd(), group), group)
	}
	assert.Equal(t, exitRefused, statusOf(newRootCmd(), "nonsense"))
}

func TestClashingFlagsAreRefused(t *testing.T) {
	assert.Equal(t, exitRefused, statusOf(newRootCmd(), "graph", "--json", "--quiet"))
}
