package claude

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// readTimeout bounds the wait for a running total, which normally takes under a millisecond.
const readTimeout = 5 * time.Second

// A meter turns Claude Code's running total, which counts subagents too, into the cost of each call.
// Prices stay Claude Code's business.
type meter struct {
	link         *link
	spend        func(usd float64)
	subscription bool

	mu       sync.Mutex
	reported float64
}

// zero leaves out what a resumed session starts with: its old total after a clean exit, and nothing after a kill.
func (m *meter) zero(ctx context.Context) error {
	total, err := m.total(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reported = total
	return err
}

// read reports what has been spent since the last report.
func (m *meter) read() {
	if m.spend == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	// What a failed reading misses is in the next, or in the turn's result.
	if total, err := m.total(ctx); err == nil {
		m.reach(total)
	}
}

func (m *meter) reach(total float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.spend != nil && total > m.reported {
		m.spend(total - m.reported)
		m.reported = total
	}
}

func (m *meter) total(ctx context.Context) (float64, error) {
	if !m.subscription {
		usage, err := call[struct {
			Session struct {
				Total float64 `json:"total_cost_usd"`
			} `json:"session"`
		}](ctx, m.link, request{Subtype: "get_usage", SkipBehaviors: true})
		return usage.Session.Total, err
	}
	// On a subscription get_usage also asks claude.ai for the plan's limits, too much to do for every call.
	// This summary is local, and right to the cent.
	summary, err := call[struct {
		Text string `json:"text"`
	}](ctx, m.link, request{Subtype: "get_session_cost"})
	var total float64
	_, amount, _ := strings.Cut(summary.Text, "$")
	_, _ = fmt.Sscan(amount, &total) // A summary with no amount leaves the count to the result.
	return total, err
}
