package cli

import "github.com/spf13/cobra"

func newUpdateCmd() *cobra.Command {
	var options installOptions
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Bring the installed skills and hooks up to this binary",
		Long: `Install the skills and hooks again from this binary. Run it after you upgrade or
move Leopold. It downloads nothing, and keeps a skill that you edited.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := options.install(cmd)
			return err
		},
	}
	options.bind(cmd)
	return cmd
}
