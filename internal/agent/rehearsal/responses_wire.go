package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
)

// This file writes replies in the Responses API. A script names Claude Code's tools and headers,
// and they are put into Codex's here, so that one script serves both agents.

// Code returns a call of Codex's `exec` tool, whose JavaScript calls its other tools.
func Code(source string) Reply { return Tool("exec", Fields{"source": source}) }

// Patch returns a call of Codex's apply_patch, with the lines between the patch's first and last.
func Patch(lines ...string) Reply {
	patch := "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"
	return Code("text(await tools.apply_patch(" + encode(patch) + "));")
}

// NamedError returns an error that has one of the Responses API's own codes, such as "insufficient_quota".
func NamedError(status int, name string) Reply {
	r := Error(status)
	r.errorName = name
	return r
}

// untilExit runs a command to its end. Left alone, a slow one would return to the model while it still ran.
const untilExit = `// @exec: {"yield_time_ms": 600000}
let result = await tools.exec_command({cmd: %s});
text(result.output);
while (result.session_id) {
  result = await tools.write_stdin({session_id: result.session_id});
  text(result.output);
}`

func (r Reply) writeResponse(ctx context.Context, w http.ResponseWriter, call Call) {
	maps.Copy(w.Header(), r.codexHeader())
	if r.Code != 0 && !r.midStream {
		writeJSON(w, r.Code, Fields{"error": r.responseError()})
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	response := Fields{"id": "resp_" + rand.Text()}
	event(w, "response.created", Fields{"response": response})

	said := r.Text
	if r.Tool == structuredTool && call.schema != nil {
		said = encode(call.schema.fillObject(r.Input))
	}
	if said != "" || r.Stall {
		r.streamMessage(ctx, w, said)
	}
	for i, item := range r.toolItems() {
		if i > 0 {
			// Codex runs calls that arrive together in any order.
			flush(w)
			sleep(ctx, 300*time.Millisecond)
		}
		item["call_id"] = "call_" + rand.Text()
		event(w, "response.output_item.done", Fields{"item": item})
	}

	event(w, r.endResponse(response), Fields{"response": response})
}

func (r Reply) streamMessage(ctx context.Context, w http.ResponseWriter, said string) {
	item := Fields{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": []Fields{}}
	event(w, "response.output_item.added", Fields{"item": item})
	flush(w)
	if r.Stall {
		<-ctx.Done()
	}

	const drop = 50 * time.Millisecond
	for left := r.Drip; left > 0 && sleep(ctx, drop); left -= drop {
		event(w, "response.output_text.delta", Fields{"delta": " "})
		flush(w)
	}
	if !r.midStream {
		item["content"] = []Fields{{"type": "output_text", "text": said}}
		event(w, "response.output_item.done", Fields{"item": item})
	}
}

// endResponse completes a response, and returns the kind of its last event.
func (r Reply) endResponse(response Fields) string {
	if r.midStream {
		response["error"] = r.responseError()
		return "response.failed"
	}

	input := InputTokens + r.CacheRead + r.CacheWrite
	response["usage"] = Fields{
		"input_tokens":         input,
		"input_tokens_details": Fields{"cached_tokens": r.CacheRead},
		"output_tokens":        OutputTokens,
		"total_tokens":         input + OutputTokens,
	}

	reasons := map[string]string{"refusal": "content_filter", "max_tokens": "max_output_tokens"}
	if reason, incomplete := reasons[r.StopReason]; incomplete {
		response["incomplete_details"] = Fields{"reason": reason}
		return "response.incomplete"
	}
	return "response.completed"
}

func (r Reply) toolItems() []Fields {
	argument := func(name string) string { return fmt.Sprint(r.Input[name]) }

	switch r.Tool {
	case "", structuredTool:
		return nil
	case "exec":
		return []Fields{{"type": "custom_tool_call", "name": "exec", "input": argument("source")}}
	case "Bash":
		return Code(fmt.Sprintf(untilExit, encode(argument("command")))).toolItems()
	case "Read":
		return Bash("cat '" + argument("file_path") + "'").toolItems()
	case "Write":
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(argument("content"), "\n"), "\n", "\n+")
		return Patch("*** Add File: "+argument("file_path"), added).toolItems()
	case "Agent":
		task := Fields{"task_name": strings.ToLower(rand.Text()), "message": argument("prompt"), "fork_turns": "none"}
		return []Fields{
			functionCall("collaboration.spawn_agent", task),
			functionCall("collaboration.wait_agent", Fields{"timeout_ms": time.Minute.Milliseconds()}),
		}
	default:
		return []Fields{functionCall(r.Tool, r.Input)}
	}
}

// functionCall takes a tool's name, after its namespace and a dot if it has one.
func functionCall(tool string, arguments Fields) Fields {
	item := Fields{"type": "function_call", "name": tool, "arguments": encode(arguments)}
	if namespace, name, ok := strings.Cut(tool, "."); ok {
		item["namespace"] = namespace
		item["name"] = name
	}
	return item
}

func (r Reply) responseError() Fields {
	name := "server_error"
	switch {
	case r.Header.Get(limitHeader+"Reset") != "":
		name = "usage_limit_reached"
	case r.Header.Get(limitHeader+"Status") != "":
		name = "insufficient_quota"
	case r.Code == http.StatusBadRequest:
		name = "invalid_prompt"
	}

	name = cmp.Or(r.errorName, name)
	return Fields{"type": name, "code": name, "message": r.Text}
}

// codexHeader adds what the API says of a subscription, which it does with every reply.
func (r Reply) codexHeader() http.Header {
	header := http.Header{"X-Codex-Primary-Used-Percent": {"1"}}
	maps.Copy(header, r.Header)

	if reset := r.Header.Get(limitHeader + "Reset"); reset != "" {
		header.Set("X-Codex-Primary-Used-Percent", "100")
		header.Set("X-Codex-Primary-Reset-At", reset)
	}
	if r.Header.Get(limitHeader+"Overage-Status") == "allowed" {
		header.Set("X-Codex-Credits-Has-Credits", "true")
		header.Set("X-Codex-Credits-Unlimited", "false")
	}
	return header
}
