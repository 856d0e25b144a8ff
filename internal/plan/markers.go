package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

var (
	// markerWord matches a known @word and the punctuation that may end it.
	markerWord = lazy.Regexp(`(?i)^@(work|gate|verify|tool|human|feedback|node|scenario|emit|needs|on|revises)` +
		`(?:\s*:|\s|[,;!]|\.?$|\.\s)`)
	// afterMarker matches "(after: 1, 2)", and the kind and label that may come before it.
	afterMarker = lazy.Regexp(`(?i)^((?:@\w+:?\s*(?:[\w.-]+:?\s*){0,2})?)` +
		`[*_]{0,2}\(\s*(?:after|deps)\s*:([^)]*)\)[*_]{0,2}`)
	// closingAfter matches that marker at the end of a line, and the full stop that may follow it.
	// There it must hold only numbers, since "(after: the merge)" and "(after: 20 ms)" are prose.
	closingAfter = lazy.Regexp(`(?i)[*_]{0,2}\(\s*(?:after|deps)\s*:((?:[\d\s#,;&，-]|and|none)+)\)[*_]{0,2}([.:;]?)$`)
	// strayMarker matches what was probably meant as a marker, in a place or a form where it is only text.
	strayMarker = lazy.Regexp(`(?i)\(\s*(?:after|deps|depends on)\s*:?\s*#?\d+[\d\s,#]*\)|` +
		`^\(\s*(?:after|deps)\s*:\s*#?\d+|` +
		`(?:\s|^[*_]+)@(?:on\s.*(?:->|=>|→)\s*#?\d+|(?:emit|needs|scenario)[*_:]*\s.*)|` +
		`^[*_]+@(?:gate|verify|tool|human|feedback)\b|\s@(?:gate|verify|human|feedback)$`)
	trailingComment = lazy.Regexp(`\s+#\s[^"']*$`)
	// secondClause matches a value outside quotation marks that runs on into another condition, as in "1 and b=2".
	secondClause = lazy.Regexp(`(?i)^[^"'“‘` + "`" + `]*?(?:^=|&&|\|\||[\s,;][\w.-]+\s*!?=|\s(?:and|or)\s+[\w.-]+$)`)
	namedLabel   = lazy.Regexp(`^([\pL][\pL\d_.-]*):(?:\s+|$)`)
	bareLabel    = lazy.Regexp(`^([a-z][a-z\d_-]*)\s+\S`)
	routeArrow   = lazy.Regexp(`^(.*?)\s*(?:-+>|=>|→)\s*#?(\d+)\.?\s*(?:$|#\s|\()`)
	routeCompare = lazy.Regexp(`^([^\s=!]+)\s*(!=|==?)\s*(.+)$`)
)

// cutMarker returns the marker that opens s, in lower case, and what follows it. Unknown @words are text.
func cutMarker(s string) (word, rest string) {
	if !strings.HasPrefix(s, "@") {
		return "", s
	}
	match := markerWord().FindStringSubmatch(s)
	if match == nil {
		return "", s
	}
	return strings.ToLower(match[1]), strings.TrimSpace(s[len(match[0]):])
}

// cutAfter cuts s around the dependency marker that opens it, before or after a kind.
func cutAfter(s string) (before, list, after string, found bool) {
	if word, _ := cutMarker(s); !isKindMarker(word) && !strings.HasPrefix(strings.TrimLeft(s, "*_"), "(") {
		return "", "", s, false
	}
	match := afterMarker().FindStringSubmatch(s)
	if match == nil {
		return "", "", s, false
	}
	return strings.TrimSpace(match[1]), match[2], strings.TrimSpace(s[len(match[0]):]), true
}

// cutClosingAfter takes off the dependency marker that ends s.
func cutClosingAfter(s string) (rest, list string, found bool) {
	if !strings.Contains(s, ")") {
		return s, "", false
	}
	at := closingAfter().FindStringSubmatchIndex(s)
	if at == nil || markdown.InCode(s[:at[0]]) {
		return s, "", false
	}

	rest = strings.TrimRight(s[:at[0]], " \t")
	if !strings.HasSuffix(rest, ".") && rest != "" {
		rest += s[at[4]:at[5]]
	}
	return rest, s[at[2]:at[3]], true
}

// cutArrow reads "condition -> 5".
func cutArrow(s string) (condition string, target int, found bool) {
	match := routeArrow().FindStringSubmatch(s)
	if match == nil {
		return s, 0, false
	}
	target, err := strconv.Atoi(match[2])
	return match[1], target, err == nil
}

func isKindMarker(word string) bool { return word == "node" || isKind(Kind(word)) }

func isKind(kind Kind) bool {
	return slices.Contains([]Kind{Work, Gate, Verify, Tool, Human, Feedback}, kind)
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;&，", r) })
}

// readOpening takes the kinds and the dependencies from a box's own line and returns the rest.
func (r *itemReader) readOpening(line int, step bool) string {
	rest := r.content(line)
	if before, list, after, found := cutAfter(rest); found {
		r.readAfter(line+1, list, step)
		rest = strings.TrimSpace(before + " " + after)
	}
	if title, list, found := cutClosingAfter(rest); found {
		r.readAfter(line+1, list, step)
		rest = title
	}

	word, tail := cutMarker(rest)
	for isKindMarker(word) && !step {
		rest = r.readKind(line+1, word, tail)
		word, tail = cutMarker(rest)
	}

	switch {
	case word == "" || word == string(Work) || step && r.ticked(r.lines[line].box):
		r.warnOfStrayMarker(line+1, rest)
	case isKindMarker(word):
		r.report(Error, line+1, "@%s cannot be honoured on a step of item %d; make it an item of its own",
			word, r.item.Number)
	default:
		r.report(Error, line+1, "@%s cannot sit on a box's own line; move it to a line of its own under the item", word)
	}
	return rest
}

