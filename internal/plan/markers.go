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
	markerWord  = lazy.Regexp(`(?i)^@(work|gate|verify|tool|human|feedback|node|scenario|emit|needs|on)(?:\s*:|\s|[,;!]|\.?$|\.\s)`)
	afterMarker = lazy.Regexp(`(?i)^((?:@\w+:?\s*(?:[\w.-]+:?\s*){0,2})?)[*_]{0,2}\(\s*(?:after|deps)\s*:([^)]*)\)[*_]{0,2}`)
	strayMarker = lazy.Regexp(`(?i)\(\s*(?:after|deps|depends on)\s*:?\s*#?\d+[\d\s,#]*\)|^\(\s*(?:after|deps)\s*:\s*#?\d+|` +
		`(?:\s|^[*_]+)@(?:on\s.*(?:->|=>|→)\s*#?\d+|(?:emit|needs|scenario)[*_:]*\s.*)|` +
		`^[*_]+@(?:gate|verify|tool|human|feedback)\b|\s@(?:gate|verify|human|feedback)$`)
	remark = lazy.Regexp(`\s+#\s[^"']*$`)
	// What follows a value that is not in quotation marks, and would be taken for part of it.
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
func (w *wording) readOpening(line int, step bool) string {
	rest := w.content(line)
	if before, list, after, found := cutAfter(rest); found {
		w.readAfter(line+1, list, step)
		rest = strings.TrimSpace(before + " " + after)
	}
	word, tail := cutMarker(rest)
	for ; isKindMarker(word) && !step; word, tail = cutMarker(rest) {
		rest = w.readKind(line+1, word, tail)
	}
	switch {
	case word == "" || word == string(Work) || step && w.ticked(w.lines[line].box):
		w.warnOfStrayMarker(line+1, rest)
	case isKindMarker(word):
		w.report(Error, line+1, "@%s cannot be honoured on a step of item %d; make it an item of its own", word, w.item.Number)
	default:
		w.report(Error, line+1, "@%s cannot sit on a box's own line; move it to a line of its own under the item", word)
	}
	return rest
}

func (w *wording) warnOfStrayMarker(line int, title string) {
	if w.item.Done || !strings.ContainsAny(title, "(@") {
		return
	}
	at := strayMarker().FindStringIndex(title)
	if at == nil || markdown.InCode(title[:at[0]]) {
		return
	}
	stray, remedy := text.Line(title[at[0]:at[1]], 60), "a marker opens a line of its own under the item, with no emphasis"
	if stray[0] == '(' {
		remedy = "a dependency opens the item, as in `- [ ] (after: 1, 2) text`"
	}
	w.report(Warning, line, "%q is plain text here; %s", stray, remedy)
}

func (w *wording) readAfter(line int, list string, step bool) {
	w.declared = true
	for _, word := range splitList(strings.ToLower(list)) {
		if number, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err == nil {
			w.item.after = append(w.item.after, reference{number: number, line: line, step: step})
		} else if word != "and" && word != "none" {
			w.report(Error, line, "%q is not an item number; write `(after: 1, 2)`", text.Line(word, 30))
			return
		}
	}
}

// readKind sets the item's kind and label, and returns the text that follows them.
func (w *wording) readKind(line int, word, rest string) string {
	if word == "node" {
		word, rest, _ = strings.Cut(rest, " ")
		word, rest = strings.ToLower(strings.TrimSuffix(word, ":")), strings.TrimSpace(rest)
	}
	if !isKind(Kind(word)) {
		w.report(Error, line, "%q is not a kind; use work, gate, verify, tool, human or feedback", text.Line(word, 30))
		return rest
	}
	w.item.Kind, w.item.Label = Kind(word), ""
	if match := namedLabel().FindStringSubmatch(rest); match != nil {
		w.item.Label = match[1]
		return rest[len(match[0]):]
	}
	// A bare label stays in the text, where it is usually the verb.
	if match := bareLabel().FindStringSubmatch(rest); match != nil && w.item.Kind != Tool {
		w.item.Label = match[1]
	}
	return rest
}

// readMarker reads a marker line and returns what of it is the item's text.
func (w *wording) readMarker(line int, word, rest string) string {
	if rest == "" && !isKindMarker(word) {
		w.report(Error, line, "@%s has nothing after it", word)
		return ""
	}
	switch word {
	case "scenario":
		w.item.Scenarios = append(w.item.Scenarios, rest)
	case "emit":
		w.readEmit(line, remark().ReplaceAllString(rest, ""))
	case "needs":
		w.readNeeds(line, remark().ReplaceAllString(rest, ""))
	case "on":
		w.readRoute(line, rest)
	default:
		if rest = w.readKind(line, word, rest); w.item.Kind == Tool {
			w.inline = rest
		}
		return rest
	}
	return ""
}

func (w *wording) signalKey(line int, word string) (key string, ok bool) {
	key = strings.ToLower(unquote(word))
	if ok = validKey(key); !ok {
		w.report(Error, line, "%q cannot name a signal; use a letter, then letters, digits or `_.-`, %d at most",
			text.Line(word, 40), maxKeyLength)
	}
	return key, ok
}

func (w *wording) readEmit(line int, rest string) {
	if _, value, _ := strings.Cut(rest, "="); secondClause().MatchString(value) {
		w.report(Error, line, "@emit takes one `key=value`; give each a line of its own, or put the value in quotation marks")
		return
	}
	name, value := cutSignal(rest)
	if key, ok := w.signalKey(line, name); ok {
		w.item.Emits = append(w.item.Emits, Emit{key, value})
	}
}

func (w *wording) readNeeds(line int, rest string) {
	for _, need := range splitList(rest) {
		name, _, _ := strings.Cut(need, "=")
		key, ok := w.signalKey(line, name)
		if !ok {
			return
		}
		w.item.Needs = append(w.item.Needs, key)
	}
}

func (w *wording) readRoute(line int, rest string) {
	condition, target, found := cutArrow(rest)
	if !found || condition == "" {
		w.report(Error, line, "%q is not a route; write `@on fail -> 5` or `@on key=value -> 5`", text.Line("@on "+rest, 60))
		return
	}
	route, name := Route{When: condition}, condition
	if match := routeCompare().FindStringSubmatch(condition); match != nil {
		if secondClause().MatchString(match[3]) {
			w.report(Error, line, "@on takes one comparison; give each a line of its own, or put the value in quotation marks")
			return
		}
		name, route.Op, route.Value = match[1], Equal, unquote(match[3])
		if match[2] == "!=" {
			route.Op = NotEqual
		}
	}
	key, ok := w.signalKey(line, name)
	if !ok {
		return
	}
	if route.Op == "" && (key == outcomeOK || key == outcomeFail) {
		route.Value = key
	} else {
		route.Key = key
	}
	w.item.Routes = append(w.item.Routes, route)
	w.item.targets = append(w.item.targets, reference{number: target, line: line})
}
