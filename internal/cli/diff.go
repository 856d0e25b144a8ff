package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"leopold/internal/changes"
	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
	"leopold/internal/workspace"
)

// exitPipeClosed is how git ends when its reader has seen enough, as head does. That needs no message.
const exitPipeClosed = 141

func newDiffCmd() *cobra.Command {
	var patch workspace.Patch
	cmd := &cobra.Command{
		Use:     "diff [N] [-- PATH...]",
		GroupID: groupChanges,
		Short:   "Show one item's change",
		Long: `Show what item N changed, without the other items and without your own edits.

With no N, it shows the item in progress in this directory, or else the one
that finished last. Piped, the output is a patch that git apply takes.`,
		Example: "  leopold diff\n  leopold diff 3 --stat\n  leopold diff 3 -- src/",
		RunE: func(cmd *cobra.Command, args []string) error {
			n, paths, err := splitDiffArgs(args, cmd.ArgsLenAtDash())
			if err != nil {
				return err
			}
			records, err := openRecords(cmd)
			if err != nil {
				return err
			}
			change, err := records.Change(cmd.Context(), n)
			if err != nil {
				return markRefusal(err)
			}

			describeChange(cmd, change)
			patch.Paths = paths
			return printPatch(cmd, records, change, patch)
		},
	}
	cmd.Flags().BoolVar(&patch.Stat, "stat", false, "list the changed files instead of the changes")
	return cmd
}

func printPatch(cmd *cobra.Command, records *changes.Records, change changes.Change, patch workspace.Patch) error {
	out := cmd.OutOrStdout()
	onTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	if onTerminal {
		out = &changes.TerminalWriter{Out: out, Colour: feed.NewPrinter(out).Color}
	}

	// Encoded binary files are of use to git apply, but not to a person or a model.
	_, isWorker := project.WorkerRoot()
	patch.Binary = !onTerminal && !isWorker

	err := records.WritePatch(cmd.Context(), out, change, patch)
	if code, _ := proc.ExitCode(err); code == exitPipeClosed {
		return exitWith(code)
	}
	return markRefusal(err)
}

// splitDiffArgs takes a first argument for the item's number unless it follows "--" or names a file.
func splitDiffArgs(args []string, dash int) (n int, paths []string, err error) {
	if len(args) == 0 || dash == 0 {
		return 0, args, nil
	}
	if n, err = parseItemNumber(args[0]); err == nil {
		return n, args[1:], nil
	}
	if disk.Exists(args[0]) {
		return 0, args, nil
	}
	return 0, nil, err
}

func parseItemNumber(arg string) (int, error) {
	n, err := strconv.Atoi(arg)
	if err != nil || n < 1 {
		return 0, refuse(fmt.Errorf("%q is not an item's number; `leopold graph` lists the plan", arg))
	}
	return n, nil
}

// describeChange writes to standard error, so that the output is the patch alone.
func describeChange(cmd *cobra.Command, change changes.Change) {
	suffix := ""
	if !change.Item.Finished() {
		suffix = " (not finished)"
	}
	cmd.PrintErrf("Item %d%s: %s\n", change.Item.Number, suffix, text.Line(change.Item.Title, 200))

	if len(change.Omitted) > 0 {
		cmd.PrintErrln("It changed what no checkpoint holds:", text.Plain(text.Names(change.Omitted)))
	} else if change.From == change.To {
		cmd.PrintErrln("It changed no file.")
	}
}
