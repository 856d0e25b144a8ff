package settings

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// Relayout returns what the settings now say, in the layout that they had before another program wrote them anew.
// Whatever has kept its value keeps its bytes. Where that cannot be done, it returns now.
func Relayout(before, now []byte) []byte {
	old := &File{loaded: before}
	fresh := &File{loaded: now}
	if len(bytes.TrimSpace(before)) == 0 || len(bytes.TrimSpace(now)) == 0 || old.parse() != nil || fresh.parse() != nil {
		return now
	}

	old.layout.update(&old.tree, &fresh.tree, 0)
	if !equal(&old.tree, &fresh.tree) { // A list was put in another order.
		return now
	}
	if bytes.HasPrefix(before, []byte(byteOrderMark)) {
		return append([]byte(byteOrderMark), old.tree.Pack()...)
	}
	return old.tree.Pack()
}

// update makes v, which is at that depth, say what want says.
func (l layout) update(v, want *hujson.Value, depth int) {
	switch kind := v.Value.Kind(); {
	case equal(v, want):
	case kind == '{' && want.Value.Kind() == kind:
		l.updateObject(v, want, depth)
	case kind == '[' && want.Value.Kind() == kind && !isEmpty(want):
		l.updateList(v, want, depth)
	default:
		v.Value = l.format(want.Pack(), depth)
	}
}

func (l layout) updateObject(v, want *hujson.Value, depth int) {
	var dropped []string
	for name := range members(v) {
		if member(want, name) == nil {
			dropped = append(dropped, name)
		}
	}
	for _, name := range dropped {
		dropMember(v, member(v, name))
	}

	for name, wanted := range members(want) {
		if value := member(v, name); value != nil {
			l.update(value, wanted, depth+1)
		} else {
			l.appendMember(v, depth, name, l.format(wanted.Pack(), depth+1))
		}
	}
}

func (l layout) updateList(v, want *hujson.Value, depth int) {
	wanted := elements(want)
	if len(elements(v)) > len(wanted) {
		dropElements(v, func(element *hujson.Value) bool {
			return !slices.ContainsFunc(wanted, func(other hujson.Value) bool { return equal(element, &other) })
		})
	}

	for i := range wanted {
		if have := elements(v); i < len(have) {
			l.update(&have[i], &wanted[i], depth+1)
		} else {
			l.appendElement(v, depth, wanted[i].Pack())
		}
	}
}

// equal reports whether two values, which are valid JSON, say the same.
func equal(a, b *hujson.Value) bool {
	var first, second any
	_ = json.Unmarshal(a.Pack(), &first)
	_ = json.Unmarshal(b.Pack(), &second)
	return reflect.DeepEqual(first, second)
}
