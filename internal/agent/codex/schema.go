package codex

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// A replySchema is the schema of a session's structured reply. A nil one asks for no such reply.
//
// The API takes only a strict schema, in which every object is closed and every property required.
// So an optional property is sent as one that may be null, and a null in its place is then taken out of the reply.
type replySchema struct {
	given *jsonschema.Resolved
	sent  json.RawMessage
}

func parseSchema(source json.RawMessage) (*replySchema, error) {
	if source == nil {
		return nil, nil
	}

	var schema jsonschema.Schema
	if err := json.Unmarshal(source, &schema); err != nil {
		return nil, err
	}
	sent, err := json.Marshal(makeStrict(schema.CloneSchemas()))
	if err != nil {
		return nil, err
	}
	given, err := schema.Resolve(nil)
	return &replySchema{given: given, sent: sent}, err
}

func makeStrict(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema.Items != nil {
		makeStrict(schema.Items)
	}
	if schema.Properties == nil {
		return schema
	}

	for name, property := range schema.Properties {
		makeStrict(property)
		if !slices.Contains(schema.Required, name) {
			allowNull(property)
		}
	}
	schema.Required = slices.Sorted(maps.Keys(schema.Properties))
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // This is encoded as false.
	return schema
}

func allowNull(schema *jsonschema.Schema) {
	if schema.Type != "" {
		schema.Types = []string{schema.Type}
		schema.Type = ""
	}
	if schema.Types != nil && !slices.Contains(schema.Types, "null") {
		schema.Types = append(slices.Clip(schema.Types), "null")
	}
	if schema.Enum != nil && !slices.Contains(schema.Enum, nil) {
		schema.Enum = append(slices.Clip(schema.Enum), nil)
	}
}

// strict returns the schema for the API.
func (s *replySchema) strict() json.RawMessage {
	if s == nil {
		return nil
	}
	return s.sent
}

// read returns the reply in the model's last message, or nil if it does not fit. Codex does not check it.
func (s *replySchema) read(message string) json.RawMessage {
	var reply any
	if s == nil || json.Unmarshal([]byte(message), &reply) != nil {
		return nil
	}

	dropOptionalNulls(reply, s.given.Schema())
	if s.given.Validate(reply) != nil {
		return nil
	}
	encoded, _ := json.Marshal(reply) // It was decoded from JSON.
	return encoded
}

func dropOptionalNulls(value any, schema *jsonschema.Schema) {
	if schema == nil {
		return
	}

	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropOptionalNulls(item, schema.Items)
		}
	case map[string]any:
		for name, property := range value {
			dropOptionalNulls(property, schema.Properties[name])
			if property == nil && !slices.Contains(schema.Required, name) {
				delete(value, name)
			}
		}
	}
}
