package custody

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/authorship"
	"leopold/internal/backup"
	"leopold/internal/disk"
	"leopold/internal/proc"
)

const (
	// jobLimit is how long a process that a command leaves running counts as that command. One that lives
	// longer is a server or a daemon, and must not make the item's of all that the person does meanwhile.
	jobLimit = time.Minute
	// echo is how long after each later call such a process may still be reacting to it, as a code generator does.
	echo = 2 * time.Second
	// pulse is how often a process that tracks a call shows that it is alive, and looks for what the call left.
	pulse = 100 * time.Millisecond
	// lastWrites is how long after its last pulse the commands of a killed run may have gone on writing.
	lastWrites = 3 * pulse
)

// A Call is one use of a tool that is about to begin.
type Call struct {
	agent.ToolCall
	// ID names it, and Batch the calls that end together with it.
	ID, Batch string
	// Mark is carried by the processes that it may leave running. It may be empty.
	Mark proc.Mark
}

// A call is a Call that may be changing files now.
type call struct {
	authorship.Span
	ID    string    `json:"id"`
	Batch string    `json:"batch"`
	Mark  proc.Mark `json:"mark,omitempty"`
	// Command says that it can write anywhere, and Before has the marked processes that were there before it.
	Command bool            `json:"command,omitempty"`
	Before  []proc.Identity `json:"before,omitempty"`
	// Check is the digest of its command, if Leopold runs it and not a worker.
	Check string `json:"digest,omitempty"`
	// Tracker is the process that will say when it ends, unless it is a hook's.
	Tracker proc.Identity `json:"tracker,omitzero"`

	// Left are set once it has ended but for those processes. It lingers while one of them lives, and at most Until.
	Left  []proc.Identity `json:"left,omitempty"`
	Until time.Time       `json:"until,omitzero"`

	// toolCall is known only until it has begun.
	toolCall agent.ToolCall
}

func (c call) lingers() bool { return len(c.Left) > 0 }

// isSpent reports whether a call has lingered for as long as it can.
func (c call) isSpent(now time.Time) bool {
	return c.lingers() && (now.After(c.Until) || !slices.ContainsFunc(c.Left, proc.Identity.Alive))
}

// newCall reports false for a call that can change no file.
func (k *Keeper) newCall(c Call) (_ call, changes bool) {
	made := call{ID: c.ID, Batch: c.Batch, Mark: c.Mark, toolCall: c.ToolCall}
	made.Files = filesOf(k.project.Top, c.ToolCall)

	for _, action := range c.Actions {
		switch action.(type) {
		case agent.Read, agent.Harmless:
		case agent.Write:
			changes = true
		default:
			made.Command = true
		}
	}
	return made, changes || made.Command
}

// filesOf returns the paths from top of the files that a call writes without a shell.
func filesOf(top string, call agent.ToolCall) (files []string) {
	for _, action := range call.Actions {
		write, isWrite := action.(agent.Write)
		if !isWrite {
			continue
		}

		if !filepath.IsAbs(write.Path) {
			write.Path = filepath.Join(call.Dir, write.Path)
		}
		if file, err := filepath.Rel(top, disk.Resolve(write.Path)); err == nil && filepath.IsLocal(file) {
			files = append(files, file)
		}
	}
	return files
}

// Begin notes a call that the guard has allowed, for a hook. It must not run unless this succeeds.
func (k *Keeper) Begin(ctx context.Context, c Call) error {
	made, changes := k.newCall(c)
	if !changes {
		return nil
	}
	return k.begin(ctx, made)
}

func (k *Keeper) begin(ctx context.Context, c call) error {
	return k.update(func(u *update) (err error) {
		// What the person has changed is taken in now, before the call can change the same files.
		if u.worthGlancingBefore(c) {
			u.glance(ctx)
		}
		if err := u.compareIgnored(); err != nil {
			return err
		}
		if c.Command && !u.commandRuns() {
			if err := u.rememberBrief(); err != nil {
				return err
			}
		}

		if c.Command {
			c.Before = proc.Marked(c.Mark)
		}
		if c.From, err = u.tick(); err != nil {
			return err
		}
		u.Acting = backup.Worker
		if c.Check != "" {
			u.Acting = backup.Check
			_, c.Routine = u.Rewords[c.Check]
		}
		u.Calls = append(u.Calls, c)
		u.Written = WithWritten(u.Written, u.project.Top, c.toolCall)
		return nil
	})
}

