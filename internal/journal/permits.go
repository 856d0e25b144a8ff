package journal

import (
	"slices"
	"strings"
	"time"

	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// deniedLimit bounds the denied commands that an item keeps, so that a question can show each of them whole.
const deniedLimit = 6 << 10

// Permits are what the lock goes by in one item, beyond what it goes by in all.
type Permits struct {
	// Denied are the commands that the lock has refused and the person could allow. Granted are those that they have.
	Denied  []DeniedCommand `json:"denied,omitempty"`
	Granted []string        `json:"granted,omitempty"`
	// OwnSince is when a worker first found the files at OwnFrom, the item's start. Whatever is newer is its own.
	OwnSince time.Time      `json:"own_since,omitzero"`
	OwnFrom  workspace.Tree `json:"own_from,omitempty"`
}

// A DeniedCommand is a command as a worker typed it, and as it is shown, without secrets.
type DeniedCommand struct {
	Typed string `json:"typed"`
	Shown string `json:"shown"`
}

// NoteDenied adds a command to those that the person could allow. The oldest make room for it.
func (p *Permits) NoteDenied(typed string, redact func(string) string) {
	isSame := func(d DeniedCommand) bool { return d.Typed == typed }
	if len(typed) > deniedLimit || slices.ContainsFunc(p.Denied, isSame) {
		return
	}

	size := len(typed)
	first := len(p.Denied)
	for ; first > 0 && size+len(p.Denied[first-1].Typed) <= deniedLimit; first-- {
		size += len(p.Denied[first-1].Typed)
	}
	p.Denied = append(slices.Clone(p.Denied[first:]), DeniedCommand{Typed: typed, Shown: text.Mask(redact(typed))})
}

// GrantDenied allows the commands that were denied.
func (p *Permits) GrantDenied() {
	for _, denied := range p.Denied {
		p.Granted = append(p.Granted, denied.Typed)
	}
	p.Denied = nil
}

// DeniedCommands returns the denied commands as they are shown.
func (p *Permits) DeniedCommands() []string {
	var shown []string
	for _, denied := range p.Denied {
		shown = append(shown, denied.Shown)
	}
	return shown
}

// DeniedNote returns what a question says of the denied commands, or "".
func (p *Permits) DeniedNote() string {
	if len(p.Denied) == 0 {
		return ""
	}

	lines := []string{"The lock denied this in the item. Only `leopold answer --allow` lets it run:"}
	for _, command := range p.DeniedCommands() {
		lines = append(lines, "  $ "+strings.ReplaceAll(command, "\n", "\n    "))
	}
	return strings.Join(lines, "\n")
}

// NoteTools records who is taken to have written the commands of those @tool items that the run has not seen before.
func (s *State) NoteTools(p *plan.Plan, arePersons bool) {
	if s.PersonsTools == nil {
		s.PersonsTools = map[string]bool{}
	}

	for _, item := range p.Items {
		if _, seen := s.PersonsTools[item.Command]; item.Kind == plan.Tool && !item.Done && !seen {
			s.PersonsTools[item.Command] = arePersons
		}
	}
}
