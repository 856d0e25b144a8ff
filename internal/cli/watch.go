package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/proc"
	"leopold/internal/view/dashboard"
)

func newWatchCmd() *cobra.Command {
	var port uint16
	var open bool
	cmd := &cobra.Command{
		Use:     "watch",
		GroupID: groupSee,
		Short:   "Follow the run and review its work in a browser",
		Long: `Serve this project's dashboard on 127.0.0.1 until Ctrl-C. It shows the plan, the lanes,
each item's work and diff, the decisions and the spend, for a live run or the last one.

From it you can answer a question, steer and stop, and review each finished item: comment on
its lines for one revision, or undo it. It cannot start a run or unlock git, and closing it
leaves the run alone. It opens only with the key in the address that is printed.`,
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

			d.AskAboutWorkflows(func() bool { return insession.WorkflowRuns(p) })

			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()
			const opening = "The dashboard is at %s\nCtrl-C closes it, and leaves the run alone.\n"
			if open {
				fmt.Fprintf(cmd.OutOrStdout(), opening, d.Origin()+", for the browser that opens now.")
				return serveAndOpen(ctx, d)
			}
			fmt.Fprintf(cmd.OutOrStdout(), opening, d.URL())
			return d.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", dashboard.DefaultPort, "listen on port `N`; 0 takes any free one")
	cmd.Flags().BoolVar(&open, "open", false, "open it in your browser, or in $BROWSER, and print no key")
	return cmd
}

// serveAndOpen gives up if no browser starts, since nobody else has the key.
func serveAndOpen(ctx context.Context, d *dashboard.Dashboard) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	failed := make(chan error, 1)
	go func() {
		err := openInBrowser(d.OneUseURL())
		select {
		case <-d.Visited(): // The opener was the browser itself, and how that ended is no matter.
		default:
			if err != nil {
				failed <- refuse(fmt.Errorf("open a browser: %w; run `leopold watch` and open its address", err))
				cancel()
			}
		}
	}()

	err := d.Serve(ctx)
	select {
	case err = <-failed:
	default:
	}
	return err
}

// openInBrowser may return only when the browser ends. The browser is the person's, so nothing here stops it.
func openInBrowser(address string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	chosen, _, _ := strings.Cut(os.Getenv("BROWSER"), ":") // It may list several.

	// A pipe would break when this process ends, and could take the browser with it.
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer nowhere.Close()

	browser, err := proc.Start(proc.Command{Name: cmp.Or(chosen, opener), Args: []string{address}, Stderr: nowhere})
	if err != nil {
		return err
	}
	return browser.Wait()
}
