package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/chart"
)

type graphOptions struct {
	file                 string
	json, mermaid, quiet bool
}

func newGraphCmd() *cobra.Command {
	var options graphOptions
	cmd := &cobra.Command{
		Use:     "graph",
		GroupID: groupRun,
		Short:   "Show the plan as Leopold reads it",
		Long: `Show the plan's items and what each waits for, with the critical path and the
speed-up that --parallel could give. It calls no model and writes nothing.
If the plan has an error, it names the line and exits 2.`,
		Example: "  leopold graph\n  leopold graph --plan docs/tasks.md --mermaid",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return options.run(cmd) },
	}

	flags := cmd.Flags()
	flags.StringVar(&options.file, "plan", "", "read this `FILE` in place of .leopold/PLAN.md; it needs no project")
	flags.BoolVar(&options.json, "json", false, "print the nodes and diagnostics as JSON, also if there are errors")
	flags.BoolVar(&options.mermaid, "mermaid", false, "print a Mermaid flowchart")
	flags.BoolVarP(&options.quiet, "quiet", "q", false, "print only what is wrong")
	cmd.MarkFlagsMutuallyExclusive("json", "mermaid", "quiet")
	return cmd
}

func (o graphOptions) run(cmd *cobra.Command) error {
	p, flow, err := o.read()
	if err != nil {
		// With --json, a plan that cannot be read is reported like any other error in it.
		p = &plan.Plan{Diagnostics: []plan.Diagnostic{{Severity: plan.Error, Message: err.Error()}}}
	} else {
		err = p.Err()
	}

	out := cmd.OutOrStdout()
	switch {
	case o.json:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(chart.JSON(p, flow)); err != nil {
			return err
		}
	case err != nil || o.quiet:
	case o.mermaid:
		fmt.Fprint(out, chart.Mermaid(p, flow))
	default:
		fmt.Fprint(out, chart.Text(p, flow, 1))
	}

	printWarnings(cmd, p.Warnings())
	if unfilled := brief.CheckFilledIn(p); unfilled != nil {
		printWarnings(cmd, []string{unfilled.Error()})
	}
	if err != nil {
		return refuse(err)
	}
	return nil
}

func (o graphOptions) read() (*plan.Plan, *plan.Flow, error) {
	if o.file != "" {
		p, err := plan.Read(o.file)
		return p, nil, err
	}

	project, err := findProject()
	if err != nil {
		return nil, nil, err
	}

	// A state that cannot be read is for `run` and `doctor` to report. The plan then reads as a new run would read it.
	state, _ := journal.ReadState(project)
	p, err := journal.ReadPlan(project, state)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = brief.ReadPlan(project) // It says what to do about that.
	}
	if err != nil || state == nil {
		return p, nil, err
	}
	return p, &state.Flow, nil
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", text.Plain(warning))
	}
}
