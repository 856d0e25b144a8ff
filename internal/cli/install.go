package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/install"
	"leopold/internal/claudecode/install/settings"
	"leopold/internal/project"
	"leopold/internal/text"
)

func newInstallCmd() *cobra.Command {
	var options installOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Add Leopold's skills to Claude Code and Codex",
		Long: `Add the /leopold-* skills and their hooks to Claude Code's config directory
(CLAUDE_CONFIG_DIR, else ~/.claude). The hooks do nothing outside a session that
has started a run. ` + "`leopold run`" + ` works without any of this.
Where Codex is installed, it gets the skills that need no hook, in CODEX_HOME.

Your settings keep their content and form, a skill that you edited is kept, and
` + "`leopold uninstall`" + ` undoes it all. If the original Leopold is installed, you
are asked whether to set it aside.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			first, err := options.install(cmd)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "\nNext: check the set-up with `leopold doctor`, "+
				"then type %s in a new session.\n", first.Invocation("leopold-brief"))
			return nil
		},
	}
	options.bind(cmd)
	cmd.Flags().BoolVar(&options.withGstack, "with-gstack", false, "also install the gstack skills")
	return cmd
}

type installOptions struct{ force, yes, withGstack bool }

func (o *installOptions) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.force, "force", false, "replace skills that you edited, keeping your copies aside")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "answer yes to every question")
}

// install returns the first of the installations that it has made.
func (o *installOptions) install(cmd *cobra.Command) (*install.Installation, error) {
	all, err := inspectInstallations()
	if err != nil {
		return nil, err
	}
	binary, err := install.StablePath()
	if err != nil {
		return nil, refuse(err)
	}
	if all[0].Original.Replaceable() {
		if err := o.offerToReplace(cmd, all[0]); err != nil {
			return nil, err
		}
	}

	// gstack goes first because it can be refused or fail, and then nothing is left installed.
	if o.withGstack {
		gstack := extensionNamed("gstack")
		if err := (extensionAction{plan: gstack.Install, asks: true}).run(cmd, gstack, o.yes); err != nil {
			return nil, err
		}
		if all, err = inspectInstallations(); err != nil {
			return nil, err
		}
	}

	out := cmd.OutOrStdout()
	for _, in := range all {
		done, err := in.Install(install.Request{Binary: binary, Version: buildVersion(), Force: o.force})
		if err != nil {
			return nil, refuseIfReadOnly(err)
		}
		printInstalled(out, in, binary, done)
	}
	if remedy := install.PathRemedy(binary); remedy != "" {
		fmt.Fprintf(out, "The skills call `leopold`, which is not this binary: %s.\n", remedy)
	}
	return all[0], nil
}

// checkMayChangeSetup must pass before anything is installed or removed.
func checkMayChangeSetup() error {
	if _, isWorker := project.WorkerRoot(); isWorker {
		return refuse(errors.New("only the person who started the run may change Claude Code's set-up, " +
			"not its workers"))
	}
	if err := install.CheckConfigDir(); err != nil {
		return refuse(err)
	}
	return nil
}

// refuseIfReadOnly gives read-only settings the status that says nothing changed. They are the first thing written.
func refuseIfReadOnly(err error) error {
	if errors.Is(err, settings.ErrReadOnly) {
		return refuse(err)
	}
	return err
}

func inspectInstallations() ([]*install.Installation, error) {
	if err := checkMayChangeSetup(); err != nil {
		return nil, err
	}
	all, err := install.InspectAll()
	if err != nil {
		return nil, refuse(err)
	}
	return all, nil
}

func (o *installOptions) offerToReplace(cmd *cobra.Command, in *install.Installation) error {
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, "The original Leopold is installed here, and the two would fight over every run:")
	for _, hook := range in.Original.Hooks {
		fmt.Fprintf(out, "  hook   %s: %s\n", text.Line(hook.Event, 40), text.Line(text.Mask(hook.Command), 160))
	}
	for _, name := range in.Original.Skills {
		fmt.Fprintf(out, "  skill  /%s\n", text.Line(name, 80))
	}

	fmt.Fprintf(out, "Leopold will replace these. They are kept in %s, and `leopold uninstall` puts them back.\n",
		in.AsideDir())
	if err := confirm(cmd, o.yes); err != nil {
		return refuse(err)
	}
	return nil
}

func printInstalled(out io.Writer, in *install.Installation, binary string, done install.Installed) {
	if done.HooksChanged || len(done.Written) > 0 {
		fmt.Fprintf(out, "Installed Leopold %s in %s\n", buildVersion(), in.Dir)
	} else {
		fmt.Fprintf(out, "Leopold %s is already installed in %s\n", buildVersion(), in.Dir)
	}
	if len(done.Written) > 0 {
		fmt.Fprint(out, "  skills ")
		for _, name := range done.Written {
			fmt.Fprint(out, " ", in.Invocation(name))
		}
		fmt.Fprintln(out)
	}
	if done.HooksChanged {
		fmt.Fprintf(out, "  hooks   in settings.json, which run %s\n", binary)
	}
	if len(done.SetAside) > 0 {
		fmt.Fprintf(out, "Set aside %s in %s\n", text.Count(len(done.SetAside), "skill"), in.AsideDir())
	}

	for _, skill := range done.Kept {
		fmt.Fprintf(out, "Kept your edited %s; `leopold update --force` sets it aside for Leopold's own.\n", skill.Path)
	}
	for _, plugin := range in.Original.Plugins {
		fmt.Fprintf(out, "The original Leopold's plugin would fight these hooks: run `claude plugin uninstall %s`.\n",
			text.Line(plugin, 80))
	}
}
