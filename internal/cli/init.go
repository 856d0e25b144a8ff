package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/draft"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

func newInitCmd() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     "init",
		GroupID: groupRun,
		Short:   "Write templates for a plan, mission, charter and guardrails",
		Long: `Write MISSION.md, CHARTER.md, GUARDRAILS.md and PLAN.md into .leopold/ at the
top of this repository, for you to fill in. Existing files are left alone.

It detects the checks of Go, Node, Cargo, Python and make projects. In a
monorepo it takes those of the package that you are in.`,
		Example: "  leopold init\n  leopold init --plan docs/tasks.md",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runInit(cmd, file) },
	}
	cmd.Flags().StringVar(&file, "plan", "", "copy this `FILE` as the plan")
	return cmd
}

func runInit(cmd *cobra.Command, file string) error {
	p, err := findOwnProject()
	if err != nil && !errors.Is(err, project.ErrNoBrief) {
		return err
	}

	var own *plan.Plan
	if file != "" {
		if own, err = plan.Read(file); err != nil {
			return refuse(err)
		}
		if len(own.Items) == 0 {
			return refuse(fmt.Errorf("%w\nOr have a plan drafted from it with `leopold plan FILE`", own.Err()))
		}

		var changes []string
		own, changes = draft.Adopt(own)
		printWarnings(cmd, append(changes, own.Warnings()...))
		if err := own.Err(); err != nil {
			return refuse(err)
		}
	}

	notes, err := brief.Init(p, own, brief.DetectChecks(p, "."))
	if errors.Is(err, brief.ErrExists) {
		return refuse(err)
	}
	if err != nil {
		return err
	}
	printInitNotes(cmd.OutOrStdout(), p, notes)
	return nil
}

func printInitNotes(out io.Writer, p project.Project, notes []brief.InitNote) {
	fmt.Fprintf(out, "The brief is in %s\n\n", text.Plain(p.Dir()))
	for _, file := range notes {
		fmt.Fprintf(out, "  %-14s %s\n", file.File, text.Plain(file.Note))
	}
	fmt.Fprintln(out, "\nThen see what would happen with `leopold run --dry-run`, and start with `leopold run`.")
}
