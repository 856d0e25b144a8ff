package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// sourceLimit bounds each record, and entriesRead says how far back the agents' transcripts and git's log are read.
	sourceLimit = 16 << 10
	entriesRead = 80
)

// A ProjectLibrary has a project's decisions, its history, and what the person has typed to agents in it.
type ProjectLibrary struct {
	Project project.Project
	Repo    *workspace.Repo
	Agents  []agent.Adapter
}

// Sources leaves out a record that is empty or cannot be read, since the others can still teach.
func (l ProjectLibrary) Sources(ctx context.Context) []role.Source {
	var sources []role.Source
	add := func(name string, lines ...string) {
		if content := strings.TrimSpace(strings.Join(lines, "\n")); content != "" {
			sources = append(sources, role.Source{Name: name, Text: text.Clip(text.Mask(content), sourceLimit)})
		}
	}

	add("the decision log, the person's own answers first", l.decisions()...)
	for _, adapter := range l.Agents {
		typed, _ := adapter.Typed(l.Project.Root, entriesRead)
		for i, message := range typed {
			typed[i] = "- " + text.Line(message, 400)
		}
		add("what the person typed to "+adapter.Profile().Title, typed...)
	}
	history, _ := l.Repo.Log(ctx, entriesRead)
	add("git history", history)
	return sources
}

// decisions returns a line for each, the person's first and the newest first among those.
func (l ProjectLibrary) decisions() []string {
	decisions, _ := brief.ReadAllDecisions(l.Project)

	var byPerson, others []string
	for _, d := range slices.Backward(decisions) {
		line := fmt.Sprintf("D%d %s. Fork: %s Decision: %s Why: %s", d.Number, d.Title, d.Fork, d.Decision, d.Why)
		if d.By.IsPerson() {
			byPerson = append(byPerson, text.Line(line, 800))
		} else {
			others = append(others, text.Line(line, 800))
		}
	}
	return slices.Concat(byPerson, others)
}

// Propose adds rules to CHARTER-amendments.md.
func (l ProjectLibrary) Propose(amendments []brief.Amendment) (int, error) {
	return brief.ProposeAmendments(l.Project, amendments)
}
