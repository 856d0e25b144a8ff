package dashboard

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/view/report"

	"github.com/fsnotify/fsnotify"
)

// A hub shares one model between the pages that are open.
type hub struct {
	project project.Project

	mu    sync.Mutex
	model *model
	// reader is that of the model's history, or of the one that is being read to replace it.
	reader *journal.Reader
	pages  map[chan []byte]bool
}

func newHub(p project.Project) *hub {
	return &hub{project: p, model: newModel(p), pages: map[chan []byte]bool{}}
}

// follow refreshes the model whenever .leopold changes. The slow poll sees what no notification tells:
// an owner that died, a plan behind a symlink, a network file system.
func (h *hub) follow(ctx context.Context) {
	const poll = time.Second
	const debounce = 25 * time.Millisecond // lets a burst of writes end in one refresh

	var changes chan fsnotify.Event
	var failures chan error
	watch := func() {}
	if watcher, err := fsnotify.NewBufferedWatcher(1024); err == nil {
		defer watcher.Close()
		changes = watcher.Events
		failures = watcher.Errors
		// This is tried again at each poll, since the directory may be deleted and put back.
		watch = func() { _ = watcher.Add(h.project.Dir()) }
	}

	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	watch()
	for {
		h.refresh()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			watch()
		case <-failures: //nolint:errcheck // A refresh makes up for whatever was missed.
		case <-changes:
			time.Sleep(debounce)
			for range len(changes) {
				<-changes
			}
		}
	}
}

func (h *hub) refresh() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()
}

// publish refreshes the model and sends what changed to every page. The caller holds h.mu.
func (h *hub) publish() {
	if following := h.model.history.reader; h.reader == nil || following != nil && following.Stale() {
		h.reader = journal.NewReader(h.project)
		h.model.history.reader = nil
		go h.readHistory(newHistory(h.reader))
	}
	h.send(h.model.refresh())
}

// readHistory works through a whole journal while the pages are served. Only their timeline and spending wait for it.
func (h *hub) readHistory(read *history) {
	read.catchUp()

	h.mu.Lock()
	defer h.mu.Unlock()
	h.model.history = read
	h.publish()
}

// send passes an update to every page, unless it says nothing. The caller holds h.mu.
func (h *hub) send(changed update) {
	if len(h.pages) == 0 || reflect.ValueOf(changed).IsZero() {
		return
	}

	data := encode(changed)
	for page := range h.pages {
		select {
		case page <- data:
		default:
			// A page that has fallen behind connects again, and gets the whole picture.
			delete(h.pages, page)
			close(page)
		}
	}
}

// subscribe returns the updates for a new page, of which the first is the whole picture.
func (h *hub) subscribe() chan []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()

	whole := h.model.whole()
	whole.Seen = readSeen(h.project)
	page := make(chan []byte, 64)
	page <- encode(whole)
	h.pages[page] = true
	return page
}

func (h *hub) unsubscribe(page chan []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.pages, page)
}

// journal returns the reader whose positions the pages have.
func (h *hub) journal() *journal.Reader {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()
	return h.reader
}

// mission returns the mission as it is now.
func (h *hub) mission() *report.Mission {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()
	return h.model.mission
}

func (h *hub) markSeen(key string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := addSeen(h.project, key); err != nil {
		return err
	}
	h.send(update{Seen: []string{key}})
	return nil
}

func encode(u update) []byte {
	data, err := json.Marshal(u)
	if err != nil {
		// Only a number or a date out of range, in a damaged journal, can do this.
		data, _ = json.Marshal(update{Failure: "The journal holds a value that cannot be shown: " + err.Error()})
	}
	return data
}
