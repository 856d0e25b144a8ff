package brief

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"leopold/internal/lazy"
	"leopold/internal/plan"
	"leopold/internal/text"
)

var (
	// decisionHeading matches "## D8 — Title (turn 3, 2026-06-17T15:00:00Z)", in which each part is optional.
	decisionHeading = lazy.Regexp(
		`^#{2,3} +(?:D(\d+)\b *[—–:-]* *)?(.*?) *(?:\((?:turn (\d+),? *)?(\d{4}-[^)]*)?\))? *$`)
	// decisionLabel matches "Label: value", also in bold or as a bullet.
	decisionLabel = lazy.Regexp(`^(?:[-*] +)?\**(\pL+)\**:\** *(.*)$`)
)

// A decisionParser reads DECISIONS.md a line at a time, in Leopold's format and in the original's two.
type decisionParser struct {
	decisions []Decision
	current   Decision
	// openValue is the field that a wrapped line continues, if any.
	openValue *string
	// underHeading is true from a heading to the block's first field. Only there do By and Item count.
	underHeading bool
}

func parseDecisions(source []byte) []Decision {
	p := &decisionParser{}
	for _, line := range logLines(source) {
		p.readLine(line)
	}
	p.endBlock()
	return p.decisions
}

func (p *decisionParser) readLine(line string) {
	switch {
	case strings.HasPrefix(line, "##") && decisionHeading().MatchString(line):
		p.endBlock()
		p.readHeading(line)
	case line == "---":
		p.endBlock()
	case line == "":
		p.openValue = nil
	default:
		labelled := p.readLabel(line)
		if !labelled && p.openValue != nil {
			*p.openValue = text.Clip(strings.TrimSpace(*p.openValue+" "+line), maxEntryValue)
		}
	}
}

// readHeading starts a block. A part that is absent or unreadable stays zero.
func (p *decisionParser) readHeading(line string) {
	match := decisionHeading().FindStringSubmatch(line)
	p.current.Number, _ = strconv.Atoi(match[1])
	p.current.Title = match[2]
	p.current.Turn, _ = strconv.Atoi(match[3])
	p.current.At, _ = time.Parse(time.RFC3339, match[4])
	p.underHeading = true
}

// readLabel takes in a line that opens with a known label, and reports whether it was one.
func (p *decisionParser) readLabel(line string) bool {
	match := decisionLabel().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	label := match[1]
	value := match[2]

	switch {
	case label == byLabel && p.underHeading:
		p.current.By = Decider(value)
	case label == itemLabel && p.underHeading:
		p.current.Item = plan.ID(value)
	case label == "Persona": // The original wrote this field, which nothing shows.
		p.openValue = nil
	default:
		return p.readField(label, value)
	}
	return true
}

func (p *decisionParser) readField(label, value string) bool {
	for _, field := range p.current.fields() {
		if !strings.EqualFold(field.label, label) {
			continue
		}

		// Where blocks have no headings, a second Fork starts the next one.
		if field.label == "Fork" && *field.value != "" {
			p.endBlock()
		}
		*field.value = value
		p.openValue = field.value
		p.underHeading = false
		return true
	}
	return false
}

// endBlock keeps the current block if it is a decision, and not just a heading of the file.
func (p *decisionParser) endBlock() {
	if d := p.current; d.Number > 0 || d.Fork != "" || d.Decision != "" {
		d.Title = cmp.Or(d.Title, text.Line(cmp.Or(d.Fork, d.Decision), 80))
		d.By = cmp.Or(d.By, format1Decider(d))
		p.decisions = append(p.decisions, d)
	}

	p.current = Decision{}
	p.openValue = nil
	p.underHeading = false
}

// format1Decider recognizes the person's decisions among the blocks of format 1, which have no By line.
// That format gave their answers and steering fixed words.
func format1Decider(d Decision) Decider {
	switch {
	case d.Class != notGiven || d.Charter != notGiven || d.Why != "The person said so.":
		return ""
	case d.Title == "Steering":
		return ByPersonSteering
	case strings.HasPrefix(d.Title, "Your answer on:"):
		return ByPersonAnswering
	default:
		return ""
	}
}
