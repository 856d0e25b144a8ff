package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"leopold/internal/claudecode/extension"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// An extensionAction is something to do with an extension, as a subcommand or from the menu.
type extensionAction struct {
	name, short string
	// in lists the states in which the menu offers it.
	in []extension.State
	// Exactly one of these is set: an action either plans a change, or only looks.
	plan func() (extension.Change, error)
	look func(*cobra.Command, extension.Extension) error
	// asks is set for the changes that are shown first and wait for a yes.
	asks bool
}

func actionsOf(e extension.Extension) []extensionAction {
	type states = []extension.State
	actions := []extensionAction{{
		name:  "install",
		short: "Install it, or mend an installation",
		in:    states{extension.Absent, extension.Broken},
		plan:  e.Install,
		asks:  true,
	}, {
		name:  "status",
		short: "Say whether it is installed",
		look:  showExtension,
	}, {
		name:  "doctor",
		short: "Check that it works",
		in:    states{extension.Broken, extension.Stopped, extension.Ready},
		look:  examineExtension,
	}}

	if service, ok := e.(extension.Service); ok {
		actions = append(actions, []extensionAction{
			{name: "start", short: "Start its server", in: states{extension.Stopped}, plan: service.Start},
			{name: "stop", short: "Stop its server", in: states{extension.Ready}, plan: service.Stop},
		}...)
	}

	return append(actions, extensionAction{
		name:  "update",
		short: "Update it to its makers' latest",
		in:    states{extension.Stopped, extension.Ready},
		plan:  e.Update,
		asks:  true,
	}, extensionAction{
		name:  "remove",
		short: "Remove it, and keep your data",
		in:    states{extension.Broken, extension.Stopped, extension.Ready},
		plan:  e.Remove,
		asks:  true,
	})
}

func (a extensionAction) run(cmd *cobra.Command, e extension.Extension, yes bool) error {
	if a.look != nil {
		return a.look(cmd, e)
	}
	if err := checkMayChangeSetup(); err != nil {
		return err
	}

	change, err := a.plan()
	if open, ok := errors.AsType[*extension.UnansweredError](err); ok && !yes && canAsk() {
		if err = askOptions(open.Options); err == nil {
			change, err = a.plan()
		}
	}
	if err != nil {
		return refuse(err)
	}

	if a.asks && len(change.Steps) > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Leopold will:\n%s\n", change)
		if err := confirm(cmd, yes); err != nil {
			return refuse(err)
		}
	}
	return applyChange(cmd, change)
}

// extensionNamed takes one of the names in extension.All.
func extensionNamed(name string) extension.Extension {
	all := extension.All()
	return all[slices.IndexFunc(all, func(e extension.Extension) bool { return e.Name() == name })]
}

func newExtensionCmd(name string) *cobra.Command {
	e := extensionNamed(name)
	cmd := &cobra.Command{
		Use:   name,
		Short: "Extension: " + e.About(),
		Long: name + ": " + e.About() + `.

Leopold uses its makers' own installer. Before it installs, updates or removes
anything, it shows the commands that will run and asks.`,
		GroupID: groupSetup,
	}
	for _, action := range actionsOf(e) {
		cmd.AddCommand(newActionCmd(e, action))
	}
	return cmd
}

func newActionCmd(e extension.Extension, action extensionAction) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   action.name,
		Short: action.short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return action.run(cmd, e, yes) },
	}
	if action.asks {
		cmd.Flags().BoolVarP(&yes, "yes", "y", false, "go ahead without asking")
	}
	if action.name != "install" {
		return cmd
	}

	for _, option := range e.Options() {
		if option.Secret {
			cmd.Long = fmt.Sprintf("%s.\n\nIt asks for %s, or takes it from %s.",
				action.short, option.Help, option.Variable)
		} else {
			cmd.Flags().StringVar(&option.Value, option.Name, option.Value, option.Help)
		}
	}
	return cmd
}

func applyChange(cmd *cobra.Command, change extension.Change) error {
	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()

	columns, _, _ := term.GetSize(int(os.Stdout.Fd())) // It is 0 if the output is not a terminal.
	err := change.Apply(ctx, extension.Progress{Out: cmd.OutOrStdout(), Columns: columns})
	switch {
	case err == nil:
		fmt.Fprintln(cmd.OutOrStdout(), change.Outcome)
	case ctx.Err() != nil:
		err = &exitError{code: proc.ExitInterrupted, cause: err}
	}
	return err
}

func showExtension(cmd *cobra.Command, e extension.Extension) error {
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", e.Name(), e.Status())
	return err
}

func examineExtension(cmd *cobra.Command, e extension.Extension) error {
	if err := showExtension(cmd, e); err != nil || e.Status().State == extension.Absent {
		return err
	}

	code := 0
	for _, f := range e.Doctor(cmd.Context()) {
		if f.OK {
			fmt.Fprintf(cmd.OutOrStdout(), "  ok    %s\n", f.Check)
			continue
		}
		code = exitFailed
		detail := strings.ReplaceAll(text.Plain(f.Detail), "\n", "\n    ")
		fmt.Fprintf(cmd.OutOrStdout(), "  FAIL  %s: %s\n        Fix: %s\n", f.Check, detail, f.Remedy)
	}
	return exitWith(code)
}
