package rehearsal

import (
	"encoding/json"
	"maps"
	"strings"
)

// structuredTool is the tool through which Claude Code asks for a structured reply.
const structuredTool = "StructuredOutput"

// A schema is as much of a JSON Schema as it takes to make up a value that fits.
type schema struct {
	// Type is one name or a list of them.
	Type       json.RawMessage    `json:"type"`
	Properties map[string]*schema `json:"properties"`
	Required   []string           `json:"required"`
	Items      *schema            `json:"items"`
	Enum       []any              `json:"enum"`
	Minimum    float64            `json:"minimum"`
}

func (s *schema) allows(kind string) bool { return strings.Contains(string(s.Type), `"`+kind+`"`) }

// fill completes a value, which may be missing, so that a script names only the fields that matter to it.
func (s *schema) fill(given any) any {
	if s == nil {
		return given
	}
	switch given := given.(type) {
	case nil:
		return s.blank()
	case Fields:
		return s.fillObject(given)
	case []any:
		filled := make([]any, len(given))
		for i, item := range given {
			filled[i] = s.Items.fill(item)
		}
		return filled
	default:
		return given
	}
}

func (s *schema) fillObject(given Fields) Fields {
	filled := Fields{}
	for _, name := range s.Required {
		filled[name] = nil
	}
	maps.Copy(filled, given)
	for name, value := range filled {
		filled[name] = s.Properties[name].fill(value)
	}
	return filled
}

func (s *schema) blank() any {
	switch {
	case s.allows("array"):
		return []any{}
	case s.allows("null"):
		return nil
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.allows("object"):
		return s.fillObject(nil)
	case s.allows("string"):
		return "none"
	case s.allows("boolean"):
		return false
	default:
		return s.Minimum
	}
}
