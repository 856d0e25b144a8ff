package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/conduct/panel"
	"leopold/internal/git"
	"leopold/internal/launch"
	"leopold/internal/markdown"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

const (
	// mostRepairs is how often a draft that cannot run is sent back.
	mostRepairs   = 2
	mostQuestions = 5
	// filesShown is how many of the project's files the drafter is given, which saves it a turn or two of looking.
	filesShown = 400
)

// A drafter is the role, ready to be asked. It has the run lock.
type drafter struct {
	launch *launch.Launch
	solo   *panel.Solo
	// commission is the part that every question to it has.
	commission role.Commission
}

// openDrafter finds all that is wrong with the request, the kept files and the agent before a model is called.
func (a *Author) openDrafter(ctx context.Context) (*drafter, error) {
	commission, err := commissionFor(ctx, a.request)
	if err != nil {
		return nil, err
	}

	l, err := a.readKept()
	if err != nil {
		return nil, err
	}
	commission.Checks = l.Brief.Checks

	if err := l.Open(ctx); err != nil {
		return nil, err
	}
	solo, err := l.Solo(ctx)
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return &drafter{launch: l, solo: solo, commission: commission}, nil
}

func commissionFor(ctx context.Context, r Request) (role.Commission, error) {
	c := role.Commission{
		Sentence: r.Source.Sentence,
		Issue:    r.Source.Issue,
		Root:     r.Project.Root,
	}
	c.Detected, _ = detectChecks(r) // The drafter is told if it names one that cannot run.
	if file := r.Source.File; file != nil {
		c.Document = &role.Source{Name: file.Path, Text: text.Safe(markdown.Decode(file.Content))}
		if len(c.Document.Text) > maxRequest {
			return c, fmt.Errorf("%s is over %d KiB, which is too much to draft from; split it into several missions",
				file.Name, maxRequest>>10)
		}
	}
	if within, err := filepath.Rel(r.Project.Root, r.Dir); err == nil && within != "." {
		c.Within = within
	}

	var err error
	c.Files, c.FileCount, err = topFiles(ctx, r.Project)
	return c, err
}

// topFiles returns the project's files that are nearest its root, and how many it has in all.
func topFiles(ctx context.Context, p project.Project) (top []string, count int, err error) {
	byDepth := func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) }
	keepTop := func() {
		slices.SortStableFunc(top, byDepth)
		top = top[:min(len(top), filesShown)]
	}
	visit := func(file string) {
		count++
		if top = append(top, text.Line(file, 200)); len(top) == 10*filesShown {
			keepTop()
		}
	}

	err = git.Runner{Dir: p.Root}.EachRecord(ctx, visit,
		"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":!"+project.DirName)
	if err != nil {
		return nil, 0, fmt.Errorf("list the project's files: %w", err)
	}
	keepTop()
	slices.Sort(top)
	return top, count, nil
}

// draft asks the drafter until it gives a brief that could run, and makes that the proposal.
func (a *Author) draft(ctx context.Context, previous string) (err error) {
	if a.drafter == nil {
		if a.drafter, err = a.openDrafter(ctx); err != nil {
			return err
		}
	}
	c := a.drafter.commission
	c.Previous = previous
	c.MayAsk = a.request.Ask != nil && a.proposal == nil

	for repairs := 0; ; {
		c.Said = a.said
		d, err := a.ask(ctx, c)
		if err != nil {
			return err
		}
		encoded, _ := json.MarshalIndent(d, "", " ") // Strings and numbers always encode.
		c.Previous = string(encoded)
		c.Problem = ""

		if c.MayAsk {
			answered, err := a.putQuestions(ctx, d.Questions)
			if err != nil {
				return err
			}
			// A drafter that could not begin without its answers may need one more.
			c.MayAsk = answered && len(d.Items) == 0
			if answered {
				continue
			}
		}

		problem := a.take(ctx, d)
		if problem == nil {
			return nil
		}
		if repairs++; repairs > mostRepairs || len(d.Items) == 0 && len(d.Questions) > 0 {
			return unusable(d, problem)
		}
		c.Problem = problem.Error()
	}
}

func unusable(d role.Draft, problem error) error {
	message := []string{fmt.Sprintf("the draft cannot be run: %v", problem)}
	if len(d.Items) == 0 {
		for _, question := range oneLineEach(d.Questions) {
			message = append(message, "The drafter says: "+question)
		}
	}
	return errors.New(strings.Join(append(message, "Try again, and say more of what you want"), "\n"))
}

func (a *Author) ask(ctx context.Context, c role.Commission) (d role.Draft, err error) {
	show, done := a.request.Watch(a.drafter.launch.Agent().Billing.Description)
	defer done()

	err = a.drafter.solo.Do(ctx, show, func(ctx context.Context, p *panel.Panel) error {
		answer, err := panel.Ask(ctx, p, role.Propose(c))
		if err == nil && answer.Missing != "" {
			err = errors.New(answer.Missing)
		}
		d = answer.Reply
		return err
	})
	return d, err
}

// putQuestions reports whether the person had anything to say.
func (a *Author) putQuestions(ctx context.Context, questions []string) (answered bool, err error) {
	questions = oneLineEach(questions)
	for _, question := range questions[:min(len(questions), mostQuestions)] {
		answer, err := a.request.Ask(ctx, question)
		if err != nil {
			return false, err
		}
		if answer != "" {
			a.said = append(a.said, role.Remark{Question: question, Words: answer})
			answered = true
		}
	}
	return answered, nil
}

// take makes a draft the proposal, or says why it cannot be one.
func (a *Author) take(ctx context.Context, d role.Draft) error {
	r := a.request
	drafted, err := writePlan(d.Items)
	if err != nil {
		return err
	}

	own := terms{lanes: lanesFor(ctx, drafted), budget: budgetFor(drafted, a.drafter.launch.Clients())}
	for _, check := range d.Checks {
		check = clean(check)
		if check == "" || slices.Contains(a.drafter.commission.Checks, check) {
			continue
		}
		if err := checkCommand(r.Project, check); err != nil {
			return err
		}
		own.checks = append(own.checks, check)
	}

	proposal, err := a.propose(string(drafted.Source()), draftedMission(r.Project, r.Source, d, a.said), own)
	if err != nil {
		return err
	}
	proposal.Drafted = true

	if a.proposal != nil {
		if err := a.proposal.carryEdits(proposal); err != nil {
			proposal.discard()
			return err
		}
	}
	a.proposal.discard()
	a.proposal = proposal
	return nil
}
