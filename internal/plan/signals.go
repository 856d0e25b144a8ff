package plan

import (
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/text"
)

// ExitSignal is the signal that every Tool item emits: its command's exit status.
const ExitSignal = "exit"

// The limits on what a worker may signal.
const (
	maxKeyLength   = 64
	maxValueLength = 256
	maxSignals     = 128
)

// A Comparison is how a route tests a signal against a value.
type Comparison string

// The comparisons.
const (
	Equal    Comparison = "="
	NotEqual Comparison = "!="
)

const (
	outcomeOK   = "ok"
	outcomeFail = "fail"
)

// An Emit declares a signal that an item may set, and one value for it. Keys are in lower case.
type Emit struct{ Key, Value string }

// A Route sends the run to Target if a condition holds when its item ends.
type Route struct {
	// When is the condition as written.
	When string
	// With no Key, Value is the outcome to match, "ok" or "fail". With no Op, the signal Key must be true.
	Key, Value string
	Op         Comparison
	// Target is empty if an edit took that item out of the plan.
	Target ID
}

func (r Route) matches(ok bool, signals map[string]string) bool {
	if r.Key == "" {
		return ok == (r.Value == outcomeOK)
	}

	value, present := signals[r.Key]
	if r.Op == "" {
		return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
	}
	return present && strings.EqualFold(value, r.Value) == (r.Op == Equal)
}

// signalKeys returns the signals that the item may set, in order and once each.
func (it *Item) signalKeys() []string {
	var keys []string
	if it.Kind == Tool {
		keys = append(keys, ExitSignal)
	}
	for _, emit := range it.Emits {
		keys = append(keys, emit.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// defaultSignals returns what the item's success emits unless it reports otherwise:
// each key that is declared with only one value.
func (it *Item) defaultSignals() map[string]string {
	signals := map[string]string{}
	ambiguous := map[string]bool{}
	for _, emit := range it.Emits {
		if value, seen := signals[emit.Key]; seen && value != emit.Value || ambiguous[emit.Key] {
			ambiguous[emit.Key] = true
			delete(signals, emit.Key)
		} else {
			signals[emit.Key] = emit.Value
		}
	}

	if it.Kind == Tool {
		signals[ExitSignal] = "0"
	}
	return signals
}

var (
	signalName  = lazy.Regexp(`^[a-z][a-z\d_.-]*$`)
	signalEntry = lazy.Regexp(`(?:=\s*"[^"\n]*"|=\s*'[^'\n]*'|[^,;\n])+`)
)

func validKey(key string) bool { return len(key) <= maxKeyLength && signalName().MatchString(key) }

// ParseSignals reads the SIGNALS value of a status block: `key=value, other`. It leaves out what is not a signal.
func ParseSignals(line string) map[string]string {
	signals := map[string]string{}
	for _, entry := range signalEntry().FindAllString(unquote(line), maxSignals) {
		name, value := cutSignal(strings.Trim(entry, "` \t"))
		if key := strings.ToLower(name); validKey(key) && !strings.EqualFold(strings.TrimSpace(entry), "none") {
			signals[key] = value
		}
	}
	return signals
}

// cutSignal reads `key=value`, or `key` for true.
func cutSignal(s string) (name, value string) {
	name, value, found := strings.Cut(s, "=")
	if !found {
		value = "true"
	}
	return strings.TrimSpace(name), text.Line(unquote(value), maxValueLength)
}

func unquote(s string) string {
	s = strings.TrimSpace(s)
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		rest, opened := strings.CutPrefix(s, pair[0])
		if inner, closed := strings.CutSuffix(rest, pair[1]); opened && closed {
			return inner
		}
	}
	return s
}