// commandRuns reports whether a command is running in the foreground.
func (s *state) commandRuns() bool {
	return slices.ContainsFunc(s.Calls, func(c call) bool { return c.Command && !c.lingers() })
}

// End notes that a batch is over, for a hook. IDs name its calls, if the hook knows them.
func (k *Keeper) End(ctx context.Context, batch string, ids []string) error {
	took, err := k.end(batch, ids)
	if err != nil || took == 0 {
		return err
	}

	// A process that is on its way out is worth a moment, since no hook will see when it ends.
	if slices.ContainsFunc(readState(k.project).Calls, call.lingers) {
		time.Sleep(pulse / 2)
	}

	return k.update(func(u *update) error {
		if u.canAfford(took) {
			u.glance(ctx)
		}
		return u.compareAfterCalls()
	})
}

// end returns how long the batch ran, or zero if it had no call that could change a file.
func (k *Keeper) end(batch string, ids []string) (took time.Duration, err error) {
	inBatch := func(c call) bool { return c.Batch == batch && !c.lingers() }
	if !slices.ContainsFunc(readState(k.project).Calls, inBatch) {
		return 0, nil
	}

	err = k.update(func(u *update) error {
		// A call that the person interrupted has had no end. They may have done anything since.
		interrupted := func(c call) bool { return inBatch(c) && len(ids) > 0 && !slices.Contains(ids, c.ID) }
		switch {
		case slices.ContainsFunc(u.Calls, interrupted):
			if err := u.rememberBrief(); err != nil {
				return err
			}
		case u.commandRuns():
			if err := u.guardBrief(u.now); err != nil {
				return err
			}
		}

		for i, c := range u.Calls {
			if inBatch(c) {
				took = max(took, u.now.Sub(c.From), time.Nanosecond)
				u.noteLeftovers(&u.Calls[i])
				u.noteRewording(c, false)
			}
		}
		u.endCalls(inBatch, func(call) time.Time { return u.now })
		if err := u.awaitLull(); err != nil {
			return err
		}
		return u.compareIgnored()
	})
	return took, err
}

// noteLeftovers has a call linger if processes that may yet act on it are running.
func (u *update) noteLeftovers(c *call) {
	var started []proc.Identity
	if c.Command {
		started = slices.DeleteFunc(proc.Marked(c.Mark), func(p proc.Identity) bool {
			return slices.Contains(c.Before, p) || p.PID == os.Getppid() // A hook's shell carries the mark too.
		})
	}
	u.Strays = append(slices.DeleteFunc(u.Strays, isGone), started...)

	c.Before = nil
	c.Left = slices.Clone(u.Strays)
	c.Until = u.now.Add(echo)
	if len(started) > 0 {
		c.Left = started
		c.Until = u.now.Add(jobLimit)
	}
}

func isGone(p proc.Identity) bool { return !p.Alive() }

// endCalls makes spans of some calls.
func (s *state) endCalls(chosen func(call) bool, endOf func(call) time.Time) {
	s.Calls = slices.DeleteFunc(s.Calls, func(c call) bool {
		if !chosen(c) {
			return false
		}
		if c.To = endOf(c); s.Item != nil {
			s.Spans = append(s.Spans, c.Span)
		}
		s.QuietSince = time.Now()
		return true
	})
}

func (u *update) endLingeringCalls() {
	u.followLull()
	u.endCalls(func(c call) bool { return c.isSpent(u.now) }, func(c call) time.Time { return earlier(u.now, c.Until) })
}

// endAbandonedCalls ends the calls of a run that was killed, at about the time when it was.
// What changed after that is the person's doing.
func (u *update) endAbandonedCalls() error {
	if !slices.ContainsFunc(u.Calls, call.isAbandoned) {
		return nil
	}
	killed := lastTick(u.project).Add(lastWrites)

	if u.commandRuns() {
		if err := u.guardBrief(killed); err != nil {
			return err
		}
	}
	u.endCalls(call.isAbandoned, func(call) time.Time { return killed })
	return nil
}

func (c call) isAbandoned() bool { return c.Tracker != proc.Identity{} && !c.Tracker.Alive() }
