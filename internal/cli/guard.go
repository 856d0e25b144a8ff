package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

func newGuardCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "guard",
		Short:   "Ask whether a worker may run a command",
		GroupID: groupSee,
	}
	cmd.AddCommand(newGuardCheckCmd())
	return cmd
}

func newGuardCheckCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -- COMMAND",
		Short: "Say whether a worker could run a command here",
		Long: `Say whether a worker could run COMMAND in this directory. It takes account of the
permission files in .leopold/, such as ALLOW_GIT, and of what GUARDRAILS.md allows.
Every file and process that exists now counts as yours.

Nothing is run. The exit status is 0 if the command is allowed and 1 if it is denied.

One argument is read as a whole shell command; several are a program and its arguments.`,
		Example: `  leopold guard check -- git push origin main
  leopold guard check -- npx prisma migrate reset
  leopold guard check -- 'cd build && rm -rf *'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := project.Find(".")
			if err != nil && !errors.Is(err, project.ErrNoBrief) {
				return refuse(err)
			}
			dir, err := os.Getwd()
			if err != nil {
				return refuse(err)
			}

			command := args[0]
			if len(args) > 1 {
				command = shell.Quote(args...)
			}
			site := guard.Site{Project: p, Tokens: guard.ReadTokens(p), Agents: adapters.Profiles()}
			if site.Allowed, err = brief.ReadAllowed(p); err != nil {
				return refuse(err)
			}

			verdict := guard.New(site).Command(dir, command)
			if denial, denied := errors.AsType[*agent.Denial](verdict); denied {
				fmt.Fprintf(cmd.OutOrStdout(), "denied (%s)\n%s\n", denial.Rule, denial.Reason)
				return exitWith(exitFailed)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "allowed")
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
