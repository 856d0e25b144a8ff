package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/project"
	"leopold/internal/role"
)

// A Request asks for a brief.
type Request struct {
	Project project.Project
	// Dir is where the person stands, which in a monorepo says what the work is about.
	Dir    string
	Source Source
	// Replace allows an unfinished mission to be archived.
	Replace bool
	// Redraft sends even a checklist to the drafter.
	Redraft bool
	Options launch.Options

	// Ask puts one of the drafter's questions to the person. No words keep its guess. It is nil if nobody is there.
	Ask func(ctx context.Context, question string) (answer string, err error)
	// Watch is called as the drafter begins to think. Its events go to show, until done is called.
	Watch func(payer string) (show func(journal.Event), done func())
}

// NeedsDrafter reports whether a model will be called.
func (r Request) NeedsDrafter() bool { return r.Redraft || !r.Source.IsChecklist() }

// An Author writes one brief. The project changes only in Accept.
type Author struct {
	request  Request
	last     predecessor
	proposal *Proposal
	// drafter is nil until it is first needed.
	drafter *drafter
	said    []role.Remark
}

// Begin returns an author with a first proposal. The caller closes it.
func Begin(ctx context.Context, r Request) (*Author, error) {
	last, err := readPredecessor(r)
	if err != nil {
		return nil, err
	}

	a := &Author{request: r, last: last}
	if r.NeedsDrafter() {
		err = a.draft(ctx, "")
	} else {
		err = a.adoptChecklist()
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Proposal returns the latest.
func (a *Author) Proposal() *Proposal { return a.proposal }

// Change has the drafter make a new proposal, as the person says. If that fails, the last one stands.
func (a *Author) Change(ctx context.Context, words string) error {
	before := a.said
	a.said = append(slices.Clone(before), role.Remark{Words: words})

	err := a.draft(ctx, a.proposal.String())
	if err != nil {
		a.said = before
	}
	return err
}

// Spending returns what the drafts have used.
func (a *Author) Spending() journal.Spending {
	if a.drafter == nil {
		return journal.Spending{}
	}
	return a.drafter.solo.Spending()
}

// Close discards what was not accepted.
func (a *Author) Close() {
	a.proposal.discard()
	a.dismissDrafter()
}

func (a *Author) dismissDrafter() {
	if a.drafter != nil {
		_ = a.drafter.launch.Close() // It wrote no journal, and the system frees its lock in any case.
		a.drafter = nil
	}
}

func (a *Author) adoptChecklist() error {
	file := a.request.Source.File
	checklist, notes := Adopt(file.Checklist)
	if err := errors.Join(checklist.Err(), brief.CheckFilledIn(checklist)); err != nil {
		return err
	}
	if checklist.Open() == 0 {
		return fmt.Errorf("every box in %s is ticked, so there is nothing to do", file.Name)
	}

	for _, item := range checklist.Items {
		if item.Steps > maxSteps && !item.Done {
			notes = append(notes, fmt.Sprintf("Item %d has %d steps, which is much for one worker. "+
				"With --draft, a model cuts the work anew.", item.Number, item.Steps))
		}
	}

	kept, err := a.readKept()
	if err != nil {
		return err
	}
	var own terms
	if len(kept.Brief.Checks) == 0 {
		var leftOut []string
		own.checks, leftOut = detectChecks(a.request)
		notes = append(notes, leftOut...)
	}
	proposal, err := a.propose(string(checklist.Source()), checklistMission(a.request.Project, file), own)
	if err != nil {
		return err
	}
	proposal.Notes = notes
	a.proposal = proposal
	return nil
}

// readKept returns a launch of only the files that the project keeps, or what is wrong with those.
func (a *Author) readKept() (*launch.Launch, error) {
	kept, err := stage(a.request, a.last.kept, nil)
	if err != nil {
		return nil, err
	}
	defer kept.discard()
	return launch.ReadProposed(a.request.Project, kept.staged, a.request.Options)
}

func (a *Author) keeps(file project.File) bool { return slices.Contains(a.last.kept, file) }

// propose stages a brief, and makes sure that it could run. What the person has written is never replaced.
func (a *Author) propose(plan, mission string, own terms) (*Proposal, error) {
	written := files{project.Plan: plan}
	if !a.keeps(project.Mission) {
		written[project.Mission] = mission
	}
	switch {
	case !a.keeps(project.Guardrails):
		written[project.Guardrails] = own.write(project.Guardrails)
	case !own.isZero():
		written[project.MissionGuardrails] = own.write(project.MissionGuardrails)
	}

	proposal, err := stage(a.request, a.last.kept, written)
	if err != nil {
		return nil, err
	}
	if _, err := proposal.Preview(); err != nil {
		proposal.discard()
		return nil, err
	}
	return proposal, nil
}

// Accept archives the last mission and puts the proposal in its place. It says what became of the last.
func (a *Author) Accept() (notes []string, err error) {
	if _, err := a.proposal.Preview(); err != nil {
		return nil, err
	}

	a.dismissDrafter()
	p := a.request.Project
	j, err := journal.Open(p)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.Close()) }()

	// The person may have taken long to decide.
	last, err := readPredecessor(a.request)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(last.kept, a.last.kept) {
		return nil, errors.New("the files in " + project.DirName + " changed meanwhile, so they were left as they are")
	}

	err = a.proposal.install(func() (err error) {
		notes, err = last.archive(j)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("put the brief in place: %w", err)
	}
	return notes, nil
}
