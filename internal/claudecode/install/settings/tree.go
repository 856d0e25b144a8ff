package settings

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// The readers here take a nil value, or one of another kind, as empty.

func object(v *hujson.Value) *hujson.Object {
	if v == nil {
		return nil
	}
	o, _ := v.Value.(*hujson.Object)
	return o
}

func members(v *hujson.Value) iter.Seq2[string, *hujson.Value] {
	return func(yield func(string, *hujson.Value) bool) {
		o := object(v)
		for i := 0; o != nil && i < len(o.Members); i++ {
			if !yield(o.Members[i].Name.Value.(hujson.Literal).String(), &o.Members[i].Value) {
				return
			}
		}
	}
}

// member returns the last member of that name, which is the one that Claude Code reads.
func member(v *hujson.Value, name string) (found *hujson.Value) {
	for key, value := range members(v) {
		if key == name {
			found = value
		}
	}
	return found
}

func elements(v *hujson.Value) []hujson.Value {
	if v != nil {
		if array, ok := v.Value.(*hujson.Array); ok {
			return array.Elements
		}
	}
	return nil
}

// isKindOrNull reports whether v is of the kind, or null.
func isKindOrNull(v *hujson.Value, kind hujson.Kind) bool {
	return v.Value.Kind() == kind || v.Value.Kind() == 'n'
}

func isEmpty(v *hujson.Value) bool {
	o := object(v)
	return len(elements(v)) == 0 && (o == nil || len(o.Members) == 0)
}

// dropElements removes the elements for which drop is true, and reports whether that emptied the list.
func dropElements(list *hujson.Value, drop func(*hujson.Value) bool) (emptied bool) {
	all := elements(list)
	if len(all) == 0 {
		return false
	}

	var kept []hujson.Value
	for _, element := range all {
		if !drop(&element) {
			kept = append(kept, element)
		}
	}

	if len(kept) > 0 {
		kept[0].BeforeExtra = all[0].BeforeExtra
		kept[len(kept)-1].AfterExtra = nil // hujson would write a trailing comma.
	}
	list.Value.(*hujson.Array).Elements = kept
	return len(kept) == 0
}

// dropMember removes the member of parent that has this value.
func dropMember(parent, value *hujson.Value) {
	o := object(parent)
	lead := o.Members[0].Name.BeforeExtra
	for i := range o.Members {
		if &o.Members[i].Value == value {
			o.Members = slices.Delete(o.Members, i, i+1)
			break
		}
	}

	if len(o.Members) == 0 {
		o.AfterExtra = nil
		return
	}
	o.Members[0].Name.BeforeExtra = lead
	o.Members[len(o.Members)-1].Value.AfterExtra = nil // hujson would write a trailing comma.
}

// A layout is how a file breaks and indents its lines. The zero layout is all on one line.
type layout struct{ newline, indent string }

// layoutOf learns the layout from the space before the first setting.
func layoutOf(source []byte, root *hujson.Object) layout {
	l := layout{newline: "\n", indent: "  "}
	if bytes.Contains(source, []byte("\r\n")) {
		l.newline = "\r\n"
	}
	if len(root.Members) == 0 {
		return l
	}

	lead := string(root.Members[0].Name.BeforeExtra)
	end := strings.LastIndexByte(lead, '\n')
	if end < 0 {
		return layout{}
	}
	l.indent = lead[end+1:]
	return l
}

// lead is the space before something at that depth.
func (l layout) lead(depth int) hujson.Extra {
	return hujson.Extra(l.newline + strings.Repeat(l.indent, depth))
}

// appendMember adds to the object at that depth, and returns the new value.
func (l layout) appendMember(parent *hujson.Value, depth int, name string, value hujson.ValueTrimmed) *hujson.Value {
	o := object(parent)
	if len(o.Members) == 0 {
		o.AfterExtra = l.lead(depth)
	}

	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: l.lead(depth + 1), Value: hujson.String(name)},
		Value: hujson.Value{Value: value},
	}
	if l.newline != "" {
		added.Value.BeforeExtra = hujson.Extra(" ")
	}
	o.Members = append(o.Members, added)
	return &o.Members[len(o.Members)-1].Value
}

// format lays out valid JSON as a value at that depth.
func (l layout) format(value []byte, depth int) hujson.ValueTrimmed {
	var text bytes.Buffer
	if l.indent == "" {
		_ = json.Compact(&text, value)
	} else {
		_ = json.Indent(&text, bytes.TrimSpace(value), "", l.indent)
	}
	parsed, _ := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), l.lead(depth)))
	return parsed.Value
}

// appendElement adds valid JSON to the list at that depth.
func (l layout) appendElement(list *hujson.Value, depth int, value []byte) {
	element := hujson.Value{BeforeExtra: l.lead(depth + 1), Value: l.format(value, depth+1)}
	array := list.Value.(*hujson.Array)
	if len(array.Elements) == 0 {
		array.AfterExtra = l.lead(depth)
	}
	array.Elements = append(array.Elements, element)
}
