package conduct

import (
	"fmt"
	"slices"
	"sync"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/text"
)

// The bounds that keep prompts from growing with the run.
const (
	// decisionsKept is how many decisions are recalled, and decisionsWhole how many of those in full.
	decisionsKept  = 100
	decisionsWhole = 10
	finishedKept   = 8
)

// A memory is what the run recalls of itself and of earlier runs. It is safe for concurrent use.
type memory struct {
	mu       sync.Mutex
	finished []string
	// gists has a short line for each decision, and whole a full one for the latest.
	gists []string
	whole []string
}

func newMemory(finished []journal.Finished, decisions []brief.Decision) *memory {
	m := &memory{}
	for _, d := range latest(decisionsKept, decisions) {
		m.addDecision(d)
	}
	for _, entry := range latest(finishedKept, finished) {
		m.addFinished(entry)
	}
	return m
}

func (m *memory) addFinished(entry journal.Finished) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.finished = latest(finishedKept, m.finished, "- "+text.Line(entry.Title, 120)+": "+text.Line(entry.Summary, 240))
}

func (m *memory) addDecision(d brief.Decision) {
	m.mu.Lock()
	defer m.mu.Unlock()

	m.gists = latest(decisionsKept, m.gists, "- "+text.Line(d.Title+": "+d.Decision, 160))
	m.whole = latest(decisionsWhole, m.whole, fmt.Sprintf("- %s: %s (Fork: %s. Why: %s)",
		text.Line(d.Title, 120), text.Line(d.Decision, 600), text.Line(d.Fork, 200), text.Line(d.Why, 200)))
}

// recall returns a line for each finished item and each decision that a prompt shows.
func (m *memory) recall() (finished, decisions []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.finished), slices.Concat(m.gists[:len(m.gists)-len(m.whole)], m.whole)
}

// latest appends to a list and keeps its last n.
func latest[T any](n int, list []T, more ...T) []T {
	list = append(list, more...)
	return list[max(len(list)-n, 0):]
}
