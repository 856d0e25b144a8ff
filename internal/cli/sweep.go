package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/proc"
)

func newSweepCmd() *cobra.Command {
	return &cobra.Command{
		Use:    "sweep MARK [PROCESS...]",
		Short:  "End what a killed run left running",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		Run: func(_ *cobra.Command, args []string) {
			proc.Sweep(proc.Mark(args[0]), proc.ParseIdentities(args[1:])...)
		},
	}
}
