package custody

import (
	"slices"
	"time"

	"leopold/internal/backup"
	"leopold/internal/proc"
)

// A lull is a time in which the processes that commands have left running write nothing, as a server does between
// requests. They cannot have made what changes then, so their calls are set aside until they stir.
type lull struct {
	// Activity is that of those processes, and At the last time at which they had none to add.
	Activity string    `json:"activity,omitempty"`
	At       time.Time `json:"at,omitzero"`
	Calls    []call    `json:"calls,omitempty"`
}

// awaitLull notes what the processes that linger have done so far.
// The caller then compares the ignored files, so that none of that is left for the lull.
func (u *update) awaitLull() (err error) {
	if slices.ContainsFunc(u.Calls, call.lingers) {
		u.Lull.Activity = proc.Activity(u.Strays)
		u.Lull.At, err = u.tick()
	}
	return err
}

// watchForLull is awaitLull between calls.
func (u *update) watchForLull() error {
	if err := u.awaitLull(); err != nil || u.Lull.Activity == "" {
		return err
	}
	return u.compareAfterCalls()
}

// followLull sets the lingering calls aside if the lull has lasted, and takes them up again if it has not.
func (u *update) followLull() {
	isOver := func(c call) bool { return !u.Copied || c.isAbandoned() || u.Lull.At.After(c.Until) }
	u.Lull.Calls = slices.DeleteFunc(u.Lull.Calls, isOver)

	isAwaited := len(u.Lull.Calls) > 0 || slices.ContainsFunc(u.Calls, call.lingers)
	if !isAwaited || u.Lull.Activity == "" || proc.Activity(u.Strays) != u.Lull.Activity {
		u.endLull()
		return
	}

	for _, c := range u.Calls {
		if c.lingers() {
			u.Lull.Calls = append(u.Lull.Calls, c)
		}
	}
	quietSince := u.QuietSince // The pause began with the lull, and not now.
	u.endCalls(call.lingers, func(c call) time.Time { return earlier(u.Lull.At, c.Until) })
	u.QuietSince = quietSince
	if len(u.Calls) == 0 {
		u.Acting = backup.Person
	}
	u.Lull.At = u.now
}

func (u *update) endLull() {
	for _, c := range u.Lull.Calls {
		c.From = u.Lull.At
		c.Files = nil
		u.Calls = append(u.Calls, c)
		if u.Acting == backup.Person {
			u.Acting = backup.Worker
		}
	}
	u.Lull = lull{}
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
