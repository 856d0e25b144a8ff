package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/proc"
	"leopold/internal/view/dashboard"
)

func newWatchCmd() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:     "watch",
		GroupID: groupSee,
		Short:   "Follow the run in a browser",
		Long: `Serve this project's dashboard on 127.0.0.1 until Ctrl-C. It shows the plan, the lanes,
each item's work and diff, the decisions and the spend, for a live run or the last one.

From it you can answer a question, steer and stop. It cannot start a run or unlock git,
and closing it leaves the run alone.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}
			d, err := dashboard.Listen(p, int(port))
			if err != nil {
				return refuse(fmt.Errorf("%w; choose another with `leopold watch --port N`, "+
					"or any free one with --port 0", err))
			}

			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()
			fmt.Fprintf(cmd.OutOrStdout(), "The dashboard is at %s\nCtrl-C closes it, and leaves the run alone.\n",
				d.URL())
			return d.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", dashboard.DefaultPort, "listen on port `N`; 0 takes any free one")
	return cmd
}
