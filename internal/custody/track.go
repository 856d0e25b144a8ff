package custody

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
)

// pulsesPerLullCheck bounds how much of a lull is put down to the item when a process that lingers stirs or ends.
const pulsesPerLullCheck = 5

// Track is Begin and End for a process that outlives the call, and so can look at the checkout while the model thinks.
func (k *Keeper) Track(toolCall agent.ToolCall, mark proc.Mark) (ended func() error, err error) {
	c, changes := k.newCall(Call{ToolCall: toolCall, Mark: mark})
	if !changes {
		return func() error { return nil }, nil
	}
	return k.track(c)
}

// TrackCheck is Track for a command that Leopold runs itself, and of which it leaves nothing running.
func (k *Keeper) TrackCheck(command string) (ended func() error, err error) {
	digest := sha256.Sum256([]byte(command))
	return k.track(call{Command: true, Check: hex.EncodeToString(digest[:8])})
}

func (k *Keeper) track(c call) (ended func() error, err error) {
	c.ID = rand.Text()
	c.Batch = c.ID
	c.Tracker = proc.Self()
	if err := k.begin(k.running, c); err != nil {
		return nil, err
	}

	over := make(chan struct{})
	k.background.Go(func() { k.attend(c.ID, over) })
	return sync.OnceValue(func() error {
		defer close(over)
		_, err := k.end(c.Batch, nil)
		return err
	}), nil
}

// attend shows that the process is alive for as long as a call runs or lingers, and then sees what it did.
// Its errors are left for the next look to meet again.
func (k *Keeper) attend(id string, over <-chan struct{}) {
	pulses := time.NewTicker(pulse)
	defer pulses.Stop()

	for lingered := 0; ; {
		select {
		case <-pulses.C:
		case <-k.running.Done():
			return
		}

		now, _ := k.tick()
		select {
		case <-over:
		default:
			continue
		}

		s := readState(k.project)
		calls := slices.Concat(s.Calls, s.Lull.Calls)
		if i := slices.IndexFunc(calls, func(c call) bool { return c.ID == id }); i < 0 || calls[i].isSpent(now) {
			break
		}
		// It takes two pulses in a row to find that a lull has begun.
		if lingered++; lingered%pulsesPerLullCheck <= 1 {
			_ = k.update(func(u *update) error {
				u.glanceAfterCalls()
				return u.watchForLull()
			})
		}
	}

	_ = k.update(func(u *update) error {
		u.glanceAfterCalls()
		return u.compareAfterCalls()
	})
}

// glanceAfterCalls takes in what calls have done, once all are over and before the person can change the same files.
func (u *update) glanceAfterCalls() {
	if len(u.Calls) == 0 && len(u.Spans) > 0 {
		u.glance(u.running)
	}
}
