package debug

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"leopold/internal/text"
)

const (
	// textLimit bounds one string, and entryLimit one line of the log.
	textLimit  = 32 << 10
	entryLimit = 256 << 10
	// frameLimit is the size of the largest frame that is worth the time to mask.
	frameLimit = 4 << 20
)

const masked = "[masked]"

// clean masks s, and keeps only its start if it is long.
func clean(s string) string {
	if len(s) <= textLimit {
		return text.Safe(s)
	}
	// The cut falls between words, since half a credential is not recognised as one.
	cut := strings.LastIndexAny(s[:textLimit], " \t\n") + 1
	return text.Safe(s[:cut]) + leftOut(len(s)-cut)
}

func leftOut(size int) string { return fmt.Sprintf("[… %d bytes left out …]", size) }

// cleanFrame masks each string of a frame by itself, since JSON's escapes hide the shape of a credential.
func cleanFrame(frame []byte) string {
	frame = bytes.TrimSpace(frame)
	if len(frame) > frameLimit {
		return leftOut(len(frame))
	}
	// json.Valid also bounds the depth. This parser, unlike json's, keeps the order of the fields.
	if json.Valid(frame) {
		if value, err := hujson.Parse(frame); err == nil {
			cleanValue(&value, "", false)
			value.Minimize()
			return value.String()
		}
	}
	return clean(string(frame))
}

// cleanValue masks the strings in the value of a field. If secret is set, it masks them whatever they look like.
func cleanValue(value *hujson.Value, field string, secret bool) {
	// Settings and MCP servers keep credentials under names of the person's choosing in these.
	secret = secret || slices.Contains([]string{"env", "set", "headers", "http_headers", "query_params"}, field)

	switch v := value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			member := &v.Members[i]
			name := clean(member.Name.Value.(hujson.Literal).String())
			member.Name.Value = hujson.String(name)
			cleanValue(&member.Value, name, secret)
		}
	case *hujson.Array:
		for i := range v.Elements {
			cleanValue(&v.Elements[i], field, secret)
		}
	case hujson.Literal:
		if v.Kind() == '"' {
			value.Value = hujson.String(cleanField(field, v.String(), secret))
		}
	}
}

// cleanField masks a value together with its name, which may be all that marks it as a credential.
func cleanField(name, value string, secret bool) string {
	prefix := name + `="`
	cleaned, ok := strings.CutPrefix(clean(prefix+value), prefix)
	switch {
	case secret:
		return masked
	case !ok: // The value is one long word.
		return leftOut(len(value))
	default:
		return cleaned
	}
}
