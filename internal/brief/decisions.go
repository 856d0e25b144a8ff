package brief

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Decision is one block of DECISIONS.md. One that a model wrote for the original Leopold has no number, turn or time.
type Decision struct {
	Number   int       `json:"number"`
	Turn     int       `json:"turn"`
	At       time.Time `json:"at,omitzero"`
	Title    string    `json:"title"`
	Fork     string    `json:"fork"`
	Class    string    `json:"class"`
	Charter  string    `json:"charter"`
	Decision string    `json:"decision"`
	Why      string    `json:"why"`
	Reversal string    `json:"reversal"`
}

const decisionsHeader = `# Decisions

> What Leopold decided for you, oldest first. Each Reversal line says how to take one back.
`

var (
	decisionHeading = lazy.Regexp(`^#{2,3} +(?:D(\d+)\b *[—–:-]* *)?(.*?) *(?:\((?:turn (\d+),? *)?(\d{4}-[^)]*)?\))? *$`)
	decisionLabel   = lazy.Regexp(`^(?:[-*] +)?\**(\pL+)\**:\** *(.*)$`)
)

type labelled struct {
	label string
	value *string
}

func (d *Decision) fields() []labelled {
	return []labelled{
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

// ReadDecisions returns the decisions of archived runs and then those in DECISIONS.md.
func ReadDecisions(p project.Project) ([]Decision, error) {
	var decisions []Decision
	for _, path := range p.AllPaths(project.Decisions) {
		source, err := disk.Read(path)
		if err != nil {
			return nil, err
		}
		decisions = append(decisions, parseDecisions(source)...)
	}
	return decisions, nil
}

// AppendDecision adds d to DECISIONS.md under the next number, and returns it as it was written.
func AppendDecision(p project.Project, d Decision) (Decision, error) {
	logs.Lock()
	defer logs.Unlock()
	source, err := disk.Read(p.Path(project.Decisions))
	if err != nil {
		return d, err
	}
	d.Number = 1
	for _, earlier := range parseDecisions(source) {
		d.Number = max(d.Number, earlier.Number+1)
	}
	d.At = cmp.Or(d.At, time.Now()).UTC().Truncate(time.Millisecond)
	d.Title = cmp.Or(text.Line(entryValue(cmp.Or(d.Title, d.Fork)), 120), "Decision")
	block := []string{fmt.Sprintf("## D%d — %s   (turn %d, %s)", d.Number, d.Title, d.Turn, d.At.Format("2006-01-02T15:04:05.000Z"))}
	for _, field := range d.fields() {
		*field.value = cmp.Or(entryValue(*field.value), "n/a")
		block = append(block, fmt.Sprintf("%-13s%s", field.label+":", *field.value))
	}
	return d, disk.Replace(p.Path(project.Decisions), withEntry(source, decisionsHeader, block), 0o644)
}

type decisionReader struct {
	decisions []Decision
	current   Decision
	value     *string // the one that a wrapped line carries on
}

func parseDecisions(source []byte) []Decision {
	r := &decisionReader{}
	for _, line := range logLines(source) {
		r.read(line)
	}
	r.close()
	return r.decisions
}

func (r *decisionReader) read(line string) {
	switch {
	case strings.HasPrefix(line, "##") && decisionHeading().MatchString(line):
		r.close()
		match := decisionHeading().FindStringSubmatch(line)
		// What is absent or unreadable stays zero.
		r.current.Number, _ = strconv.Atoi(match[1])
		r.current.Turn, _ = strconv.Atoi(match[3])
		r.current.At, _ = time.Parse(time.RFC3339, match[4])
		r.current.Title = match[2]
	case line == "---":
		r.close()
	case line == "":
		r.value = nil
	case r.readLabel(line):
	case r.value != nil:
		*r.value = text.Clip(strings.TrimSpace(*r.value+" "+line), maxEntryValue)
	}
}

func (r *decisionReader) readLabel(line string) bool {
	match := decisionLabel().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	for _, field := range r.current.fields() {
		if strings.EqualFold(field.label, match[1]) {
			if *field.value != "" && field.label == "Fork" {
				r.close()
			}
			r.value, *field.value = field.value, match[2]
			return true
		}
	}
	if match[1] == "Persona" {
		r.value = nil
	}
	return r.value == nil
}

func (r *decisionReader) close() {
	if d := r.current; d.Number > 0 || d.Fork != "" || d.Decision != "" {
		d.Title = cmp.Or(d.Title, text.Line(cmp.Or(d.Fork, d.Decision), 80))
		r.decisions = append(r.decisions, d)
	}
	r.current, r.value = Decision{}, nil
}
