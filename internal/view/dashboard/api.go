package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/feed"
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
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // If this fails the page has gone, and there is nobody to tell.
		}
	})
}

// stream sends the whole picture and then each change to it, as server-sent events.
func (d *Dashboard) stream(w http.ResponseWriter, r *http.Request) {
	updates := d.hub.subscribe()
	defer d.hub.unsubscribe(updates)
	d.visit.Do(func() { close(d.visited) })

	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "retry: 1000\n\n")
	for {
		select {
		case <-r.Context().Done():
			return
		case update, open := <-updates:
			if !open {
				return
			}
			fmt.Fprintf(w, "data: %s\n\n", update)
			if err := http.NewResponseController(w).Flush(); err != nil {
				return
			}
		}
	}
}

func (d *Dashboard) events(r *http.Request) (feedPage, error) {
	values := r.URL.Query()
	q := query{item: plan.ID(values.Get("item"))}
	q.before, _ = strconv.Atoi(values.Get("before")) // Without it, the latest.
	for topic := range strings.FieldsSeq(values.Get("topics")) {
		q.topics = append(q.topics, feed.Topic(topic))
	}
	return d.hub.feedPage(q)
}

// A message is what the person typed, and for an answer the number of the item that asked.
type message struct {
	Item int    `json:"item"`
	Text string `json:"text"`
}

// actionHandler passes the request's message to act, and serves its error as a sentence for the page to show.
func (d *Dashboard) actionHandler(act func(message) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m message
		if r.ContentLength != 0 {
			if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&m); err != nil {
				http.Error(w, "the message is too long, or is not JSON", http.StatusBadRequest)
				return
			}
		}

		if err := act(m); err != nil {
			http.Error(w, text.Safe(err.Error()), http.StatusConflict)
			return
		}
		d.hub.refresh()
		w.WriteHeader(http.StatusNoContent)
	})
}

func (d *Dashboard) stop(message) error {
	// With no run to take the request, it would stay and end the next one.
	if state, _ := journal.ReadState(d.project); !state.Live() {
		return errors.New("no run is live, so there is nothing to stop")
	}
	return inbox.RequestStop(d.project)
}

func (d *Dashboard) answer(m message) error { return inbox.PostAnswer(d.project, m.Item, m.Text) }

func (d *Dashboard) steer(m message) error { return inbox.PostSteering(d.project, m.Text) }
