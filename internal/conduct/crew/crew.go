// Package crew starts the sessions of every role: on the agent and model that the role has, under the lock,
// and throttled through that agent's usage limits and outages.
package crew

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/role"
)

// SubagentShare is how many times a role's own model calls its subagents get together.
const SubagentShare = 5

// Config is what a crew is made from.
type Config struct {
	Brief *brief.Brief
	// Cast looks up who plays a role: its own agent, and then any that takes over at that one's usage limit.
	Cast func(role.Name) []Player
	Lock Lock
	// Mark is carried by each session that names no narrower one.
	Mark     proc.Mark
	Overseer Overseer
	// Redact, if set, takes the person's secrets out of all that passes to and from a session.
	Redact func(string) string
	// Patient waits for a usage limit however far off its reset is.
	Patient bool
}

// A Lock keeps sessions within what the person allowed.
type Lock interface {
	Secure(spec agent.Spec, site lock.Site) agent.Spec
}

// An Overseer is whoever pays for the crew's work and tells the person about it.
type Overseer interface {
	// Afford returns why no more may be spent, or nil.
	Afford() error
	// NoteExtraUsage records that an agent's subscription bills its calls until the reset, which may be zero.
	NoteExtraUsage(name agent.Name, reset time.Time)
	// BilledUntil returns the latest such reset, which may be from an earlier launch.
	BilledUntil(agent.Name) time.Time
	// NoteLimit records when an agent's usage limit resets.
	NoteLimit(name agent.Name, reset time.Time)
	// LimitedUntil returns the latest such reset, which may be from an earlier launch.
	LimitedUntil(agent.Name) time.Time
	// Pause notes that a session is waiting, until resume is called.
	Pause(journal.Wait) (resume func())
	Record(journal.Event)
	Notify(journal.Notice)
}

// A Post is where a session works, and whose account it is on.
type Post struct {
	Site lock.Site
	// Mark, if set, is a narrower one than the crew's, with which to end what these sessions leave running.
	Mark   proc.Mark
	Record func(journal.Event)
	// Charge hears each model call before the next can begin.
	Charge func(journal.Charge)
	// InTurn, if set, is true while the post's one session is in a turn, and so not waiting for its agent.
	InTurn *atomic.Bool
	// Denied, if set, hears each command that the lock has denied and the person could allow.
	Denied func(command string)
}

// A Crew starts sessions. It is safe for concurrent use.
type Crew struct {
	config Config
	// closing counts the sessions that Release has yet to finish closing.
	closing sync.WaitGroup

	mu        sync.Mutex
	throttles map[agent.Name]*throttle
}

// New returns a crew that has started nothing.
func New(config Config) *Crew {
	if config.Redact == nil {
		config.Redact = func(s string) string { return s }
	}
	return &Crew{config: config, throttles: map[agent.Name]*throttle{}}
}

// Start completes spec with what every session of the role has, and starts it on the agent that Pick chooses.
//
// The session's Send waits out usage limits and outages, and reports what ends the run as a *journal.StopError.
// It fails as agent.UsageLimit only if another agent can take over, with a session that the caller starts.
func (c *Crew) Start(name role.Name, post Post, spec agent.Spec) agent.Session {
	return c.StartWith(c.Pick(name), name, post, spec)
}

// StartWith is Start for a caller that has called Pick itself.
func (c *Crew) StartWith(player Player, name role.Name, post Post, spec agent.Spec) agent.Session {
	all := c.throttlesOf(name)
	own := all[slices.IndexFunc(all, func(t *throttle) bool { return t.agent.Name == player.Name })]

	session := c.open(player, own, name, post, spec)
	inTurn := cmp.Or(post.InTurn, new(atomic.Bool))
	session = throttled{Session: session, throttle: own, lineUp: all, inTurn: inTurn, isWorker: name == role.Worker}
	return redacted{Session: session, redact: c.config.Redact}
}

// open starts a session that is locked and paid for, and waits for nothing.
func (c *Crew) open(player Player, own *throttle, name role.Name, post Post, spec agent.Spec) agent.Session {
	spec.Dir = post.Site.Dir
	spec.Model = player.Model
	spec.Instructions = c.config.Redact(name.Instructions(c.config.Brief))
	spec.IdleTimeout = c.config.Brief.Settings.IdleTimeout
	spec.Mark = cmp.Or(post.Mark, c.config.Mark)
	spec.Observe = func(activity agent.Activity) { observe(name, post, c.redact(activity)) }
	spec.Charge = func(usage agent.Usage) {
		charge := player.charge(name, usage)
		post.Charge(charge)
		post.Record(event.Cost(charge))
	}
	spec.ExtraUsage = own.noteExtraUsage
	return player.Agent.Start(c.config.Lock.Secure(spec, post.Site))
}

// A redacted session is told none of the person's secrets, and passes on none that it has read.
type redacted struct {
	agent.Session
	redact func(string) string
}

func (s redacted) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	message.Text = s.redact(message.Text)
	message.AfterCompaction = s.redact(message.AfterCompaction)
	turn, err := s.Session.Send(ctx, message)

	turn.Text = s.redact(turn.Text)
	if turn.Reply != nil {
		turn.Reply = json.RawMessage(s.redact(string(turn.Reply)))
	}
	return turn, err
}

// redact takes the person's secrets out of an activity, and out of its denial, which quotes it.
func (c *Crew) redact(activity agent.Activity) agent.Activity {
	activity.Detail = c.config.Redact(activity.Detail)
	if activity.Denial != nil {
		denial := *activity.Denial
		denial.Action = c.config.Redact(denial.Action)
		denial.Harm = c.config.Redact(denial.Harm)
		denial.Reason = c.config.Redact(denial.Reason)
		activity.Denial = &denial
	}
	return activity
}

// observe journals every role's denials, and all that a worker or a drafter does.
func observe(name role.Name, post Post, activity agent.Activity) {
	if activity.Denial != nil {
		post.Record(event.GuardBlock(string(name), activity.Tool, activity.Detail, *activity.Denial))
		if command := activity.Denial.Allowable; command != "" && post.Denied != nil {
			post.Denied(command)
		}
		return
	}

	if activity.Tool == "" {
		activity.Detail = role.BeforeStatus(activity.Detail)
	}
	if (name == role.Worker || name == role.Drafter) && activity.Tool+activity.Detail != "" {
		post.Record(event.Activity(activity.Tool, activity.Detail))
	}
}

// Release closes a session without making anyone wait for it.
func (c *Crew) Release(session agent.Session) { c.closing.Go(session.Close) }

// Wait returns once every released session has ended.
func (c *Crew) Wait() { c.closing.Wait() }
