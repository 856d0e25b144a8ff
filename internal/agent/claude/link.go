package claude

import (
	"context"
	"encoding/json"
	"fmt"

	"leopold/internal/agent/child"
	"leopold/internal/proc"
)

// A link carries Claude Code's frames, and its control requests in both directions.
type link struct{ *child.Link }

func connect(command proc.Command) (*link, error) {
	l, err := child.Connect(agentName, command)
	return &link{l}, err
}

// serve passes each frame but the responses to handle, in order, until the process ends.
// The line is valid only until handle returns.
func (l *link) serve(handle func(header, []byte)) {
	l.Serve(func(line []byte) {
		h := decode[header](line)
		if h.Event.Type != "content_block_delta" {
			l.Log(line)
		}

		if h.Type != "control_response" {
			handle(h, line)
		} else if reply := decode[control[struct{}, json.RawMessage]](line).Response; reply != nil {
			l.Deliver(reply.RequestID, line)
		}
	})
}

// call makes a control request and waits for its response.
func call[Body any](ctx context.Context, l *link, r request) (Body, error) {
	var none Body
	line, err := l.Call(ctx, func(id string) any {
		return control[request, struct{}]{Type: "control_request", RequestID: id, Request: &r}
	})
	if err != nil {
		return none, fmt.Errorf("%s: %w", r.Subtype, err)
	}

	reply := decode[control[struct{}, json.RawMessage]](line).Response
	if reply.Subtype != "success" {
		return none, fmt.Errorf("%s: %s", r.Subtype, reply.Error)
	}
	return decode[Body](reply.Body), nil
}

// reply answers a control request from Claude Code.
func (l *link) reply(id string, a answer, err error) {
	r := &response[answer]{Subtype: "success", RequestID: id, Body: a}
	if err != nil {
		r.Subtype = "error"
		r.Error = err.Error()
	}
	_ = l.Send(control[struct{}, answer]{Type: "control_response", Response: r}) // An answer always encodes.
}
