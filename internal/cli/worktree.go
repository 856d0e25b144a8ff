package cli

import (
	"context"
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
// a visit has moved the process there before it begins.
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

// A visit is a command's stay in the worktree that --worktree names.
type visit struct {
	from project.Project
	// made is set if the worktree was made for a SOURCE, which may yet come to nothing.
	made *project.Project
}

// begin acts on --worktree. If args name a file as the SOURCE, it makes that absolute.
func (v *visit) begin(cmd *cobra.Command, args []string) (err error) {
	flag := cmd.Flags().Lookup(worktreeFlag)
	if flag == nil {
		return nil
	}
	if !flag.Changed {
		pointToWorktrees(cmd, args)
		return nil
	}
	name := flag.Value.String()
	if v.from, err = findOwnCheckout(); err != nil {
		return err
	}

	there, err := worktree.Find(v.from, name)
	if err == nil && there.Top == v.from.Top {
		return nil
	}
	dryRun, _ := cmd.Flags().GetBool("dry-run") // Most commands have no such flag.
	missing := errors.Is(err, worktree.ErrNotFound)
	switch {
	case dryRun && missing:
		return nil // The worktree would get the brief that is here.
	case !dryRun && makesWorktree(cmd) && (missing || err == nil):
		there, err = openWorktree(cmd, v.from, worktree.Request{Name: name, OwnMission: len(args) > 0}, missing)
	}
	if err != nil {
		return refuse(err)
	}
	if missing && len(args) > 0 {
		v.made = &there
	}

	if makesWorktree(cmd) && len(args) == 1 && disk.Exists(args[0]) {
		if args[0], err = filepath.Abs(args[0]); err != nil {
			return refuse(err)
		}
	}
	return worktree.Enter(cmd.Context(), v.from, there)
}

// end removes a new worktree whose brief was refused or declined, so that nothing has changed.
func (v *visit) end(cmd *cobra.Command) {
	if v.made == nil || disk.Exists(v.made.Path(project.Plan)) {
		return
	}
	if err := worktree.Discard(context.Background(), v.from, *v.made); err != nil {
		cmd.PrintErrln("leopold:", text.Safe(err.Error()))
		return
	}
	cmd.PrintErrln("Removed the new worktree and its branch again.")
}

// pointToWorktrees tells a person who has probably left out --worktree.
func pointToWorktrees(cmd *cobra.Command, args []string) {
	if _, isWorker := project.WorkerRoot(); isWorker || makesWorktree(cmd) && len(args) > 0 {
		return
	}
	if here, err := findOwnCheckout(); err == nil {
		if advice := worktree.Elsewhere(here); advice != "" {
			cmd.PrintErrln(text.Safe(advice))
		}
	}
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
