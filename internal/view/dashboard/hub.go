package dashboard

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"leopold/internal/plan"
	"leopold/internal/project"

	"github.com/fsnotify/fsnotify"
)

// A hub shares one model between the pages that are open.
type hub struct {
	dir string

	mu    sync.Mutex
	model *model
	pages map[chan []byte]bool
}

func newHub(p project.Project) *hub {
	return &hub{dir: p.Dir(), model: newModel(p), pages: map[chan []byte]bool{}}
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
		watch = func() { _ = watcher.Add(h.dir) }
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
	changed, news := h.model.refresh()
	if !news || len(h.pages) == 0 {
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
	page := make(chan []byte, 64)
	page <- encode(h.model.whole())
	h.pages[page] = true
	return page
}

func (h *hub) unsubscribe(page chan []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.pages, page)
}

func (h *hub) feedPage(q query) (feedPage, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()
	return h.model.history.feedPage(q)
}

func (h *hub) item(id plan.ID) (*plan.Item, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish()
	for _, standing := range h.model.overview.Plan.Standings {
		if standing.Item.ID == id {
			return standing.Item, nil
		}
	}
	return nil, errNoSuchItem
}

func encode(u update) []byte {
	data, err := json.Marshal(u)
	if err != nil {
		// Only a number or a date out of range, in a damaged journal, can do this.
		data, _ = json.Marshal(update{Failure: "The journal holds a value that cannot be shown: " + err.Error()})
	}
	return data
}
