package draft

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

// maxItems is far more than a person will read before they say yes.
const maxItems = 200

// writePlan returns a draft's items as a plan. Whatever their text holds, each is one plain work item,
// with the dependencies and scenarios that the draft gives it and no others.
func writePlan(items []role.DraftItem) (*plan.Plan, error) {
	if len(items) == 0 {
		return nil, errors.New("it has no items")
	}
	if len(items) > maxItems {
		return nil, fmt.Errorf("it has more than %d items", maxItems)
	}

	// With no marker at all, a plan would run from the top down.
	waits := func(item role.DraftItem) bool { return len(item.After) > 0 }
	independent := len(items) > 1 && !slices.ContainsFunc(items, waits)

	var source strings.Builder
	source.WriteString("# Plan\n")
	for i, item := range items {
		written, err := writeItem(item)
		if err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
		source.WriteString("\n- [ ] " + afterMarker(item.After, independent) + written)
	}

	p := plan.Parse(project.Plan.Name(), []byte(source.String()))
	if len(p.Diagnostics) > 0 {
		return nil, errors.New(p.Diagnostics[0].Message)
	}
	return p, nil
}

func afterMarker(after []int, independent bool) string {
	if independent {
		return "(after: none) "
	}
	if len(after) == 0 {
		return ""
	}

	var numbers []string
	for _, number := range slices.Compact(slices.Sorted(slices.Values(after))) {
		numbers = append(numbers, strconv.Itoa(number))
	}
	return "(after: " + strings.Join(numbers, ", ") + ") "
}

// A wording is an item's text, as it is to stand in the plan.
type wording struct {
	title, body string
	scenarios   []string
}

// writeItem returns what follows an item's box. Each part is written as it is where the plan's own parser
// reads that as plain text, and otherwise as code, in which nothing is a marker.
func writeItem(item role.DraftItem) (string, error) {
	title, body, _ := strings.Cut(clean(item.Text), "\n")
	if title == "" {
		return "", errors.New("has no text")
	}

	w := wording{title: oneLine(title)}
	if !w.isPlainWork() {
		w.title = codeSpan(w.title)
	}

	w.body = strings.Trim(body, "\n")
	if !w.isPlainWork() {
		w.body = fenced(w.body)
	}

	for _, scenario := range oneLineEach(item.Scenarios) {
		if alone := (wording{title: "Title", scenarios: []string{scenario}}); !alone.isPlainWork() {
			scenario = codeSpan(scenario)
		}
		w.scenarios = append(w.scenarios, scenario)
	}

	if !w.isPlainWork() {
		return "", errors.New("cannot be written as plain work; leave out markers, checkboxes and HTML comments")
	}
	return w.String(), nil
}

// String puts the scenarios first, where nothing that the body leaves open can take them in.
func (w wording) String() string {
	var lines []string
	for _, scenario := range w.scenarios {
		lines = append(lines, "@scenario "+scenario)
	}
	if w.body != "" {
		lines = append(append(lines, ""), strings.Split(w.body, "\n")...)
	}

	indent(lines, len("- "))
	return strings.Join(slices.Insert(lines, 0, w.title), "\n") + "\n"
}

// isPlainWork reports whether the plan's parser reads back all of w and nothing more, and goes on to the next item.
func (w wording) isPlainWork() bool {
	const next = "\n- [ ] Next\n"
	p := plan.Parse("", []byte("- [ ] "+w.String()+next))
	if len(p.Diagnostics) > 0 || len(p.Items) != 2 || !p.Ordered() {
		return false
	}

	item := p.Items[0]
	markers := item.Steps + len(item.Emits) + len(item.Needs) + len(item.Routes)
	return item.Kind == plan.Work && markers == 0 && slices.Equal(item.Scenarios, w.scenarios) &&
		item.Title == w.title && oneLine(item.Text) == oneLine(w.title+" "+w.body)
}

func oneLineEach(texts []string) []string {
	var lines []string
	for _, s := range texts {
		if line := oneLine(clean(s)); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func oneLine(s string) string { return text.Line(s, len(s)) }
