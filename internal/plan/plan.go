// Package plan reads PLAN.md as a graph of items, says which may run, and ticks them.
//
// Reading goes in four steps: scan finds the boxes, gather makes items of them, link resolves
// their references and sorts the graph, and validate reports what could never run.
// Nothing here writes a file or reads a clock.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/markdown"
	"leopold/internal/text"
)

// MaxBoxes is the most boxes that a plan may have.
const MaxBoxes = 10_000

// An ID names an item by its text and which occurrence of that text it is. It is safe in a file name.
// Marks, layout and the numbers in references are no part of it, but for an (after:) marker that ends a line.
type ID string

// A Kind says who or what carries an item out.
type Kind string

// The kinds of item.
const (
	Work     Kind = "work"     // a worker changes the project
	Gate     Kind = "gate"     // a read-only session judges the change so far
	Verify   Kind = "verify"   // a read-only session runs checks
	Tool     Kind = "tool"     // the shell runs a command, with no model
	Human    Kind = "human"    // a person answers
	Feedback Kind = "feedback" // a read-only session may add items
)

// An Item is a box with everything under it, or a whole Task section.
type Item struct {
	ID ID
	// Number is the position of its first box among all boxes, and Line is where it starts. Both count from 1.
	Number, Line int
	// Title is its first line. Text is all of it, with wrapped lines and steps. Neither holds markers.
	Title, Text string
	// Parent is the ticked item that its box stands under, if it is a follow-up to one.
	Parent ID
	// Revises is the finished item that it reworks, which may have left the plan since.
	Revises ID
	// Steps counts the boxes that are ticked with it.
	Steps int
	Done  bool
	Kind  Kind
	// Label is the name after the kind, and Command is what a Tool item runs.
	Label, Command   string
	After            []ID
	Scenarios, Needs []string
	Emits            []Emit
	Routes           []Route

	digest string // of its text
	boxes  []int  // its own box and its steps
	// afterRefs and routeRefs are the numbers in its markers. routeRefs[i] belongs to Routes[i].
	afterRefs, routeRefs []reference
}

// String names the item in a message.
func (it *Item) String() string {
	const width = 60
	// Cutting first keeps many messages about one huge title from taking quadratic time.
	title := it.Title[:min(len(it.Title), 8*width)]
	return fmt.Sprintf("item %d (%s)", it.Number, text.Line(title, width))
}

// A Severity says whether a diagnostic keeps the plan from running.
type Severity string

// The severities.
const (
	Warning Severity = "warning"
	Error   Severity = "error"
)

// A Diagnostic is something wrong with a plan.
type Diagnostic struct {
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// A Plan is one reading of a plan file. It never changes, so goroutines may share it.
type Plan struct {
	// Name is the file's name in messages.
	Name        string
	Items       []*Item
	Diagnostics []Diagnostic

	source []byte
	boxes  []box
	index  map[ID]int
	graph  graph
	// hasAfterMarker is set by any (after:) marker in the file.
	hasAfterMarker bool
	// orderInferred is set when After holds an order that the file does not state, from InFileOrder or WithOrder.
	orderInferred bool
	// taskLevel is the heading level of the last Task section, or 0.
	taskLevel int
	// removedTicks counts, by digest, the ticked boxes that edits took out of the file and may bring back.
	removedTicks map[string]int
}

// Parse reads a plan. What is wrong with it is in Diagnostics.
func Parse(name string, source []byte) *Plan { return Resume(name, source, Bindings{}) }

// Read parses the file at path. The error says that it is unreadable or too big; see Err for the rest.
func Read(path string) (*Plan, error) {
	source, err := markdown.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	return Parse(path, source), nil
}

// shownMessages keeps a plan that is wrong throughout from flooding a terminal or a notification.
const shownMessages = 50

// Err returns the plan's errors, one a line, or nil if it can run.
func (p *Plan) Err() error {
	if messages := p.messages(Error); len(messages) > 0 {
		return errors.New(strings.Join(messages, "\n"))
	}
	return nil
}

// Warnings returns the plan's warnings, each with its file and line.
func (p *Plan) Warnings() []string { return p.messages(Warning) }

func (p *Plan) messages(severity Severity) []string {
	var messages []string
	more := 0
	for _, d := range p.Diagnostics {
		switch {
		case d.Severity != severity:
		case len(messages) < shownMessages:
			messages = append(messages, fmt.Sprintf("%s:%d: %s", p.Name, d.Line, d.Message))
		default:
			more++
		}
	}

	if more > 0 {
		rest := text.Count(more, "more "+string(severity))
		messages = append(messages, fmt.Sprintf("%s: and %s; `leopold graph --json` lists them", p.Name, rest))
	}
	return messages
}

// Item returns the item with that ID, or nil.
func (p *Plan) Item(id ID) *Item {
	if i, ok := p.index[id]; ok {
		return p.Items[i]
	}
	return nil
}

// Numbered returns the item that box number n belongs to, or nil.
func (p *Plan) Numbered(n int) *Item {
	if n < 1 || n > len(p.boxes) || p.boxes[n-1].item == none {
		return nil
	}
	return p.Items[p.boxes[n-1].item]
}

// Source returns the file's bytes. The caller must not change them.
// A no-break space between a box's brackets is a plain one here.
func (p *Plan) Source() []byte { return p.source }

// Open counts the items that are not ticked.
func (p *Plan) Open() int {
	open := 0
	for _, item := range p.Items {
		if !item.Done {
			open++
		}
	}
	return open
}

// Ordered reports whether the plan is a plain ordered list, with no (after:) marker anywhere.
func (p *Plan) Ordered() bool { return !p.hasAfterMarker }

// Tick returns the plan with the item's box and steps ticked. Only their marks differ in Source.
func (p *Plan) Tick(id ID) *Plan { return p.withMarks(true, id) }

// Reopen returns the plan with the items' boxes and steps open. Only their marks differ in Source.
func (p *Plan) Reopen(ids ...ID) *Plan { return p.withMarks(false, ids...) }

// withMarks copies the plan once however many items change, and not at all if none does.
func (p *Plan) withMarks(done bool, ids ...ID) *Plan {
	next := p
	for _, id := range ids {
		i, ok := p.index[id]
		if !ok || p.Items[i].Done == done {
			continue
		}

		if next == p {
			next = new(*p)
			next.Items = slices.Clone(p.Items)
			next.source = slices.Clone(p.source)
		}

		item := *p.Items[i]
		item.Done = done
		next.Items[i] = &item
		for _, b := range item.boxes {
			next.setMark(b, done)
		}
	}
	return next
}

// ticked reads a box's mark from the source, the one place that holds it.
func (p *Plan) ticked(box int) bool { return p.source[p.boxes[box].offset] != ' ' }

// setMark ticks or opens a box. A box that is ticked already keeps its mark, which may be a capital X.
func (p *Plan) setMark(box int, done bool) {
	switch offset := p.boxes[box].offset; {
	case !done:
		p.source[offset] = ' '
	case !p.ticked(box):
		p.source[offset] = 'x'
	}
}
