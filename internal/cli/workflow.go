package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/claudecode/workflow"
	"leopold/internal/project"
	"leopold/internal/text"
)

func newWorkflowCmd() *cobra.Command {
	var onlyPrint bool
	cmd := &cobra.Command{
		Use:     "workflow",
		GroupID: groupRun,
		Short:   "Compile the brief into a Claude Code workflow",
		Long: `Write .leopold/workflow-args.json and the script ` + workflow.ScriptPath + `.
The script builds, checks and reviews each open item inside a Claude Code
session. It answers no worker's question and marks no item done.

Compiling calls no model, and the same brief always gives the same files.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runWorkflow(cmd, onlyPrint) },
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "print the arguments as JSON and write nothing")
	return cmd
}

func runWorkflow(cmd *cobra.Command, onlyPrint bool) error {
	p, err := findOwnProject()
	if err != nil {
		return err
	}
	b, err := brief.Load(p, nil, os.Getenv)
	if err != nil {
		return refuse(err)
	}
	items, err := brief.LoadPlan(p)
	if err != nil {
		return refuse(err)
	}

	args, err := workflow.Compile(b, items)
	if err != nil {
		return refuse(err)
	}
	printWarnings(cmd, append(b.Warnings, items.Warnings()...))
	printWarnings(cmd, workflow.UnenforcedLimits(b.Settings))

	if onlyPrint {
		return args.Encode(cmd.OutOrStdout())
	}
	if err := workflow.Write(p, args); err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Compiled %s in %s:\n\n",
		text.Count(items.Open(), "open item"), text.Count(len(args.Waves), "wave"))
	fmt.Fprintf(out, "  %s\n  %s\n\n", project.WorkflowArgs.Name(), workflow.ScriptPath)
	fmt.Fprintln(out, "Run it in Claude Code with /leopold-workflow, which keeps git locked.")
	return nil
}
