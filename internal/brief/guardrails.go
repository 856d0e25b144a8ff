package brief

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

// combinedBudget is the original Leopold's key for both budgets.
const combinedBudget = "token/time_budget"

// retiredKeys belong to the original Leopold and mean nothing here.
var retiredKeys = []string{
	"autonomy", "best_of_k", "conformance", "continuity", "literal_reset", "max_checkpoint_kb", "max_context_mb",
	"max_forks", "max_no_progress", "max_subagents", "max_windows", "slice_scope",
}

var (
	// bulletPattern matches a bullet by its look, so that a setting or a check still counts
	// where indentation or a word processor has broken the list.
	bulletPattern = lazy.Regexp(`^(\s*)(?:[-*+•◦▪–—]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.*)$`)
	// pairPattern matches "key: value", with the emphasis that opens and closes around the key.
	pairPattern = lazy.Regexp("^([*_`]*)([\\pL][\\w /\\\\-]{0,40}?)([*_`]*)\\s*[:：=](.*)$")
	// proseOpening matches how a sentence starts, and a command does not.
	proseOpening = lazy.Regexp(`^(?:\p{Lu}[\p{Ll}']+|the|see|use|do not|don't|never|always) \pL+ `)
	// envPrefix matches a variable before a command, as in the check "PARALLEL=4 make test".
	envPrefix = lazy.Regexp(`^\w+=\S*\s+[^\s#]`)
	// remarkPattern matches a remark after a value. A dash before a lone figure makes a range, not a remark.
	remarkPattern = lazy.Regexp(`(?:^|\s)(?:#|//|(?:[—–]\s*|--?\s+)(?:[^\d\s$]|\S+\s+[^\s#])|\().*$|#.*$`)

	keySpelling = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(" / ", "/", " ", "_", "-", "_", `\`, "")
	})
)

// A guardrailsReader is one reading of GUARDRAILS.md.
type guardrailsReader struct {
	*Brief
	name string
	doc  *markdown.Document
	// table sets the brief's settings. trial sets a scratch copy, to learn whether a value would be accepted.
	table, trial []setting
	setOn        map[string]int // the line that set each key
	retired      []string
	// consumed marks the lines that are settings or checks, and so are not prose.
	consumed []bool
	// listing marks the lines of `allow` and `writable`, which stay in the prose, and are no checks under any heading.
	listing      []bool
	errs         []error
	commandBytes int
	// list is where the checks of the section that is being read go.
	list *[]string
}

func (b *Brief) readGuardrails(name string, doc *markdown.Document) error {
	g := &guardrailsReader{
		Brief:    b,
		name:     name,
		doc:      doc,
		table:    table(&b.Settings),
		trial:    table(&Settings{}),
		setOn:    map[string]int{},
		consumed: make([]bool, len(doc.Lines)),
		listing:  make([]bool, len(doc.Lines)),
	}

	for i, line := range doc.Lines {
		if line.Blank() || line.Role == markdown.Fenced {
			continue
		}
		if match := bulletPattern().FindStringSubmatch(line.Text); match != nil && line.IsContent() {
			g.readBullet(i, match[2])
		} else if !g.warnOfStrayAllow(i) {
			g.warnOfStraySetting(i)
		}
	}

	if len(g.retired) > 0 {
		keys := strings.Join(g.retired, ", ")
		b.Warnings = append(b.Warnings,
			fmt.Sprintf("%s: these settings of the original Leopold mean nothing here: %s", name, keys))
	}
	for _, warning := range doc.Warnings {
		g.warn(warning.Line-1, "%s", warning.Message)
	}

	g.readChecks()
	b.Guardrails = g.prose()
	return errors.Join(g.errs...)
}

// shownProblems keeps a file that is wrong throughout from flooding the terminal.
const shownProblems = 20

func (g *guardrailsReader) warn(line int, format string, args ...any) {
	if len(g.Warnings) < shownProblems {
		g.Warnings = append(g.Warnings, fmt.Sprintf("%s:%d: %s", g.name, line+1, fmt.Sprintf(format, args...)))
	}
}

func (g *guardrailsReader) fail(line int, err error) {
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

func (g *guardrailsReader) readBullet(line int, content string) {
	if g.readAllow(line, content) || g.readWritable(line, content) {
		return
	}

	key, value, found := cutPair(content)
	if !found {
		g.warnOfStraySetting(line)
		return
	}

	s, known := lookup(g.table, key)
	switch {
	case known && g.isSentence(s, value):
		g.warn(line, "this reads as prose, so it does not set %s, which takes %s", key, s.form.allowed)
		return
	case known && s.form.name == commandName:
		g.applyCommand(line, key, g.consumeWrapped(line, value))
	case known:
		g.apply(line, key, withoutRemark(value))
	case key == combinedBudget:
		g.applyBudgets(line, withoutRemark(value))
	case slices.Contains(retiredKeys, key) && len(strings.Fields(withoutRemark(value))) == 1:
		if !slices.Contains(g.retired, key) {
			g.retired = append(g.retired, key)
		}
	default:
		g.warnOfNearMiss(line, key, withoutRemark(value))
		return
	}

	// A setting's remark may wrap onto lines that start with "#".
	g.consumed[line] = true
	for line++; g.continues(line) && strings.HasPrefix(strings.TrimSpace(g.doc.Lines[line].Text), "#"); line++ {
		g.consumed[line] = true
	}
}

// isSentence tells prose such as "Review: anything that touches money" from a setting with a bad value.
// Only a key that is a plain word can open a sentence.
func (g *guardrailsReader) isSentence(s setting, value string) bool {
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
func (g *guardrailsReader) apply(line int, key, value string) {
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

func (g *guardrailsReader) applyCommand(line int, key, value string) {
	if !g.reserveRoom(line, value) {
		return
	}
	g.apply(line, key, value)
	if _, warning, _ := commandsIn(value); warning != "" && !isNone(withoutRemark(value)) {
		g.warn(line, "%s", warning)
	}
}

var budgetSeparator = lazy.Regexp(`\s*(?:/|;|,\s|\sor\s|\sand\s)\s*`)

func (g *guardrailsReader) applyBudgets(line int, value string) {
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
		case strings.Trim(lower, "0123456789,") != "" && g.wouldSet("budget_tokens", part): // A bare number is unclear.
			g.apply(line, "budget_tokens", part)
		default:
			g.fail(line, fmt.Errorf("token/time budget cannot be %q; write dollars such as $5, tokens such as 500k, "+
				"a time such as 2h, several with commas between, or none", excerpt(part)))
		}
	}

	if len(times) > 0 {
		g.apply(line, "time_budget", strings.Join(times, " "))
	}
}

// continues reports whether a line carries on the bullet above it.
func (g *guardrailsReader) continues(line int) bool {
	if line >= len(g.doc.Lines) || !g.doc.Lines[line].IsContent() {
		return false
	}

	compare := func(h markdown.Heading, line int) int { return h.Start - line }
	_, isHeading := slices.BinarySearchFunc(g.doc.Headings, line, compare)
	content := g.doc.Lines[line].Text
	return !isHeading && strings.Trim(content, " \t-*_") != "" && !bulletPattern().MatchString(content)
}

// consumeWrapped returns a bullet's content with the lines that carry it on, and takes them out of the prose.
func (g *guardrailsReader) consumeWrapped(line int, content string) string {
	lines := []string{content}
	for line++; g.continues(line); line++ {
		lines = append(lines, strings.TrimSpace(g.doc.Lines[line].Text))
		g.consumed[line] = true
	}
	return strings.Join(lines, "\n")
}

// prose returns the file without its settings, checks and comments, and without the headings that this leaves empty.
func (g *guardrailsReader) prose() string {
	for _, heading := range slices.Backward(g.doc.Headings) {
		empty := true
		for line := heading.Body; line < heading.End && empty; line++ {
			empty = g.consumed[line] || g.doc.Lines[line].Blank()
		}
		for line := heading.Start; line < heading.Body && empty; line++ {
			g.consumed[line] = true
		}
	}

	var kept []string
	for i, line := range g.doc.Lines {
		afterText := len(kept) > 0 && kept[len(kept)-1] != ""
		if !g.consumed[i] && (!line.Blank() || afterText) {
			kept = append(kept, strings.TrimRight(line.Text, " \t"))
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}
