package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
	"leopold/internal/worktree"
)

const worktreeFlag = "worktree"

// bindWorktree gives --worktree to a command that reads or acts on a run. The command itself need know nothing of it:
// enterWorktree has moved the process there before it begins.
func bindWorktree(cmd *cobra.Command) {
	aboutNoRun := []string{"init", "demo", "workflow", "guard", "runs", "worktree"}
	if cmd.GroupID == "" || cmd.GroupID == groupSetup || slices.Contains(aboutNoRun, cmd.Name()) {
		return
	}

	usage := "act on the run in the worktree `NAME`"
	if makesWorktree(cmd) {
		usage = "work in the worktree `NAME`, on the branch leopold/NAME, and leave your checkout alone"
	}
	cmd.Flags().String(worktreeFlag, "", usage)
	_ = cmd.RegisterFlagCompletionFunc(worktreeFlag, completeWorktrees) // The flag has just been made.
}

func makesWorktree(cmd *cobra.Command) bool { return cmd.Name() == "run" || cmd.Name() == "plan" }

// enterWorktree acts on --worktree. If args name a file as the SOURCE, it makes that absolute.
func enterWorktree(cmd *cobra.Command, args []string) error {
	flag := cmd.Flags().Lookup(worktreeFlag)
	if flag == nil || !flag.Changed {
		return nil
	}
	name := flag.Value.String()
	here, err := findOwnCheckout()
	if err != nil {
		return err
	}

	there, err := worktree.Find(here, name)
	if err == nil && there.Top == here.Top {
		return nil
	}
	dryRun, _ := cmd.Flags().GetBool("dry-run") // Most commands have no such flag.
	switch missing := errors.Is(err, worktree.ErrNotFound); {
	case dryRun && missing:
		return nil // The worktree would get the brief that is here.
	case !dryRun && makesWorktree(cmd) && (missing || err == nil):
		there, err = openWorktree(cmd, here, worktree.Request{Name: name, OwnMission: len(args) > 0}, missing)
	}
	if err != nil {
		return refuse(err)
	}

	if makesWorktree(cmd) && len(args) == 1 && disk.Exists(args[0]) {
		if args[0], err = filepath.Abs(args[0]); err != nil {
			return refuse(err)
		}
	}
	return worktree.Enter(cmd.Context(), here, there)
}

func openWorktree(
	cmd *cobra.Command, here project.Project, request worktree.Request, isNew bool,
) (project.Project, error) {
	// A plan that cannot run leaves no worktree behind.
	if isNew && !request.OwnMission {
		if _, err := findProject(); err != nil {
			return project.Project{}, err
		}
		if _, err := brief.LoadPlan(here); err != nil {
			return project.Project{}, err
		}
	}

	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()
	request.Tell = func(line string) { cmd.PrintErrln(text.Safe(line)) }
	there, err := worktree.Open(ctx, here, request)
	if err != nil || cmd.Name() != "run" {
		return there, err
	}
	return there, worktree.MoveTokens(here, there)
}

// findOwnCheckout returns the checkout around the working directory, which need have no brief.
// It refuses the workers of any run in that repository.
func findOwnCheckout() (project.Project, error) {
	p, err := project.Find(".")
	if err != nil && !errors.Is(err, project.ErrNoBrief) {
		return p, refuse(err)
	}

	if root, isWorker := project.WorkerRoot(); isWorker && root != "" {
		if ofRun, _ := project.Find(root); ofRun.CommonDir == p.CommonDir {
			return p, refuse(errors.New("worktrees are for the person who started the run, not for its workers"))
		}
	}
	return p, nil
}

// advise aims the commands that a message suggests at the worktree that this process is in, if it is in one.
func advise(message string) string {
	p, _ := project.Find(".") // Outside a project there is no worktree.
	return p.Worktree.Advise(message)
}

func completeWorktrees(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	here, _ := project.Find(".") // Whatever goes wrong, there is nothing to offer.
	all, _ := workspace.Worktrees(here)

	var names []string
	for _, p := range all {
		names = append(names, p.Worktree.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func newWorktreeCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "worktree",
		GroupID: groupChanges,
		Short:   "List or remove the worktrees that run --worktree made",
	}
	cmd.AddCommand(newWorktreeListCmd(), newWorktreeRemoveCmd())
	return cmd
}

func newWorktreeListCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "Show each worktree's name, branch and directory",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			here, err := findOwnCheckout()
			if err != nil {
				return err
			}
			all, err := workspace.Worktrees(here)
			if err != nil {
				return err
			}

			if len(all) == 0 {
				cmd.PrintErrln("There are none. `leopold run --worktree NAME` makes one.")
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, p := range all {
				fmt.Fprintf(table, "%s\t%s\t%s\n", p.Worktree.Name, p.Worktree.Branch(), text.Plain(p.Root))
			}
			return table.Flush()
		},
	}
}

func newWorktreeRemoveCmd() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Delete a worktree, and keep its branch",
		Long: `Delete a worktree with its brief and the records of its runs. Its branch stays.
It refuses while a run is live there, or if work would be lost.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeWorktrees,
		RunE: func(cmd *cobra.Command, args []string) error {
			here, err := findOwnCheckout()
			if err != nil {
				return err
			}
			p, err := worktree.Find(here, args[0])
			if err == nil {
				err = worktree.Remove(cmd.Context(), p, force)
			}
			if err != nil {
				return refuse(err)
			}

			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Removed the worktree. The branch %s stays.\n", p.Worktree.Branch())
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "delete uncommitted and unfinished work too")
	return cmd
}
