package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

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
		Short: "Add Leopold's skills and hooks to Claude Code",
		Long: `Add the /leopold-* skills and their hooks to Claude Code's config directory
(CLAUDE_CONFIG_DIR, else ~/.claude). The hooks do nothing outside a session that
has started a run. ` + "`leopold run`" + ` works without any of this.

Your settings keep their content and form, a skill that you edited is kept, and
` + "`leopold uninstall`" + ` undoes it all. If the original Leopold is installed, you
are asked whether to set it aside.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.install(cmd); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "\nNext: check the set-up with `leopold doctor`, "+
				"then type /leopold-brief in a new Claude Code session.")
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

func (o *installOptions) install(cmd *cobra.Command) error {
	in, err := inspectInstallation()
	if err != nil {
		return err
	}
	binary, err := install.StablePath()
	if err != nil {
		return refuse(err)
	}
	if in.Original.Replaceable() {
		if err := o.offerToReplace(cmd, in); err != nil {
			return err
		}
	}

	// gstack goes first because it can be refused or fail, and then nothing is left installed.
	if o.withGstack {
		gstack := extensionNamed("gstack")
		if err := (extensionAction{plan: gstack.Install, asks: true}).run(cmd, gstack, o.yes); err != nil {
			return err
		}
		if in, err = inspectInstallation(); err != nil {
			return err
		}
	}

	done, err := in.Install(install.Request{Binary: binary, Version: buildVersion(), Force: o.force})
	if err != nil {
		return refuseIfReadOnly(err)
	}
	printInstalled(cmd.OutOrStdout(), in, binary, done)
	return nil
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

func inspectInstallation() (*install.Installation, error) {
	if err := checkMayChangeSetup(); err != nil {
		return nil, err
	}
	in, err := install.Inspect(install.ConfigDir())
	if err != nil {
		return nil, refuse(err)
	}
	return in, nil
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
		fmt.Fprintf(out, "  skills  /%s\n", strings.Join(done.Written, " /"))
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
	if remedy := install.PathRemedy(binary); remedy != "" {
		fmt.Fprintf(out, "The skills call `leopold`, which is not this binary: %s.\n", remedy)
	}
}
