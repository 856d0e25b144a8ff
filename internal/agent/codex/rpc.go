package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"leopold/internal/agent/child"
)

// A link carries JSON-RPC to and from Codex.
type link struct{ *child.Link }

// A frame is a request, a response or a notification.
type frame[Body any] struct {
	// ID is absent from a notification. Leopold's are strings, and Codex's are numbers.
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params Body            `json:"params,omitempty"`
	Result Body            `json:"result,omitempty"`
	Error  *rpcError       `json:"error,omitempty"`
}

// An inbound frame has a body that its method has yet to give a type.
type inbound = frame[json.RawMessage]

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The codes of errors.
const (
	invalidRequest = -32600
	unknownMethod  = -32601
)

func (e *rpcError) Error() string { return child.Quote(e.Message) }

// none is the body of a request or a response that says nothing.
type none struct{}

// serve passes each frame but the responses to handle, in order, until the process ends.
func (l link) serve(handle func(inbound)) {
	l.Serve(func(line []byte) {
		f := child.Decode[inbound](line)
		if !strings.HasSuffix(strings.ToLower(f.Method), "delta") {
			l.Log(line)
		}

		if f.Method == "" {
			l.Deliver(child.Decode[string](f.ID), line)
		} else {
			handle(f)
		}
	})
}

// call makes a request and waits for its response. By then every frame that Codex sent earlier has been handled.
func call[Result, Params any](ctx context.Context, l link, method string, params Params) (Result, error) {
	line, err := l.Call(ctx, func(id string) any {
		return frame[*Params]{ID: fmt.Appendf(nil, "%q", id), Method: method, Params: &params}
	})

	response := child.Decode[frame[Result]](line)
	if response.Error != nil {
		err = response.Error
	}
	if err != nil {
		return response.Result, fmt.Errorf("%s: %w", method, err)
	}
	return response.Result, nil
}

// reply answers a request from Codex. A nil answer says that Leopold does not know the method.
func (l link) reply(id json.RawMessage, a *answer) {
	response := frame[*answer]{ID: id, Result: a}
	if a == nil {
		response.Error = &rpcError{Code: unknownMethod, Message: "nobody is here to answer"}
	}
	_ = l.Send(response) // An answer always encodes.
}
