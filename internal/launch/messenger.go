package launch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/notify"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// notifier returns the means to send a notice that expects no reply.
func (l *Launch) notifier() func(context.Context, journal.Notice) error {
	return l.newMessenger(showNothing).send
}

// A messenger carries a run's notices to the person, and brings back a tap on one of a question's buttons
// for as long as that question is open. It is safe for concurrent use.
type messenger struct {
	project  project.Project
	notifier *notify.Notifier
	// listens says that the run stays up for answers. Otherwise a button would soon do nothing.
	listens bool
	show    func(journal.Event)
	record  func(journal.Event) error

	mu sync.Mutex
	// run is the id of the run, and awaiting has the way to stop awaiting each item's tap.
	run      string
	awaiting map[plan.ID]context.CancelFunc
}

// newMessenger returns one whose observe passes each event on to show.
func (l *Launch) newMessenger(show func(journal.Event)) *messenger {
	return &messenger{
		project:  l.Project,
		notifier: notify.New(os.Getenv),
		listens:  l.Wait || l.Attended,
		show:     show,
		record:   l.store(show).Record,
		awaiting: map[plan.ID]context.CancelFunc{},
	}
}

func (m *messenger) send(ctx context.Context, notice journal.Notice) error {
	sent := notify.Notice{
		Title:   notice.Title,
		Body:    m.project.Worktree.Advise(notice.Body),
		Reason:  string(notice.Reason),
		Project: filepath.Base(m.project.Root),
	}
	if !m.listens || len(notice.Options) == 0 {
		return m.notifier.Send(ctx, sent)
	}

	// The question may be answered in another way while its notice is still on its way.
	open, cancel := context.WithCancel(context.WithoutCancel(ctx))
	m.mu.Lock()
	m.stopAwaiting(notice.Item)
	m.awaiting[notice.Item] = cancel
	m.mu.Unlock()

	offer, err := m.notifier.Ask(ctx, sent, notice.Options)
	if offer != nil {
		go m.await(open, notice.Item, offer)
	}
	return err
}

// await makes one tap the item's answer, unless ctx ends first.
func (m *messenger) await(ctx context.Context, id plan.ID, offer *notify.Offer) {
	option, err := offer.Await(ctx)
	if err == nil && ctx.Err() == nil {
		err = m.answer(id, option)
	}
	if err == nil || ctx.Err() != nil {
		return
	}

	notice := journal.Notice{
		Title:  "The buttons do not work",
		Body:   err.Error() + ".\nReply with `leopold answer \"...\"`.",
		Reason: journal.Escalation,
	}
	warning := event.Warning(notice.Title + ": " + notice.Body)
	m.mu.Lock()
	warning.Run = m.run
	m.mu.Unlock()

	// The question stands whether or not these arrive.
	_ = m.record(warning)
	_ = m.send(ctx, notice)
}

// answer posts an option, if the item still offers it.
func (m *messenger) answer(id plan.ID, option string) error {
	state, err := journal.ReadState(m.project)
	if err != nil || !slices.Contains(state.Asking(), id) || !slices.Contains(state.Items[id].Options, option) {
		return err
	}
	return inbox.PostAnswerTo(m.project, id, option, false)
}

// observe ends the buttons of a question that is answered, replaced or left.
func (m *messenger) observe(e journal.Event) {
	defer m.show(e)
	m.mu.Lock()
	defer m.mu.Unlock()

	m.run = e.Run
	switch e.Name {
	case journal.Answer, journal.Question, journal.ItemLeft:
		m.stopAwaiting(e.ID)
	case journal.Stop:
		for id := range m.awaiting {
			m.stopAwaiting(id)
		}
	default:
	}
}

// stopAwaiting is called with m.mu held.
func (m *messenger) stopAwaiting(id plan.ID) {
	if cancel := m.awaiting[id]; cancel != nil {
		cancel()
		delete(m.awaiting, id)
	}
}