func (r *itemReader) warnOfStrayMarker(line int, title string) {
	if r.item.Done || !strings.ContainsAny(title, "(@") {
		return
	}
	at := strayMarker().FindStringIndex(title)
	if at == nil || markdown.InCode(title[:at[0]]) {
		return
	}

	stray := excerpt(title[at[0]:at[1]])
	remedy := "a marker opens a line of its own under the item, with no emphasis"
	if stray[0] == '(' {
		remedy = "a dependency opens or ends the first line, as in `- [ ] (after: 1, 2) text`"
	}
	r.report(Warning, line, "%q is plain text here; %s", stray, remedy)
}

func (r *itemReader) readAfter(line int, list string, step bool) {
	r.hasAfterMarker = true
	for _, word := range splitList(strings.ToLower(list)) {
		if number, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err == nil {
			r.item.afterRefs = append(r.item.afterRefs, reference{number: number, line: line, step: step})
		} else if word != "and" && word != "none" {
			r.report(Error, line, "%q is not an item number; write `(after: 1, 2)`", text.Line(word, 30))
			return
		}
	}
}

// readKind sets the item's kind and label, and returns the text that follows them.
func (r *itemReader) readKind(line int, word, rest string) string {
	if word == "node" {
		word, rest, _ = strings.Cut(rest, " ")
		word = strings.ToLower(strings.TrimSuffix(word, ":"))
		rest = strings.TrimSpace(rest)
	}
	if !isKind(Kind(word)) {
		r.report(Error, line, "%q is not a kind; use work, gate, verify, tool, human or feedback", text.Line(word, 30))
		return rest
	}

	r.item.Kind = Kind(word)
	r.item.Label = ""
	if match := namedLabel().FindStringSubmatch(rest); match != nil {
		r.item.Label = match[1]
		return rest[len(match[0]):]
	}
	// A bare label stays in the text, where it is usually the verb.
	if match := bareLabel().FindStringSubmatch(rest); match != nil && r.item.Kind != Tool {
		r.item.Label = match[1]
	}
	return rest
}

// readMarker reads a marker line and returns what of it is the item's text.
func (r *itemReader) readMarker(line int, word, rest string) string {
	if rest == "" && !isKindMarker(word) {
		r.report(Error, line, "@%s has nothing after it", word)
		return ""
	}

	switch word {
	case "scenario":
		r.item.Scenarios = append(r.item.Scenarios, rest)
	case "emit":
		r.readEmit(line, trailingComment().ReplaceAllString(rest, ""))
	case "needs":
		r.readNeeds(line, trailingComment().ReplaceAllString(rest, ""))
	case "revises":
		r.item.Revises = ID(rest)
	case "on":
		r.readRoute(line, rest)
	default:
		rest = r.readKind(line, word, rest)
		if r.item.Kind == Tool {
			r.inline = rest
		}
		return rest
	}
	return ""
}

// signalKey returns the key that word names, or reports that it cannot name a signal.
func (r *itemReader) signalKey(line int, word string) (key string, ok bool) {
	key = strings.ToLower(unquote(word))
	ok = validKey(key)
	if !ok {
		r.report(Error, line, "%q cannot name a signal; use a letter, then letters, digits or `_.-`, %d at most",
			text.Line(word, 40), maxKeyLength)
	}
	return key, ok
}

func (r *itemReader) readEmit(line int, rest string) {
	if _, value, _ := strings.Cut(rest, "="); secondClause().MatchString(value) {
		r.report(Error, line,
			"@emit takes one `key=value`; give each a line of its own, or put the value in quotation marks")
		return
	}

	name, value := cutSignal(rest)
	if key, ok := r.signalKey(line, name); ok {
		r.item.Emits = append(r.item.Emits, Emit{key, value})
	}
}

func (r *itemReader) readNeeds(line int, rest string) {
	for _, need := range splitList(rest) {
		name, _, _ := strings.Cut(need, "=")
		key, ok := r.signalKey(line, name)
		if !ok {
			return
		}
		r.item.Needs = append(r.item.Needs, key)
	}
}

func (r *itemReader) readRoute(line int, rest string) {
	condition, target, found := cutArrow(rest)
	if !found || condition == "" {
		r.report(Error, line, "%q is not a route; write `@on fail -> 5` or `@on key=value -> 5`", excerpt("@on "+rest))
		return
	}

	route := Route{When: condition}
	name := condition
	if match := routeCompare().FindStringSubmatch(condition); match != nil {
		if secondClause().MatchString(match[3]) {
			r.report(Error, line,
				"@on takes one comparison; give each a line of its own, or put the value in quotation marks")
			return
		}
		name = match[1]
		route.Value = unquote(match[3])
		route.Op = Equal
		if match[2] == "!=" {
			route.Op = NotEqual
		}
	}

	key, ok := r.signalKey(line, name)
	if !ok {
		return
	}
	if route.Op == "" && (key == outcomeOK || key == outcomeFail) {
		route.Value = key
	} else {
		route.Key = key
	}

	r.item.Routes = append(r.item.Routes, route)
	r.item.routeRefs = append(r.item.routeRefs, reference{number: target, line: line})
}
