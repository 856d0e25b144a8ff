package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/disk"
	"leopold/internal/draft"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
	"leopold/internal/view/live"
)

// A briefing is how `plan` and `run` make a brief from a SOURCE.
type briefing struct {
	options               *launch.Options
	yes, replace, redraft bool
	// toRun says that a run is to follow, and dryRun that the brief is only to be shown.
	toRun, dryRun bool
}

func (b *briefing) bindFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&b.yes, "yes", "y", false, "accept the plan from SOURCE without asking")
	flags.BoolVar(&b.replace, "replace", false, "archive the current plan even if it is not finished")
	flags.BoolVar(&b.redraft, "draft", false, "have a model draft the plan even from a file that has checkboxes")
}

func newPlanCmd() *cobra.Command {
	b := briefing{options: &launch.Options{}}
	cmd := &cobra.Command{
		Use:     "plan SOURCE",
		GroupID: groupRun,
		Short:   "Write a plan from a sentence, a file or a GitHub issue",
		Long: `Write a plan in .leopold/ and show it. A file with checkboxes is taken as it is.
From anything else, a model reads the repository and drafts the plan.

On a terminal you answer its few questions. Then you accept the draft, edit it,
or say what to change. Nothing is written until you accept.

A finished plan is archived first, and its items can still be committed.
Your charter and guardrails stay.`,
		Example: `  leopold plan "add CSV export"
  leopold plan docs/tasks.md
  leopold plan "#12"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`give a sentence, a file or an issue; put "#12" in quotes, or the shell drops it`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := b.write(cmd, args)
			return err
		},
	}
	b.bindFlags(cmd)
	bindPayer(cmd, b.options)
	return cmd
}

// write makes the brief, and reports whether its run is to start.
func (b *briefing) write(cmd *cobra.Command, args []string) (start bool, err error) {
	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()

	request, err := b.request(ctx, cmd, strings.Join(args, " "))
	switch {
	case err != nil:
		return false, leftAsItWas(ctx, err)
	case request.Source.IsPlanOf(request.Project) && !request.NeedsDrafter():
		return b.takePlanInPlace(cmd)
	}
	if err := b.checkAllowed(request); err != nil {
		return false, refuse(err)
	}

	author, err := draft.Begin(ctx, request)
	if err != nil {
		return false, leftAsItWas(ctx, err)
	}
	defer author.Close()

	// A checklist is the person's own, so only a run needs their word on it.
	verdict := accepted
	r := review{cmd: cmd, author: author, toRun: b.toRun}
	if request.Ask != nil && !b.dryRun && (b.toRun || request.NeedsDrafter()) {
		verdict, err = r.hold(ctx)
	} else {
		err = r.show()
	}
	if err != nil {
		return false, leftAsItWas(ctx, err)
	}
	if b.dryRun {
		return false, r.say("\nThis was a dry run, and nothing was written.")
	}

	start = b.toRun && verdict == accepted
	return start, r.accept(request, start)
}

func (b *briefing) request(ctx context.Context, cmd *cobra.Command, words string) (draft.Request, error) {
	p, err := findOwnProject()
	if err != nil && !errors.Is(err, project.ErrNoBrief) {
		return draft.Request{}, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return draft.Request{}, fmt.Errorf("find the working directory: %w", err)
	}

	request := draft.Request{
		Project: p,
		Dir:     disk.Resolve(dir),
		Replace: b.replace,
		Redraft: b.redraft,
		Options: *b.options,
		Watch:   drafterWatcher(cmd),
	}
	if canAsk() && !b.yes {
		request.Ask = askForDrafter
	}
	request.Source, err = draft.ReadSource(ctx, p, words)
	return request, err
}

func (b *briefing) checkAllowed(request draft.Request) error {
	switch {
	case b.dryRun && request.NeedsDrafter():
		return errors.New("a dry run calls no model, and this needs one; `leopold plan` drafts and runs nothing")
	case b.toRun && !b.dryRun && !b.yes && request.Ask == nil:
		return errors.New("there is no terminal on which to show you the brief first; add --yes to run it unseen, " +
			"or write it with `leopold plan` and then start it with `leopold run`")
	default:
		return insession.CheckNoWorkflow(request.Project)
	}
}

// takePlanInPlace is write for a SOURCE that is the plan already.
func (b *briefing) takePlanInPlace(cmd *cobra.Command) (start bool, err error) {
	if b.toRun {
		return true, nil
	}
	l, err := readLaunch(*b.options)
	if err != nil {
		return false, err
	}
	return false, preview(cmd, l)
}

// leftAsItWas gives its exit status to whatever ended a briefing before anything was written.
func leftAsItWas(ctx context.Context, err error) error {
	stop, stopped := errors.AsType[*journal.StopError](err)
	switch {
	case ctx.Err() != nil:
		return &exitError{code: proc.SignalStatus(ctx), cause: fmt.Errorf("interrupted; %w", errDeclined)}
	case errors.Is(err, errDeclined):
		return err
	case stopped:
		return &exitError{code: stop.Reason.ExitCode(), cause: fmt.Errorf("no brief was drafted: %w", err)}
	default:
		return refuse(err)
	}
}

// drafterWatcher shows the drafter's progress, and the first time who pays for it.
func drafterWatcher(cmd *cobra.Command) func(payer string) (func(journal.Event), func()) {
	told := false
	return func(payer string) (func(journal.Event), func()) {
		if !told {
			cmd.PrintErrln("Reading the project and drafting a plan. This uses " + text.Safe(payer) + ".")
			told = true
		}
		spinner := live.Spin(os.Stderr, "Drafting")
		return spinner.Show, spinner.Stop
	}
}

func askForDrafter(ctx context.Context, question string) (string, error) {
	fmt.Print("\n" + feed.NewPrinter(os.Stdout).Block(feed.Opening, "? "+text.Safe(question), 0))
	return live.Ask(ctx, os.Stdin, os.Stdout, "Your answer, or Enter to leave it so › ")
}
