package panel

import (
	"context"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/lock"
)

// A Solo asks roles outside any run, and keeps to the brief's budget over all that it asks.
// The person is at the terminal, so it notifies nobody.
type Solo struct {
	config crew.Config
	site   lock.Site

	mu     sync.Mutex
	totals journal.Public
}

// NewSolo returns a Solo whose sessions work at site. It is their overseer, so config needs none.
func NewSolo(config crew.Config, site lock.Site) *Solo {
	s := &Solo{config: config, site: site}
	s.totals.BudgetUSD = config.Brief.Settings.BudgetUSD
	s.totals.BudgetTokens = config.Brief.Settings.BudgetTokens
	return s
}

// Do gives work a panel, and returns once its sessions have ended. Their events go to record.
func (s *Solo) Do(parent context.Context, record func(journal.Event), work func(context.Context, *Panel) error) error {
	ctx, halt := context.WithCancelCause(parent)
	defer halt(nil)

	overseer := soloOverseer{Solo: s, record: record, halt: halt}
	config := s.config
	config.Overseer = overseer
	sessions := crew.New(config)
	defer sessions.Wait()

	return work(ctx, New(sessions, crew.Post{Site: s.site, Record: record, Charge: overseer.charge}))
}

// Spending returns what all its work has used.
func (s *Solo) Spending() journal.Spending {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals.Spending
}

// A soloOverseer is the crew.Overseer of one piece of a Solo's work.
type soloOverseer struct {
	*Solo
	record func(journal.Event)
	halt   context.CancelCauseFunc
}

func (o soloOverseer) charge(call journal.Charge) {
	o.mu.Lock()
	defer o.mu.Unlock()

	o.totals.AddSpending(call.Spending)
	if over := o.totals.OverBudget(); over != nil {
		o.halt(over)
	}
}

func (o soloOverseer) Afford() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.totals.OverBudget()
}

func (o soloOverseer) Record(e journal.Event) { o.record(e) }

func (soloOverseer) Pause(journal.Wait) (resume func()) { return func() {} }

func (soloOverseer) NoteExtraUsage(agent.Name, time.Time) {}

func (soloOverseer) BilledUntil(agent.Name) time.Time { return time.Time{} }

func (soloOverseer) NoteLimit(agent.Name, time.Time) {}

func (soloOverseer) LimitedUntil(agent.Name) time.Time { return time.Time{} }

func (soloOverseer) Notify(journal.Notice) {}
