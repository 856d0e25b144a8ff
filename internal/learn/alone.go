package learn

import (
	"context"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/lock"
)

// Alone is a Round outside any run, at site. It keeps to the brief's budget, and returns what it spent.
func Alone(
	parent context.Context, config crew.Config, site lock.Site, library Library, record func(journal.Event),
) (usd float64, err error) {
	ctx, halt := context.WithCancelCause(parent)
	defer halt(nil)

	payer := &payer{record: record, halt: halt}
	payer.totals.BudgetUSD = config.Brief.Settings.BudgetUSD
	config.Overseer = payer

	sessions := crew.New(config)
	err = Round(ctx, panel.New(sessions, crew.Post{Site: site, Record: record, Charge: payer.charge}), library, record)
	sessions.Wait()
	return payer.totals.SpentUSD, err
}

// A payer oversees sessions that belong to no run. The person is at the terminal, so it notifies nobody.
type payer struct {
	record func(journal.Event)
	halt   context.CancelCauseFunc

	mu     sync.Mutex
	totals journal.Public
}

func (p *payer) charge(usage agent.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()

	p.totals.SpentUSD += usage.USD
	if over := p.totals.OverBudget(); over != nil {
		p.halt(over)
	}
}

func (p *payer) Afford() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.totals.OverBudget()
}

func (p *payer) Record(e journal.Event) { p.record(e) }

func (*payer) Pause(journal.Wait) (resume func()) { return func() {} }

func (*payer) Notify(journal.Notice) {}
