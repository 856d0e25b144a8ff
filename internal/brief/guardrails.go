package brief

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// combinedBudget is the original Leopold's key for both budgets.
const combinedBudget = "token/time_budget"

// retiredKeys belong to the original Leopold and mean nothing here.
var retiredKeys = []string{
	"autonomy", "best_of_k", "conformance", "continuity", "literal_reset", "max_checkpoint_kb", "max_context_mb",
	"max_forks", "max_no_progress", "max_subagents", "max_windows", "slice_scope",
}

var (
	// Settings and checks count wherever they stand, also where indentation or a word processor has broken the list.
	bulletPattern = lazy.Regexp(`^(\s*)(?:[-*+•◦▪–—]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.*)$`)
	pairPattern   = lazy.Regexp("^([*_`]*)([\\pL][\\w /\\\\-]{0,40}?)([*_`]*)\\s*[:：=](.*)$")
	proseOpening  = lazy.Regexp(`^(?:\p{Lu}[\p{Ll}']+|the|see|use|do not|don't|never|always) \pL+ `)
	// As in the check "PARALLEL=4 make test".
	envPrefix   = lazy.Regexp(`^\w+=\S*\s+[^\s#]`)
	keySpelling = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(" / ", "/", " ", "_", "-", "_", `\`, "") })
	// A dash before a lone figure makes a range, not a remark.
	remarkPattern = lazy.Regexp(`(?:^|\s)(?:#|//|(?:[—–]\s*|--?\s+)(?:[^\d\s$]|\S+\s+[^\s#])|\().*$|#.*$`)
)

// guardrails is one reading of GUARDRAILS.md.
type guardrails struct {
	*Brief
	name string
	doc  *markdown.Document
	// table sets the brief's settings, and trial only tries a value out.
	table, trial []setting
	setOn        map[string]int // the line that set each key
	retired      []string
	// taken marks the lines that are settings or checks, and so are not prose.
	taken        []bool
	errs         []error
	commandBytes int
}

func (b *Brief) readGuardrails(name string, doc *markdown.Document) error {
	g := &guardrails{Brief: b, name: name, doc: doc, table: table(&b.Settings), trial: table(&Settings{}), setOn: map[string]int{}}
	g.taken = make([]bool, len(doc.Lines))
	for i, line := range doc.Lines {
		if line.Blank() || line.Role == markdown.Fenced {
			continue
		}
		if match := bulletPattern().FindStringSubmatch(line.Text); match != nil && line.Live() {
			g.readBullet(i, match[2])
		} else {
			g.noticeStraySetting(i)
		}
	}
	if len(g.retired) > 0 {
		b.Warnings = append(b.Warnings, fmt.Sprintf("%s: these settings of the original Leopold mean nothing here: %s",
			name, strings.Join(g.retired, ", ")))
	}
	for _, doubt := range doc.Doubts {
		g.warn(doubt.Line-1, "%s", doubt.Message)
	}
	g.readChecks()
	b.Guardrails = g.prose()
	return errors.Join(g.errs...)
}

// shownProblems keeps a file that is wrong throughout from flooding the terminal.
const shownProblems = 20

func (g *guardrails) warn(line int, format string, args ...any) {
	if len(g.Warnings) < shownProblems {
		g.Warnings = append(g.Warnings, fmt.Sprintf("%s:%d: %s", g.name, line+1, fmt.Sprintf(format, args...)))
	}
}

func (g *guardrails) fail(line int, err error) {
	if len(g.errs) < shownProblems {
		g.errs = append(g.errs, fmt.Errorf("%s:%d: %w", g.name, line+1, err))
	}
}

// cutPair reads `key: value`, with the key in any case and emphasis, and with spaces or hyphens between its words.
func cutPair(s string) (key, value string, found bool) {
	match := pairPattern().FindStringSubmatch(s)
	if match == nil || envPrefix().MatchString(s) {
		return "", "", false
	}
	key = keySpelling().Replace(strings.ToLower(strings.TrimSpace(match[2])))
	value = strings.TrimSpace(match[4])
	if opened := match[1]; opened != "" && match[3] == "" {
		// The emphasis closes after the colon or after the value.
		closing := []byte(opened)
		slices.Reverse(closing)
		if inside, outside, _ := strings.Cut(value, string(closing)); inside == "" {
			value = strings.TrimSpace(outside)
		} else {
			value = inside
		}
	}
	return key, value, true
}

func withoutRemark(value string) string {
	return strings.TrimSpace(remarkPattern().ReplaceAllString(value, ""))
}

func (g *guardrails) readBullet(line int, content string) {
	key, value, found := cutPair(content)
	if !found {
		g.noticeStraySetting(line)
		return
	}
	s, known := lookup(g.table, key)
	switch {
	case known && g.isSentence(s, value):
		g.warn(line, "this reads as prose, so it does not set %s, which takes %s", key, s.form.allowed)
		return
	case known && s.form.name == commandName:
		g.applyCommand(line, key, g.wrapped(line, value))
	case known:
		g.apply(line, key, withoutRemark(value))
	case key == combinedBudget:
		g.applyBudgets(line, withoutRemark(value))
	case slices.Contains(retiredKeys, key) && len(strings.Fields(withoutRemark(value))) == 1:
		if !slices.Contains(g.retired, key) {
			g.retired = append(g.retired, key)
		}
	default:
		g.noticeNearMiss(line, key, withoutRemark(value))
		return
	}
	g.taken[line] = true
	for line++; g.continues(line) && strings.HasPrefix(strings.TrimSpace(g.doc.Lines[line].Text), "#"); line++ {
		g.taken[line] = true
	}
}

// isSentence tells "Review: anything that touches money" from a bad value. Only a key that is a plain word can open one.
func (g *guardrails) isSentence(s setting, value string) bool {
	words := strings.Fields(withoutRemark(value))
	if len(words) < 4 || strings.Contains(s.key, "_") {
		return false
	}
	if s.form.name == commandName {
		return proseOpening().MatchString(value) && !strings.Contains(value, "`")
	}
	return !g.wouldSet(s.key, words[0])
}

// apply sets a key. The first line that sets it wins, as in the original Leopold.
func (g *guardrails) apply(line int, key, value string) {
	s, _ := lookup(g.table, key)
	before := g.Settings
	if err := s.set(value); err != nil {
		g.fail(line, err)
		return
	}
	first, again := g.setOn[key]
	if !again {
		g.setOn[key] = line
	} else if g.Settings != before {
		g.Settings = before
		g.warn(line, "%s is already set on line %d, which wins; remove one of the two", key, first+1)
	}
}

func (g *guardrails) applyCommand(line int, key, value string) {
	if !g.hasRoomFor(line, value) {
		return
	}
	g.apply(line, key, value)
	if _, doubt, _ := commandsIn(value); doubt != "" && !isNone(withoutRemark(value)) {
		g.warn(line, "%s", doubt)
	}
}

var budgetSeparator = lazy.Regexp(`\s*(?:/|;|,\s|\sor\s|\sand\s)\s*`)

func (g *guardrails) applyBudgets(line int, value string) {
	if isNone(value) {
		return
	}
	const mostParts = 8
	var times []string
	for _, part := range budgetSeparator().Split(undecorated(value), mostParts) {
		lower := strings.ToLower(undecorated(part))
		_, isTime := parseDuration(lower)
		switch {
		case isNone(part):
		case strings.Contains(lower, "$") || strings.Contains(lower, "usd") || strings.Contains(lower, "dollar"):
			g.apply(line, "budget_usd", part)
		case isTime && !strings.HasSuffix(part, "M"): // 2M is two million tokens
			times = append(times, part)
		default:
			g.fail(line, fmt.Errorf("token/time budget cannot be %q, since tokens are not counted; "+
				"write dollars such as $5, a time such as 2h, both with a comma between, or none", text.Line(part, 60)))
		}
	}
	if len(times) > 0 {
		g.apply(line, "time_budget", strings.Join(times, " "))
	}
}

// continues reports whether a line carries on the bullet above it.
func (g *guardrails) continues(line int) bool {
	if line >= len(g.doc.Lines) || !g.doc.Lines[line].Live() {
		return false
	}
	_, isHeading := slices.BinarySearchFunc(g.doc.Headings, line, func(h markdown.Heading, line int) int { return h.Start - line })
	content := g.doc.Lines[line].Text
	return !isHeading && strings.Trim(content, " \t-*_") != "" && !bulletPattern().MatchString(content)
}

// wrapped returns a bullet's content with the lines that carry it on, and takes them out of the prose.
func (g *guardrails) wrapped(line int, content string) string {
	lines := []string{content}
	for line++; g.continues(line); line++ {
		lines, g.taken[line] = append(lines, strings.TrimSpace(g.doc.Lines[line].Text)), true
	}
	return strings.Join(lines, "\n")
}

// prose returns the file without its settings, checks and comments, and without the headings that this leaves empty.
func (g *guardrails) prose() string {
	for _, heading := range slices.Backward(g.doc.Headings) {
		empty := true
		for line := heading.Body; line < heading.End && empty; line++ {
			empty = g.taken[line] || g.doc.Lines[line].Blank()
		}
		for line := heading.Start; line < heading.Body && empty; line++ {
			g.taken[line] = true
		}
	}
	var kept []string
	for i, line := range g.doc.Lines {
		if !g.taken[i] && (!line.Blank() || len(kept) > 0 && kept[len(kept)-1] != "") {
			kept = append(kept, strings.TrimRight(line.Text, " \t"))
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}
