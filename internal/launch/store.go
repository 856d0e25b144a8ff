package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/markdown"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// store is a conduct.Store on the project's .leopold.
type store struct {
	*journal.Journal
	project project.Project
	repo    *workspace.Repo
	show    func(journal.Event)
}

// Record shows an event even if it could not be written, as it may be the one that says so.
func (s *store) Record(e journal.Event) error {
	e, err := s.Journal.Record(e)
	s.show(e)
	return err
}

func (s *store) Decide(d brief.Decision) (brief.Decision, error) {
	if err := s.Mend(); err != nil {
		return d, err
	}
	d, err := brief.AppendDecision(s.project, d)
	if err != nil {
		return d, err
	}
	return d, s.Keep(project.Decisions)
}

func (s *store) ReadPlan() ([]byte, error) {
	if err := s.Mend(); err != nil {
		return nil, err
	}
	return markdown.ReadFile(s.project.Path(project.Plan))
}

func (s *store) WritePlan(was, source []byte) error {
	return disk.ReplaceIfUnchanged(s.project.Path(project.Plan), was, source)
}

func (s *store) StopRequested() bool { return journal.StopRequested(s.project) }

func (s *store) Inbox() []journal.Note { return journal.Inbox(s.project) }

func (s *store) Discard(note journal.Note) error {
	return errors.Join(s.KeepVerbatim(note.Text), disk.Remove(note.File))
}

func (s *store) Log() []string {
	const bytesRead, linesKept = 1 << 20, 150
	var lines []string
	events, _ := journal.LastEvents(s.project, bytesRead) // A log that cannot be read is an empty one.
	for _, e := range events {
		if !slices.Contains([]journal.Name{journal.Cost, journal.Activity, journal.PhaseChange, journal.Instruction}, e.Name) {
			lines = append(lines, text.Line(fmt.Sprintln(e.Name, e.Item, e.Outcome, e.Command, e.Text, e.Findings), 400))
		}
	}
	return lines[max(len(lines)-linesKept, 0):]
}

// Sources leaves out a record that is empty or cannot be read, since the others can still teach.
func (s *store) Sources(ctx context.Context) []role.Source {
	const limit = 16 << 10
	var byPerson, byConductor []string
	decisions, _ := brief.ReadDecisions(s.project)
	for _, d := range slices.Backward(decisions) {
		line := text.Line(fmt.Sprintf("D%d %s. Fork: %s Decision: %s Why: %s", d.Number, d.Title, d.Fork, d.Decision, d.Why), 800)
		if d.By.IsPerson() {
			byPerson = append(byPerson, line)
		} else {
			byConductor = append(byConductor, line)
		}
	}
	sources := []role.Source{
		{Name: "the decision log, the person's own answers first", Text: strings.Join(slices.Concat(byPerson, byConductor), "\n")},
	}
	for _, adapter := range adapters.All() {
		typed, _ := adapter.Typed(s.project.Root, 80)
		for i, message := range typed {
			typed[i] = "- " + text.Line(message, 400)
		}
		name := "what the person typed to " + adapter.Profile().Title
		sources = append(sources, role.Source{Name: name, Text: strings.Join(typed, "\n")})
	}
	history, _ := s.repo.Log(ctx, 80)
	sources = append(sources, role.Source{Name: "git history", Text: history})
	for i := range sources {
		sources[i].Text = text.Clip(text.Mask(strings.TrimSpace(sources[i].Text)), limit)
	}
	return slices.DeleteFunc(sources, func(source role.Source) bool { return source.Text == "" })
}

func (s *store) Propose(amendments []brief.Amendment) (int, error) {
	return brief.ProposeAmendments(s.project, amendments)
}
