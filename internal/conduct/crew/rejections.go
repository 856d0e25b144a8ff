package crew

import (
	"fmt"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

// sessionsTried is how many sessions in a row may be rejected before another fresh one is thought to fare no better.
const sessionsTried = 3

// A RejectedError is a task with which fresh sessions fare no better than the first. Other tasks may still succeed.
type RejectedError struct{ *journal.StopError }

func (e RejectedError) Unwrap() error { return e.StopError }

// Rejections count the sessions that have failed as agent.Rejected at one task. The zero value is ready to use.
type Rejections struct{ count int }

// None reports whether no session has been counted.
func (r *Rejections) None() bool { return r.count == 0 }

// Add counts one more. It returns nil if a fresh session should take over, and otherwise a RejectedError.
func (r *Rejections) Add(name role.Name, failure *agent.Failure) error {
	if r.count++; r.count < sessionsTried {
		return nil
	}

	const detail = "%d fresh %s sessions in a row could not go on. In the last, %s\n" +
		"If running again fares no better, reword the task or choose another model."
	return RejectedError{journal.Error.Because(fmt.Sprintf(detail, r.count, name, failure.Detail))}
}
