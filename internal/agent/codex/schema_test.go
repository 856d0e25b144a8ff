package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOptionalFieldsStayOptionalUnderAStrictSchema(t *testing.T) {
	schema, err := parseSchema([]byte(`{"type": "object", "required": ["list"], "properties": {
		"mood": {"type": "string", "enum": ["glad"]},
		"list": {"type": ["null", "array"], "items": {"type": "object", "properties": {"why": {"type": "string"}}}}}}`))
	require.NoError(t, err)

	assert.JSONEq(t, `{"type": "object", "additionalProperties": false, "required": ["list", "mood"], "properties": {
		"mood": {"type": ["string", "null"], "enum": ["glad", null]},
		"list": {"type": ["null", "array"], "items": {"type": "object", "additionalProperties": false,
			"required": ["why"], "properties": {"why": {"type": ["string", "null"]}}}}}}`, string(schema.strict()))

	assert.JSONEq(t, `{"list": [{}]}`, string(schema.read(`{"mood": null, "list": [{"why": null}]}`)))
	assert.JSONEq(t, `{"list": null}`, string(schema.read(`{"list": null}`)))
	for _, unfit := range []string{`{"mood": "sad", "list": []}`, `{}`, `null`, `Glad.`} {
		assert.Nil(t, schema.read(unfit), unfit)
	}
}
