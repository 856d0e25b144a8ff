package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
)

func newUninstallCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Take Leopold's skills and hooks out of Claude Code and Codex",
		Long: `Remove what ` + "`leopold install`" + ` added and put back what it replaced. Where nothing
else has changed settings.json, it comes back byte for byte. Skills that you
edited, extensions, your projects' briefs and this binary all stay.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := inspectInstallations()
			if err != nil {
				return err
			}
			if insession.AnyClaim() {
				return refuse(errors.New("a Claude Code session is running a plan, and the hooks are its lock; " +
					"stop the run or close that session first"))
			}

			for _, in := range all {
				done, err := in.Uninstall()
				if err != nil {
					return refuseIfReadOnly(err)
				}
				printUninstalled(cmd.OutOrStdout(), in, done)
			}
			return nil
		},
	}
}

func printUninstalled(out io.Writer, in *install.Installation, done install.Uninstalled) {
	if removed := done.Removed.String(); removed != "" {
		fmt.Fprintf(out, "Removed %s from %s\n", removed, in.Dir)
	} else {
		fmt.Fprintf(out, "Leopold is not installed in %s\n", in.Dir)
	}
	if putBack := done.PutBack.String(); putBack != "" {
		fmt.Fprintf(out, "Put back %s that the install had replaced.\n", putBack)
	}

	for _, skill := range done.Kept {
		fmt.Fprintf(out, "Kept your edited %s\n", skill.Path)
	}
	if disk.Exists(in.AsideDir()) {
		fmt.Fprintf(out, "Earlier copies of your skills remain in %s\n", in.AsideDir())
	}
}
