package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// An input is the arguments of an MCP tool. Its methods take several keys, separated by spaces.
type input map[string]json.RawMessage

func readInput(raw json.RawMessage) (input, error) {
	if len(raw) == 0 {
		return nil, nil
	}

	var in input
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, fmt.Errorf("its input is not a JSON object: %w", err)
	}
	return in, nil
}

// texts returns the strings, and the strings in lists, under any of the keys.
func (in input) texts(keys string) []string {
	var all []string
	for key := range strings.SplitSeq(keys, " ") {
		var one string
		var many []string
		switch raw := in[key]; {
		case json.Unmarshal(raw, &one) == nil:
			all = append(all, one)
		case json.Unmarshal(raw, &many) == nil:
			all = append(all, many...)
		}
	}
	return all
}

// text returns the first of texts that is not empty.
func (in input) text(keys string) string { return cmp.Or(in.texts(keys)...) }

// on reports whether any of the keys is true.
func (in input) on(keys string) bool {
	for key := range strings.SplitSeq(keys, " ") {
		if string(in[key]) == "true" {
			return true
		}
	}
	return false
}
