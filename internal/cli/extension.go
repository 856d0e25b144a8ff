package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"leopold/internal/extension"
	"leopold/internal/project"
	"leopold/internal/text"
)

// An extensionAction is something to do with an extension, as a subcommand or from the menu.
type extensionAction struct {
	name, short string
	// asks is set for the actions that wait for a yes.
	asks bool
	// in lists the states in which the menu offers it.
	in  []extension.State
	run func(cmd *cobra.Command, yes bool) error
}

func actionsOf(e extension.Extension) []extensionAction {
	type states = []extension.State
	const absent, broken, stopped, ready = extension.Absent, extension.Broken, extension.Stopped, extension.Ready
	applying := func(plan func() (extension.Change, error), asks bool) func(*cobra.Command, bool) error {
		return func(cmd *cobra.Command, yes bool) error { return applyChange(cmd, plan, yes || !asks) }
	}
	actions := []extensionAction{{"install", "Install it, or mend an installation", true, states{absent, broken}, applying(e.Install, true)}}
	if service, ok := e.(extension.Service); ok {
		actions = append(actions,
			extensionAction{"start", "Start its server", false, states{stopped}, applying(service.Start, false)},
			extensionAction{"stop", "Stop its server", false, states{ready}, applying(service.Stop, false)})
	}
	return append(actions,
		extensionAction{"status", "Say whether it is installed", false, nil, func(cmd *cobra.Command, _ bool) error { return showExtension(cmd, e) }},
		extensionAction{"doctor", "Check that it works", false, states{broken, stopped, ready}, func(cmd *cobra.Command, _ bool) error { return examineExtension(cmd, e) }},
		extensionAction{"update", "Update it to its makers' latest", true, states{stopped, ready}, applying(e.Update, true)},
		extensionAction{"remove", "Remove it, and keep your data", true, states{broken, stopped, ready}, applying(e.Remove, true)})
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
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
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
		RunE:  func(cmd *cobra.Command, _ []string) error { return action.run(cmd, yes) },
	}
	if action.asks {
		cmd.Flags().BoolVarP(&yes, "yes", "y", false, "go ahead without asking")
	}
	if action.name != "install" {
		return cmd
	}
	for _, option := range e.Options() {
		if option.Secret {
			cmd.Long = fmt.Sprintf("%s.\n\nIt asks for %s, or takes it from %s.", action.short, option.Help, option.Variable)
		} else {
			cmd.Flags().StringVar(&option.Value, option.Name, option.Value, option.Help)
		}
	}
	return cmd
}

// installExtension is `leopold NAME install` for other commands.
func installExtension(cmd *cobra.Command, name string, yes bool) error {
	return applyChange(cmd, extensionNamed(name).Install, yes)
}

var errDeclined = errors.New("nothing was changed")

func applyChange(cmd *cobra.Command, plan func() (extension.Change, error), yes bool) error {
	if _, isWorker := project.WorkerRoot(); isWorker {
		return refuse(errors.New("extensions are managed by the person who started the run, not by its workers"))
	}
	change, err := plan()
	if open, ok := errors.AsType[*extension.UnansweredError](err); ok && !yes && canAsk() {
		if err = askOptions(open.Options); err == nil {
			change, err = plan()
		}
	}
	if err != nil {
		return refuse(err)
	}
	out := cmd.OutOrStdout()
	if len(change.Steps) > 0 {
		fmt.Fprintf(out, "Leopold will:\n%s\n", change)
		if err := goAhead(cmd, yes); err != nil {
			return refuse(err)
		}
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	columns, _, _ := term.GetSize(os.Stdout.Fd()) // What is no terminal has no columns.
	if err := change.Apply(ctx, extension.Progress{Out: out, Columns: columns}); err != nil {
		return err
	}
	fmt.Fprintln(out, change.Outcome)
	return nil
}

func canAsk() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

func goAhead(cmd *cobra.Command, yes bool) error {
	if yes {
		return nil
	}
	if !canAsk() {
		return errors.New("there is no terminal to ask on, so nothing was changed; add --yes to go ahead")
	}
	fmt.Fprint(cmd.OutOrStdout(), "Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // The end of input is a no.
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errDeclined
	}
	return nil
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
