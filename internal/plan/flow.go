package plan

import (
	"fmt"
	"maps"
	"slices"
)

// A Flow remembers how items with signals or routes ended. The zero value is ready to use.
type Flow struct {
	// Ended is in the order in which they ended, so that a later signal replaces an earlier one.
	Ended []Ending `json:"ended,omitempty"`
}

// An Ending is how one item ended.
type Ending struct {
	Item    ID                `json:"item"`
	OK      bool              `json:"ok"`
	Signals map[string]string `json:"signals,omitempty"`
	// Taken holds positions in the item's Routes. A position stays valid when the target is reworded; its ID does not.
	Taken []int `json:"taken,omitempty"`
}

// A Routing says what the end of an item led to.
type Routing struct {
	// Routed says that a route was taken. A failure is then neither retried nor counted.
	Routed  bool
	Targets []*Item
	Signals map[string]string
	// Notes name the signals that were refused and the routes that were ignored.
	Notes []string
}

// RecordEnd records that an item ended, with the signals that it reported, and takes every route that matches.
// A failure that takes no route leaves f as it was.
// Once an item is ticked, or has failed and taken a route, recording it again changes nothing.
func (f *Flow) RecordEnd(item *Item, p *Plan, ok bool, reported map[string]string) Routing {
	if current := p.Item(item.ID); current != nil {
		item = current
	}
	for _, ending := range f.Ended {
		if ending.Item == item.ID && ending.holds(item) {
			return ending.routing(item, p, nil)
		}
	}

	ending, notes := endingOf(item, ok, reported)
	endings, signals := f.replay(p)
	maps.Copy(signals, ending.Signals)

	for i, route := range item.Routes {
		if !route.matches(ok, signals) {
			continue
		}
		if why := p.whyIgnored(route, endings, signals); why != "" {
			notes = append(notes, fmt.Sprintf("the route `@on %s` is ignored: %s", route.When, why))
		} else {
			ending.Taken = append(ending.Taken, i)
		}
	}

	if len(ending.Taken) > 0 || ok && item.affectsOthers() {
		f.Forget(item.ID)
		f.Ended = append(f.Ended, ending)
	}
	return ending.routing(item, p, notes)
}

// Forget takes back what RecordEnd recorded for an item.
func (f *Flow) Forget(id ID) {
	f.Ended = slices.DeleteFunc(slices.Clone(f.Ended), func(e Ending) bool { return e.Item == id })
}

// affectsOthers reports whether the way in which the item ends can matter to other items.
func (it *Item) affectsOthers() bool {
	return it.Kind == Tool || len(it.Emits) > 0 || len(it.Routes) > 0
}

// endingOf returns an ending with its signals and no routes yet, and a note for each signal that it refused.
func endingOf(item *Item, ok bool, reported map[string]string) (ending Ending, notes []string) {
	ending = Ending{Item: item.ID, OK: ok, Signals: map[string]string{}}
	if ok {
		ending.Signals = item.defaultSignals()
	}

	declared := item.signalKeys()
	for _, key := range slices.Sorted(maps.Keys(reported)) {
		if slices.Contains(declared, key) {
			ending.Signals[key] = reported[key]
		} else {
			notes = append(notes, fmt.Sprintf("the signal %q is refused: the item has no `@emit %s`", key, key))
		}
	}
	return ending, notes
}

// holds reports whether the ending still applies to the item. A success whose box is open again does not.
func (e Ending) holds(item *Item) bool { return item.Done || !e.OK }

func (e Ending) targets(item *Item, p *Plan) []*Item {
	var targets []*Item
	for _, i := range e.Taken {
		if i < 0 || i >= len(item.Routes) {
			continue
		}
		if target := p.Item(item.Routes[i].Target); target != nil && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func (e Ending) routing(item *Item, p *Plan, notes []string) Routing {
	return Routing{Routed: len(e.Taken) > 0, Targets: e.targets(item, p), Signals: e.Signals, Notes: notes}
}

// whyIgnored says why a matching route cannot be taken, if it cannot.
func (p *Plan) whyIgnored(route Route, endings map[ID]Ending, signals map[string]string) string {
	target := p.Item(route.Target)
	if target == nil {
		return "its target has left the plan"
	}
	if _, ended := endings[target.ID]; ended || target.Done {
		return target.String() + " is finished"
	}
	if missing := missingSignals(target, signals); len(missing) > 0 {
		return fmt.Sprintf("%s lacks the signal %q", target, missing[0])
	}
	return ""
}

func missingSignals(item *Item, signals map[string]string) []string {
	var missing []string
	for _, key := range item.Needs {
		if _, present := signals[key]; !present {
			missing = append(missing, key)
		}
	}
	return missing
}

// replay returns the endings that hold for p, and the signals that they leave.
// A flow outlives its plan, so an item that is gone leaves nothing.
// An item that was ticked with no record, as by hand, counts as a success that reported nothing.
func (f *Flow) replay(p *Plan) (map[ID]Ending, map[string]string) {
	endings := map[ID]Ending{}
	recorded := map[string]string{}
	for _, ending := range f.Ended {
		if item := p.Item(ending.Item); item != nil && ending.holds(item) {
			endings[ending.Item] = ending
			maps.Copy(recorded, ending.Signals)
		}
	}

	signals := maps.Clone(recorded)
	for _, i := range p.graph.order {
		item := p.Items[i]
		if _, known := endings[item.ID]; known || !item.Done || !item.affectsOthers() {
			continue
		}

		ending, _ := endingOf(item, true, nil)
		maps.Copy(signals, ending.Signals)
		for r, route := range item.Routes {
			if route.matches(true, signals) {
				ending.Taken = append(ending.Taken, r)
			}
		}
		endings[item.ID] = ending
	}

	// A signal that was recorded outranks one that is only assumed.
	maps.Copy(signals, recorded)
	return endings, signals
}
