package brief

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"leopold/internal/disk"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Decider says who made a decision. It is empty for a block that does not say, as one written by hand.
type Decider string

// The deciders, as DECISIONS.md names them.
const (
	ByConductor       Decider = "conductor"
	ByLeopold         Decider = "leopold"
	ByPersonAnswering Decider = "your answer"
	ByPersonSteering  Decider = "your steering"
	byPersonUndoing   Decider = "your undo"
)

// IsPerson reports whether the decision is the person's own.
func (d Decider) IsPerson() bool { return d == ByPersonAnswering || d == ByPersonSteering }

// A Decision is one block of DECISIONS.md.
// One that a model wrote for the original Leopold has no number, turn or time.
type Decision struct {
	Number int       `json:"number"`
	Turn   int       `json:"turn"`
	At     time.Time `json:"at,omitzero"`
	// By and Item are what Leopold itself knows. Never set them from a model's reply.
	By Decider `json:"by,omitempty"`
	// Item is the item that the decision is about, if any.
	Item plan.ID `json:"item,omitempty"`

	Title    string `json:"title"`
	Fork     string `json:"fork"`
	Class    string `json:"class"`
	Charter  string `json:"charter"`
	Decision string `json:"decision"`
	Why      string `json:"why"`
	Reversal string `json:"reversal"`
}

const decisionsHeader = `# Decisions

> What Leopold decided for you, oldest first. Each Reversal line says how to take one back.
`

// The labels of the lines that open a block, above its fields.
const (
	byLabel   = "By"
	itemLabel = "Item"
)

// notGiven is written in place of an empty field.
const notGiven = "n/a"

// A decisionField is one labelled line of prose in a block.
type decisionField struct {
	label string
	value *string
}

func (d *Decision) fields() []decisionField {
	return []decisionField{
		{"Fork", &d.Fork},
		{"Class", &d.Class},
		{"Charter", &d.Charter},
		{"Decision", &d.Decision},
		{"Why", &d.Why},
		{"Reversal", &d.Reversal},
	}
}

// Map returns d with each of its texts passed through change.
func (d Decision) Map(change func(string) string) Decision {
	d.Title = change(d.Title)
	for _, field := range d.fields() {
		*field.value = change(*field.value)
	}
	return d
}

// Retraction returns the block that ends all earlier decisions about an item, which has been taken back.
func Retraction(id plan.ID, title string) Decision {
	return Decision{
		By:       byPersonUndoing,
		Item:     id,
		Title:    "Undone: " + title,
		Fork:     "The person took the item back.",
		Decision: "The earlier answers and decisions on this item no longer stand.",
		Why:      "The person said so.",
	}
}

// ReadDecisions returns the decisions of the mission: those of its archived runs, and then those in DECISIONS.md.
// It leaves out those that have been retracted, and the retractions.
func ReadDecisions(p project.Project) ([]Decision, error) {
	return readDecisions(p.MissionPaths(project.Decisions))
}

// ReadAllDecisions is ReadDecisions with those of earlier missions, which no longer stand.
func ReadAllDecisions(p project.Project) ([]Decision, error) {
	return readDecisions(p.AllPaths(project.Decisions))
}

func readDecisions(paths []string) ([]Decision, error) {
	var decisions []Decision
	for _, path := range paths {
		source, err := disk.Read(path)
		if err != nil {
			return nil, fmt.Errorf("read the decisions: %w", err)
		}
		decisions = append(decisions, parseDecisions(source)...)
	}
	return withoutRetracted(decisions), nil
}

func withoutRetracted(decisions []Decision) []Decision {
	var standing []Decision
	undone := map[plan.ID]bool{}
	for _, d := range slices.Backward(decisions) {
		if d.By == byPersonUndoing {
			undone[d.Item] = true
		} else if d.Item == "" || !undone[d.Item] {
			standing = append(standing, d)
		}
	}

	slices.Reverse(standing)
	return standing
}

// AppendDecision adds d to DECISIONS.md under the next number, and returns it as it was written.
// A decision that names no decider is the conductor's.
func AppendDecision(p project.Project, d Decision) (Decision, error) {
	logs.Lock()
	defer logs.Unlock()

	path := p.Path(project.Decisions)
	source, err := disk.Read(path)
	if err != nil {
		return d, fmt.Errorf("read the earlier decisions: %w", err)
	}

	d.Number = 1
	for _, earlier := range parseDecisions(source) {
		d.Number = max(d.Number, earlier.Number+1)
	}
	d.At = cmp.Or(d.At, time.Now()).UTC().Truncate(time.Millisecond)
	d.By = cmp.Or(d.By, ByConductor)
	d.Title = cmp.Or(text.Line(entryValue(cmp.Or(d.Title, d.Fork)), 120), "Decision")
	for _, field := range d.fields() {
		*field.value = cmp.Or(entryValue(*field.value), notGiven)
	}

	if err := disk.Replace(path, withEntry(source, decisionsHeader, d.block()), 0o644); err != nil {
		return d, fmt.Errorf("log decision D%d: %w", d.Number, err)
	}
	return d, nil
}

// block returns the lines that stand for d in DECISIONS.md.
// Its texts have passed through entryValue, so none of them can start a line of its own.
func (d Decision) block() []string {
	labelled := func(label, value string) string { return fmt.Sprintf("%-13s%s", label+":", value) }

	at := d.At.Format("2006-01-02T15:04:05.000Z")
	lines := []string{
		fmt.Sprintf("## D%d — %s   (turn %d, %s)", d.Number, d.Title, d.Turn, at),
		labelled(byLabel, string(d.By)),
	}
	if d.Item != "" {
		lines = append(lines, labelled(itemLabel, string(d.Item)))
	}
	for _, field := range d.fields() {
		lines = append(lines, labelled(field.label, *field.value))
	}
	return lines
}
