package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/draft"
	"leopold/internal/git"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/chart"
	"leopold/internal/view/feed"
	"leopold/internal/view/live"
)

// A review shows the person a proposed brief, and has it changed until they take it or leave it.
type review struct {
	cmd    *cobra.Command
	author *draft.Author
	toRun  bool
}

// A verdict is how a review ends well.
type verdict int

const (
	accepted verdict = iota
	// savedForLater writes the brief and starts no run.
	savedForLater
)

// hold returns errDeclined if the person leaves the brief.
func (r review) hold(ctx context.Context) (verdict, error) {
	problem := r.show()
	for {
		if problem != nil {
			r.complain(problem)
		}
		_ = r.say("\n" + r.choices()) // A terminal that is gone fails the question too.
		answer, err := live.Ask(ctx, os.Stdin, os.Stdout, "› ")
		if err != nil {
			return accepted, err
		}

		switch strings.ToLower(answer) {
		case "y", "yes":
			if _, problem = r.author.Proposal().Preview(); problem == nil {
				return accepted, nil
			}
		case "s", "save":
			if _, problem = r.author.Proposal().Preview(); problem == nil {
				return savedForLater, nil
			}
		case "n", "no", "q", "quit":
			return accepted, errDeclined
		default:
			problem = r.change(ctx, answer)
		}
		if ctx.Err() != nil {
			return accepted, context.Cause(ctx)
		}
	}
}

func (r review) choices() string {
	p := feed.NewPrinter(r.cmd.OutOrStdout())
	key := func(letter, does string) string { return p.Paint(feed.Opening, letter) + " " + does }

	ends := []string{key("y", "keep this brief"), key("n", "discard it")}
	if r.toRun {
		ends = []string{key("y", "start the run"), key("s", "save it for later"), key("n", "discard it")}
	}
	edits := []string{key("e", "edit the plan"), key("m", "the mission"), key("c", "the checks and limits")}
	return strings.Join(ends, " · ") + "\n" + strings.Join(edits, " · ") + "\nOr say what to change."
}

// change does what the answer asks for, and shows the result.
func (r review) change(ctx context.Context, answer string) (err error) {
	// Anything shorter is more likely a slip than worth a new draft.
	const shortestChange = 6

	proposal := r.author.Proposal()
	switch strings.ToLower(answer) {
	case "e", "edit":
		err = edit(ctx, proposal.Path(project.Plan))
	case "m", "mission":
		err = edit(ctx, proposal.Path(project.Mission))
	case "c", "checks":
		err = edit(ctx, proposal.Path(proposal.GuardrailsFile()))
	default:
		if len(answer) < shortestChange {
			return nil
		}
		err = r.author.Change(ctx, answer)
	}

	if err != nil {
		return err
	}
	return r.show()
}

// edit opens a file in the person's editor, which is a command line for the shell, as it is for git.
func edit(ctx context.Context, path string) error {
	gits, _ := git.Runner{}.Text(ctx, "var", "GIT_EDITOR") // It has none on a dumb terminal.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), gits, "vi")

	// A Ctrl-C meanwhile is the editor's to handle.
	err := proc.Run(context.WithoutCancel(ctx), proc.Command{
		Name:       "/bin/sh",
		Args:       []string{"-c", editor + ` "$@"`, editor, path},
		Foreground: true,
		Stdin:      os.Stdin,
		Stdout:     os.Stdout,
		Stderr:     os.Stderr,
	})
	if err != nil {
		return fmt.Errorf("run your editor, %s: %w; name another in EDITOR", editor, err)
	}
	return nil
}

// show prints the mission, the plan, the limits and the checks, or returns why they could not run.
func (r review) show() error {
	proposal := r.author.Proposal()
	l, err := proposal.Preview()
	if err != nil {
		return err
	}

	p := feed.NewPrinter(r.cmd.OutOrStdout())
	planned, _ := l.Plan()
	var parts []string
	if proposal.Drafted {
		parts = append(parts, "\n"+chart.Prose(p, proposal.Aims()), chart.InFull(p, planned))
	} else {
		parts = append(parts, chart.Text(planned, nil, l.Brief.Settings.Parallel))
	}

	parts = append(parts, p.Block(feed.Neutral, text.Safe(strings.Join(l.Describe(), "\n")), 0))
	notes := proposal.Notes
	if spent := r.author.Spending(); spent != (journal.Spending{}) {
		notes = append([]string{"Drafting has cost " + spent.Cost() + "."}, notes...)
	}
	if len(notes) > 0 {
		parts = append(parts, p.Block(feed.Neutral, text.Safe(strings.Join(notes, "\n")), 0))
	}

	_, err = fmt.Fprint(r.cmd.OutOrStdout(), strings.Join(parts, "\n"))
	printWarnings(r.cmd, l.Warnings())
	return err
}

// accept puts the brief in place.
func (r review) accept(request draft.Request, starting bool) error {
	notes, err := r.author.Accept()
	if err != nil {
		return refuse(err)
	}

	written := "The brief is in " + request.Project.Dir() + "."
	if !starting {
		// Without the flag, the person's code could go to another agent than the one that they chose.
		command := "leopold run"
		if chosen := request.Options.Settings.Value("agent"); chosen != "" {
			command += " --agent " + chosen
		}
		written += advise(" Start it with `" + command + "`.")
	}
	return r.say("\n" + text.Plain(strings.Join(append(notes, written), "\n")))
}

func (r review) say(line string) error {
	_, err := fmt.Fprintln(r.cmd.OutOrStdout(), line)
	return err
}

func (r review) complain(problem error) {
	r.cmd.PrintErr("\n" + feed.NewPrinter(os.Stderr).Block(feed.Bad, text.Safe(problem.Error()), 0))
}
