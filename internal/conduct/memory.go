package conduct

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// The bounds that keep prompts from growing with the run. The nearest entries are shown whole while their room lasts,
// and the rest in a line each.
const (
	summariesShown = 80
	summariesRoom  = 12 << 10
	// latestShown is how many items that finished lately are shown besides those that an item builds on.
	latestShown = 8

	decisionsKept = 100
	decisionsRoom = 8 << 10
	// answersRoom holds the longest question with the longest answer.
	answersRoom = 40 << 10
)

// A memory is what the run recalls of itself and of earlier runs. It is safe for concurrent use.
type memory struct {
	mu       sync.Mutex
	finished map[plan.ID]account
	// latest has the items that finished last, in that order.
	latest    []plan.ID
	decisions []brief.Decision
}

// An account is what a worker said that it did, and the trees on either side of that.
type account struct {
	title         string
	summary       string
	run           string
	before, after workspace.Tree
}

func newMemory(p *plan.Plan, finished []journal.Finished, decisions []brief.Decision) *memory {
	m := &memory{finished: map[plan.ID]account{}}
	for _, d := range decisions {
		m.addDecision(d)
	}
	for _, entry := range finished {
		m.addFinished(entry)
	}
	// An item that has been reworded since it finished has a new id.
	for id, entry := range journal.FinishedItems(p.Items, finished) {
		m.finished[id] = m.finished[entry.ID]
	}
	return m
}

func (m *memory) addFinished(entry journal.Finished) {
	m.mu.Lock()
	defer m.mu.Unlock()

	m.finished[entry.ID] = account{
		title:   entry.Title,
		summary: entry.Summary,
		run:     entry.Run,
		before:  entry.Before,
		after:   entry.After,
	}
	m.latest = latest(summariesShown, m.latest, entry.ID)
}

// addDecision leaves out steering, which is shown as such while its run lasts and stands no longer.
func (m *memory) addDecision(d brief.Decision) {
	m.mu.Lock()
	defer m.mu.Unlock()

	if d.By != brief.ByPersonSteering {
		m.decisions = latest(decisionsKept, m.decisions, d)
	}
}

// accountOf returns that of a finished item. It is empty if Leopold did not run the item.
func (m *memory) accountOf(id plan.ID) account {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.finished[id]
}

// accountsOf returns those of the items that a run has finished.
func (m *memory) accountsOf(run string) []account {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(m.finished)), func(a account) bool { return a.run != run })
}

// summaries returns an entry for each of the items that another builds on, and then for those that finished lately.
// Unlanded has the accounts of the items that are not finished. With no groundwork at all, it shows as many as it can.
func (m *memory) summaries(groundwork []plan.ID, unlanded map[plan.ID]account) []string {
	m.mu.Lock()
	defer m.mu.Unlock()

	lately := slices.Clone(m.latest)
	if groundwork != nil {
		lately = latest(latestShown, lately)
	}
	slices.Reverse(lately)

	var entries []string
	shown := map[plan.ID]bool{}
	room := summariesRoom
	for _, id := range slices.Concat(groundwork, lately) {
		known := cmp.Or(unlanded[id], m.finished[id])
		if shown[id] || known.title == "" || len(entries) == summariesShown {
			continue
		}
		shown[id] = true
		entries = append(entries, fit(&room, "- "+text.Line(known.title, 120)+": "+known.summary))
	}
	return entries
}

// decisionLines returns an entry for each decision that stands, oldest first.
func (m *memory) decisionLines() []string {
	m.mu.Lock()
	defer m.mu.Unlock()

	entries := make([]string, len(m.decisions))
	forAnswers := answersRoom
	forOthers := decisionsRoom
	for i, d := range slices.Backward(m.decisions) {
		if d.By.IsPerson() {
			entries[i] = fit(&forAnswers, "- The person answered: "+d.Decision+"\n  The question was: "+d.Fork)
			continue
		}
		entries[i] = fit(&forOthers, fmt.Sprintf("- Decided for the person, %s: %s (Fork: %s. Why: %s)",
			text.Line(d.Title, 120), text.Line(d.Decision, 600), text.Line(d.Fork, 200), text.Line(d.Why, 200)))
	}
	return entries
}

// fit returns an entry whole if there is room left for it, and else cut down to a line.
func fit(room *int, entry string) string {
	if len(entry) > *room {
		return text.Line(entry, 240)
	}
	*room -= len(entry)
	return entry
}

// latest appends to a list and keeps its last n.
func latest[T any](n int, list []T, more ...T) []T {
	list = append(list, more...)
	return list[max(len(list)-n, 0):]
}
