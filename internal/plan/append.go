package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"leopold/internal/markdown"
	"leopold/internal/text"
)

// maxAppendedLength is the most characters in an item that a Feedback item adds.
const maxAppendedLength = 300

// Append returns the plan with a plain work item at its end for each line.
// A line may open with (after:) and no other marker.
func (p *Plan) Append(lines []string) (*Plan, error) { return p.append(lines, nil) }

// append gives each new item the same body.
func (p *Plan) append(lines, body []string) (*Plan, error) {
	if len(lines) == 0 {
		return p, nil
	}

	var added []string
	if !p.endsInList() {
		added = append(added, "")
	}
	for i, line := range lines {
		line, err := p.plainItem(line)
		if err != nil {
			return nil, fmt.Errorf("cannot add %q: %w", text.Line(lines[i], 60), err)
		}

		if p.taskLevel > 0 {
			heading := fmt.Sprintf("%s Task %d: %s", strings.Repeat("#", p.taskLevel), len(p.Items)+i+1, line)
			_, _, line, _ = cutAfter(line)
			added = append(added, heading, "")
		}
		added = append(added, "- [ ] "+line)
		for _, under := range body {
			added = append(added, strings.TrimRight("  "+under, " \t"))
		}
		if p.taskLevel > 0 {
			added = append(added, "")
		}
	}

	next, edits, err := p.Follow(markdown.Extend(p.source, added))
	if err != nil {
		return nil, err
	}
	if len(edits.Added) != len(lines) || len(edits.Removed) > 0 {
		return nil, fmt.Errorf("%s: cannot add items, because the file ends inside a fence or a comment", p.Name)
	}
	return next, nil
}

// endsInList reports whether a box can follow the file's last line with no blank line between them.
func (p *Plan) endsInList() bool {
	lines := strings.Split(strings.TrimSuffix(markdown.Decode(p.source), "\n"), "\n")
	last := lines[len(lines)-1]
	return last == "" || p.taskLevel == 0 && wellFormedBox().MatchString(last)
}

// plainItem returns line as the text of a new item, or says why it cannot be one.
func (p *Plan) plainItem(line string) (string, error) {
	line = text.Line(line, maxAppendedLength+1)
	if utf8.RuneCountInString(line) > maxAppendedLength {
		return "", fmt.Errorf("it is longer than %d characters", maxAppendedLength)
	}

	kind, list, rest, _ := cutAfter(line)
	_, _, _, twice := cutAfter(rest)
	_, _, closing := cutClosingAfter(rest)
	word, _ := cutMarker(rest)
	if kind != "" || word != "" || twice || closing || rest == "" || strings.Contains(line, "<!--") {
		return "", errors.New("only plain work can be added, with no marker but (after:)")
	}

	for _, word := range splitList(list) {
		if number, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err != nil || p.Numbered(number) == nil {
			return "", fmt.Errorf("the plan has no item %s", word)
		}
	}

	if p.Ordered() {
		// A single marker would make every other item of the list independent.
		// The last item of an ordered list comes after all the others anyway.
		return rest, nil
	}
	return line, nil
}

// A Quote is text from elsewhere that an added item carries. It goes in a fence, where nothing is a box or a marker.
type Quote struct {
	// Caption is one line of Leopold's own, which says what the text is.
	Caption string
	Text    string
}

// AppendQuoting returns the plan with one more plain work item, as Append makes it, that has quotes under its first line.
func (p *Plan) AppendQuoting(line string, quotes ...Quote) (*Plan, error) {
	var body []string
	for _, quote := range quotes {
		body = append(body, quote.lines()...)
	}
	return p.append([]string{line}, body)
}

func (q Quote) lines() []string {
	quoted := strings.TrimSpace(text.Plain(q.Text))
	fence := "```"
	for strings.Contains(quoted, fence) {
		fence += "`"
	}
	return slices.Concat([]string{"", q.Caption, "", fence + "text"}, strings.Split(quoted, "\n"), []string{fence})
}

// AppendRevision returns the plan with one more plain work item, which reworks an item as the person's feedback asks.
func (p *Plan) AppendRevision(id ID, feedback string) (*Plan, error) {
	revised := p.Item(id)
	if revised == nil {
		return nil, errors.New("the item to revise has left the plan")
	}

	line := p.revisionTitle(revised, feedback)
	// What comes after an item that has taken a route is bypassed.
	if len(revised.Routes) == 0 {
		line = fmt.Sprintf("(after: %d) %s", revised.Number, line)
	}
	quote := Quote{Caption: "The person's feedback:", Text: feedback}
	return p.append([]string{line}, append([]string{"", "@revises " + string(id)}, quote.lines()...))
}

// revisionTitle names the work and begins the feedback, as far as neither could be read as more than text.
func (p *Plan) revisionTitle(revised *Item, feedback string) string {
	// A revision of a revision is named after the first item.
	original := revised
	for _, item := range slices.Backward(p.Items) {
		if item.ID == original.Revises {
			original = item
		}
	}

	title := fmt.Sprintf("Revise item %d", revised.Number)
	if named := `Revise "` + text.Line(text.Safe(original.Title), 60) + `"`; isOnlyText(named) {
		title = named
	}
	opening, _, _ := strings.Cut(strings.TrimSpace(text.Safe(feedback)), "\n") // What follows may be quoted code.
	if longer := title + ": " + text.Line(opening, 100); isOnlyText(longer) {
		title = longer
	}
	return strings.TrimSpace(title)
}

func isOnlyText(line string) bool {
	_, _, closing := cutClosingAfter(line)
	return !closing && !strings.Contains(line, "<!--") && !strayMarker().MatchString(line)
}
