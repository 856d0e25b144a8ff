package claude

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lazy"
)

const (
	// readTimeout bounds the wait for a running total, which normally takes under a millisecond.
	readTimeout = 5 * time.Second
	// roundingError is more than two sums of the same dollars can differ by, and less than any call costs.
	roundingError = 1e-9
)

// A meter turns Claude Code's running total, which counts subagents too, into the usage of each call.
// Prices stay Claude Code's business.
type meter struct {
	link *link
	// charge may be nil, and then nothing is read.
	charge       func(agent.Usage)
	subscription bool

	mu sync.Mutex
	// charged is the highest total that has been seen.
	charged agent.Usage
}

// skipEarlierUsage leaves out what a resumed session starts with: its old total after a clean exit,
// and nothing after a kill.
func (m *meter) skipEarlierUsage(ctx context.Context) error {
	total, err := m.total(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.charged = total
	return err
}

// update charges what has been used since the last charge.
func (m *meter) update() {
	if m.charge == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()

	// What a failed reading misses is in the next, or in the turn's result.
	if total, err := m.total(ctx); err == nil {
		m.chargeUpTo(total)
	}
}

// chargeUpTo charges what a total has that no earlier one had. Totals may arrive out of order.
func (m *meter) chargeUpTo(total agent.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()

	rise := agent.Usage{Tokens: max(total.Tokens-m.charged.Tokens, 0), USD: max(total.USD-m.charged.USD, 0)}
	if m.charge == nil || rise.Tokens == 0 && rise.USD < roundingError {
		return
	}
	m.charge(rise)
	m.charged = agent.Usage{Tokens: max(total.Tokens, m.charged.Tokens), USD: max(total.USD, m.charged.USD)}
}

func (m *meter) total(ctx context.Context) (agent.Usage, error) {
	// On a subscription get_usage also asks claude.ai for the plan's limits, which is too much for every call.
	if m.subscription {
		summary, err := call[costSummary](ctx, m.link, request{Subtype: "get_session_cost"})
		return readSummary(summary.Text), err
	}

	report, err := call[usageReport](ctx, m.link, request{Subtype: "get_usage", SkipBehaviors: true})
	return agent.Usage{Tokens: report.Session.Models.tokens(), USD: report.Session.TotalCost}, err
}

// tokens adds up all models, leaving out cache reads. The API counts cache writes apart from other input.
func (models usageByModel) tokens() int64 {
	var sum int64
	for _, usage := range models {
		sum += usage.Input + usage.CacheWrite + usage.Output
	}
	return sum
}

// summaryCount matches the counts that make up Usage.Tokens, in a line such as
// "claude-sonnet:  5.2k input, 500 output, 1.1m cache read, 0 cache write ($0.0150)".
var summaryCount = lazy.Regexp(`(\d[\d.]*)([km]?) (?:input|output|cache write)\b`)

// readSummary reads the total in the summary that Claude Code makes for a person, whose figures are rounded:
// dollars to the cent, and tokens to a tenth of their unit. What is rounded down or missing is charged
// with the turn's result, which is exact, and what is rounded up is taken off the next calls.
func readSummary(summary string) agent.Usage {
	var total agent.Usage
	_, amount, _ := strings.Cut(summary, "$")
	_, _ = fmt.Sscan(amount, &total.USD)

	units := map[string]float64{"": 1, "k": 1e3, "m": 1e6}
	for _, match := range summaryCount().FindAllStringSubmatch(summary, -1) {
		count, _ := strconv.ParseFloat(match[1], 64)
		total.Tokens += int64(math.Round(count * units[match[2]]))
	}
	return total
}
