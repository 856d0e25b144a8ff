package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

const (
	referencePath = "../../docs/commands.md"
	regenerate    = "go test ./internal/cli -run CommandReference -update"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the command tree")

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := reference(newRootCmd())
	if *update {
		require.NoError(t, os.WriteFile(referencePath, []byte(want), 0o644))
	}
	got, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	require.Equal(t, want, string(got), "the page is stale; run: %s", regenerate)
}

func TestEveryCommandIsInAGroup(t *testing.T) {
	for _, cmd := range commands() {
		require.True(t, cmd.Hidden || cmd.GroupID != "", "%s would be missing from the reference", cmd.Name())
	}
}

func reference(root *cobra.Command) string {
	var index, pages strings.Builder
	for _, group := range root.Groups() {
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&index, "\n| %s | |\n|---|---|\n", title)
		fmt.Fprintf(&pages, "\n## %s\n", title)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				fmt.Fprintf(&index, "| [`%s`](#leopold-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
				describe(&pages, cmd)
			}
		}
	}
	return "# Commands\n\n<!-- Generated from the commands' own help by: " + regenerate + " -->\n\n" +
		"`leopold COMMAND --help` gives the same text, and `leopold completion --help` sets up a shell's completions.\n" +
		"A mistake on the command line exits 2.\n" + index.String() + pages.String()
}

// describe puts the help of a command and its subcommands in a code block, since it is written for a terminal.
func describe(page *strings.Builder, cmd *cobra.Command) {
	parts := []string{help(cmd)}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			parts = append(parts, help(sub))
		}
	}
	fmt.Fprintf(page, "\n### %s\n\n```text\n%s\n```\n", cmd.CommandPath(), strings.Join(parts, "\n\n"))
}

func help(cmd *cobra.Command) string {
	about := cmp.Or(cmd.Long, cmd.Short+".")
	if cmd.HasAvailableSubCommands() {
		return about
	}
	lines := []string{cmd.UseLine()}
	for _, part := range []string{"  " + strings.ReplaceAll(about, "\n", "\n  "), cmd.LocalFlags().FlagUsages(), cmd.Example} {
		if part != "" {
			lines = append(lines, strings.TrimRight(part, "\n"))
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n\n"), "\n  \n", "\n\n")
}
