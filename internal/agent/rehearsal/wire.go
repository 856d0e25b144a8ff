package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"time"
)

// Every call is reported to use the same tokens, so that every call of one model costs the same.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

func (r Reply) write(ctx context.Context, w http.ResponseWriter, call Call) {
	maps.Copy(w.Header(), r.Header)
	if r.Code != 0 && (!r.midStream || !call.stream) {
		r.refuse(w)
		return
	}
	if r.Tool == structuredTool && call.schema != nil {
		r.Input = call.schema.fillObject(r.Input)
	}

	blocks, stopReason := r.blocks()
	stopReason = cmp.Or(r.StopReason, stopReason)
	message := Fields{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": call.Model,
		"content": []Fields{}, "usage": r.usage(),
	}
	if !call.stream {
		message["content"] = blocks
		message["stop_reason"] = stopReason
		writeJSON(w, http.StatusOK, message)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	event(w, "message_start", Fields{"message": message})
	if r.Stall {
		flush(w)
		<-ctx.Done()
		return
	}

	if r.midStream {
		event(w, "content_block_start", Fields{"index": 0, "content_block": Fields{"type": "text", "text": ""}})
		event(w, "content_block_delta", Fields{"index": 0, "delta": Fields{"type": "text_delta", "text": "So"}})
		event(w, "error", r.failure())
		return
	}

	for index, block := range blocks {
		r.stream(ctx, w, index, block)
	}
	event(w, "message_delta", Fields{
		"delta": Fields{"stop_reason": stopReason},
		"usage": Fields{"output_tokens": OutputTokens},
	})
	event(w, "message_stop", Fields{})
}

func (r Reply) usage() Fields {
	return Fields{
		"input_tokens":                InputTokens,
		"output_tokens":               OutputTokens,
		"cache_read_input_tokens":     r.CacheRead,
		"cache_creation_input_tokens": r.CacheWrite,
	}
}

func (r Reply) blocks() (blocks []Fields, stopReason string) {
	if r.Text != "" {
		blocks = append(blocks, Fields{"type": "text", "text": r.Text})
	}
	if r.Tool == "" {
		return blocks, "end_turn"
	}

	input := Fields{}
	maps.Copy(input, r.Input)
	use := Fields{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": r.Tool, "input": input}
	return append(blocks, use), "tool_use"
}

func (r Reply) stream(ctx context.Context, w http.ResponseWriter, index int, block Fields) {
	delta := func(kind, field, value string) {
		event(w, "content_block_delta", Fields{"index": index, "delta": Fields{"type": kind, field: value}})
	}

	if input, isTool := block["input"]; isTool {
		block["input"] = Fields{}
		event(w, "content_block_start", Fields{"index": index, "content_block": block})
		delta("input_json_delta", "partial_json", encode(input))
	} else {
		event(w, "content_block_start", Fields{"index": index, "content_block": Fields{"type": "text", "text": ""}})
		const drop = 50 * time.Millisecond
		for left := r.Drip; left > 0 && sleep(ctx, drop); left -= drop {
			delta("text_delta", "text", " ")
			flush(w)
		}
		delta("text_delta", "text", r.Text)
	}
	event(w, "content_block_stop", Fields{"index": index})
}

func (r Reply) refuse(w http.ResponseWriter) { writeJSON(w, r.Code, r.failure()) }

// failure returns the body of an error.
func (r Reply) failure() Fields {
	const overloaded = 529
	kind := map[int]string{
		http.StatusBadRequest:      "invalid_request_error",
		http.StatusUnauthorized:    "authentication_error",
		http.StatusForbidden:       "permission_error",
		http.StatusNotFound:        "not_found_error",
		http.StatusTooManyRequests: "rate_limit_error",
		overloaded:                 "overloaded_error",
	}[r.Code]

	return Fields{"type": "error", "error": Fields{"type": cmp.Or(kind, "api_error"), "message": r.Text}}
}

// Writes to the client fail only when it has gone, as it does whenever a turn is interrupted.

func writeJSON(w http.ResponseWriter, code int, body Fields) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprint(w, encode(body))
}

func event(w http.ResponseWriter, kind string, fields Fields) {
	fields["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(fields))
}

func flush(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() }

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("rehearsal: a reply holds what is not JSON: %v", err))
	}
	return string(data)
}
