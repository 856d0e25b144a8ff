package settings

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/tailscale/hujson"
)

const hooksKey = "hooks"

// A Hook is a shell command that Claude Code runs at an event.
type Hook struct {
	// Event is a name such as "Stop" or "PreToolUse".
	Event string
	// Matcher picks the tools that the hook is for. Empty means all.
	Matcher string
	Command string
	// Timeout is kept in whole seconds. Zero leaves Claude Code's default.
	Timeout time.Duration
}

// In the file, an event has a list of groups, and a group has a matcher and a list of entries.
type (
	group struct {
		Matcher string  `json:"matcher,omitempty"`
		Hooks   []entry `json:"hooks"`
	}
	entry struct {
		Type    string  `json:"type"`
		Command string  `json:"command"`
		Timeout float64 `json:"timeout,omitempty"`
	}
)

// Hooks returns the command hooks, in the file's order.
func (f *File) Hooks() []Hook {
	var hooks []Hook
	for event, groups := range f.events() {
		for _, g := range elements(groups) {
			for _, e := range elements(member(&g, hooksKey)) {
				if hook, ok := readHook(event, &g, e); ok {
					hooks = append(hooks, hook)
				}
			}
		}
	}
	return hooks
}

// Set makes the given hooks the only ones for which owned is true. Those already there stay where they are.
func (f *File) Set(owned func(Hook) bool, hooks ...Hook) {
	present := f.Hooks()
	for _, hook := range hooks {
		if !slices.Contains(present, hook) {
			f.add(hook)
		}
	}

	// Of several copies of a hook, only the first stays.
	seen := map[Hook]bool{}
	f.Remove(func(hook Hook) bool {
		first := !seen[hook]
		seen[hook] = true
		return owned(hook) && (!first || !slices.Contains(hooks, hook))
	})
}

// Remove takes out the hooks for which match is true, with the lists that only they needed, and returns them.
func (f *File) Remove(match func(Hook) bool) []Hook {
	var removed []Hook
	var emptied []string
	for event, groups := range f.events() {
		removeFromGroup := func(g *hujson.Value) (emptied bool) {
			return dropElements(member(g, hooksKey), func(e *hujson.Value) bool {
				hook, ok := readHook(event, g, *e)
				if !ok || !match(hook) {
					return false
				}
				removed = append(removed, hook)
				return true
			})
		}
		if dropElements(groups, removeFromGroup) {
			emptied = append(emptied, event)
		}
	}

	for _, event := range emptied {
		f.removeEmptyEvent(event)
	}
	f.changed = f.changed || len(removed) > 0
	return removed
}

func (f *File) add(hook Hook) {
	events := f.ensureMember(&f.tree, 0, hooksKey, hooksKey, &hujson.Object{})
	groups := f.ensureMember(events, 1, hook.Event, hooksKey+"/"+hook.Event, &hujson.Array{})

	added := entry{Type: "command", Command: hook.Command, Timeout: hook.Timeout.Truncate(time.Second).Seconds()}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // People read these commands, && and all.

	// Strings and a finite number always encode.
	_ = encoder.Encode(group{Matcher: hook.Matcher, Hooks: []entry{added}})

	f.layout.appendElement(groups, 2, text.Bytes())
	f.changed = true
}

// ensureMember returns parent's member of that name, ready to be added to.
// If the member was there but empty, its text is recorded in the blanks under place.
func (f *File) ensureMember(
	parent *hujson.Value, depth int, name, place string, empty hujson.ValueTrimmed,
) *hujson.Value {
	value := member(parent, name)
	if value == nil {
		delete(f.blanks.Texts, place)
		return f.layout.appendMember(parent, depth, name, empty)
	}

	if isEmpty(value) {
		f.blanks.Texts[place] = hujson.Value{Value: value.Value}.String()
		value.Value = empty
	}
	return value
}

// removeEmptyEvent undoes ensureMember for an event whose last hook has gone.
func (f *File) removeEmptyEvent(event string) {
	events := member(&f.tree, hooksKey)
	f.restoreBlank(events, event, hooksKey+"/"+event)
	if events != nil && isEmpty(events) {
		f.restoreBlank(&f.tree, hooksKey, hooksKey)
	}
}

// restoreBlank gives a member that is now empty the text that it had before, or removes it if it was not there.
func (f *File) restoreBlank(parent *hujson.Value, name, place string) {
	value := member(parent, name)
	if value == nil || !isEmpty(value) {
		return
	}

	if blank, err := hujson.Parse([]byte(f.blanks.Texts[place])); err == nil {
		value.Value = blank.Value
	} else {
		dropMember(parent, value)
	}
	delete(f.blanks.Texts, place)
}

func (f *File) events() iter.Seq2[string, *hujson.Value] { return members(member(&f.tree, hooksKey)) }

// readHook reports false for an entry of another type or shape, which this package leaves alone.
func readHook(event string, g *hujson.Value, e hujson.Value) (Hook, bool) {
	var read entry
	if json.Unmarshal(e.Pack(), &read) != nil || read.Type != "command" {
		return Hook{}, false
	}

	hook := Hook{Event: event, Command: read.Command, Timeout: time.Duration(read.Timeout * float64(time.Second))}
	if matcher := member(g, "matcher"); matcher != nil && matcher.Value.Kind() == '"' {
		hook.Matcher = matcher.Value.(hujson.Literal).String()
	}
	return hook, true
}
