package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"leopold/internal/text"

	"github.com/coder/websocket"
)

var errNoSuchItem = errors.New("that item is no longer in the plan")

// readHandler serves what read returns as JSON, and its error as a sentence for the page to show.
func readHandler[T any](read func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := read(r)
		switch {
		case errors.Is(err, errNoSuchItem):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, text.Safe(err.Error()), http.StatusInternalServerError)
		default:
			writeJSON(w, value)
		}
	})
}

// actionHandler passes the request's message to act, and serves its receipt or its error for the page to show.
func actionHandler[Message any](h *hub, act func(context.Context, Message) (receipt string, err error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message Message
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&message); err != nil {
			http.Error(w, "the message is too long, or is not JSON", http.StatusBadRequest)
			return
		}

		// A tab that is closed must not leave an undo half done.
		receipt, err := act(context.WithoutCancel(r.Context()), message)
		h.refresh()
		if err != nil {
			http.Error(w, h.project.Worktree.Advise(text.Safe(err.Error())), http.StatusConflict)
			return
		}
		writeJSON(w, map[string]string{"receipt": text.Safe(receipt)})
	})
}

func writeJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // If this fails the page has gone, and there is nobody to tell.
}

// stream sends the whole picture and then each change to it. Between them it sends empty messages,
// by whose absence a page knows that this process is suspended or cut off.
func (d *Dashboard) stream(w http.ResponseWriter, r *http.Request) {
	const heartbeat = 1500 * time.Millisecond

	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered.
	}
	defer socket.CloseNow() //nolint:errcheck // The page connects again, whatever the reason.
	ctx := socket.CloseRead(r.Context())

	updates := d.hub.subscribe()
	defer d.hub.unsubscribe(updates)
	d.visit.Do(func() { close(d.visited) })

	for open := true; open; {
		var message []byte
		select {
		case <-ctx.Done():
			return
		case message, open = <-updates:
		case <-time.After(heartbeat):
		}
		if socket.Write(ctx, websocket.MessageText, message) != nil {
			return
		}
	}
}
