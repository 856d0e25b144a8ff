// Package crew starts the sessions of every role: on the agent and model that the role has, under the lock,
// and throttled through that agent's usage limits and outages.
package crew

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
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
	// Cast looks up who plays a role.
	Cast func(role.Name) Player
	Lock Lock
	// Mark is carried by each session that names no narrower one.
	Mark     proc.Mark
	Overseer Overseer
	// Redact, if set, takes the person's secrets out of all that passes to and from a session.
	Redact func(string) string
	// Patient waits for a usage limit however far off its reset is.
	Patient bool
}

// A Player is an agent with one of its models.
type Player struct {
	// Name tells agents apart. The sessions of one name share a throttle.
	Name  agent.Name
	Agent agent.Agent
	// Model is empty for the agent's default.
	Model string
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
	Charge func(agent.Usage)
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

// Start completes spec with what every session of the role has, and starts it.
// The session's Send waits out usage limits and outages, and reports what ends the run as a *journal.StopError.
func (c *Crew) Start(name role.Name, post Post, spec agent.Spec) agent.Session {
	player := c.config.Cast(name)
	throttle := c.throttleOf(player)

	spec.Dir = post.Site.Dir
	spec.Model = player.Model
	spec.Instructions = c.config.Redact(name.Instructions(c.config.Brief))
	spec.IdleTimeout = c.config.Brief.Settings.IdleTimeout
	spec.Mark = cmp.Or(post.Mark, c.config.Mark)
	spec.Observe = func(activity agent.Activity) {
		activity.Detail = c.config.Redact(activity.Detail)
		observe(name, post, activity)
	}
	spec.Charge = func(usage agent.Usage) {
		post.Charge(usage)
		post.Record(event.Cost(string(name), usage))
	}
	spec.ExtraUsage = throttle.noteExtraUsage

	session := player.Agent.Start(c.config.Lock.Secure(spec, post.Site))
	session = throttled{Session: session, throttle: throttle, isWorker: name == role.Worker}
	return redacted{Session: session, redact: c.config.Redact}
}

// A redacted session is told none of the person's secrets, and passes on none that it has read.
type redacted struct {
	agent.Session
	redact func(string) string
}

func (s redacted) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	message.Text = s.redact(message.Text)
	turn, err := s.Session.Send(ctx, message)

	turn.Text = s.redact(turn.Text)
	if turn.Reply != nil {
		turn.Reply = json.RawMessage(s.redact(string(turn.Reply)))
	}
	return turn, err
}

func (c *Crew) throttleOf(player Player) *throttle {
	c.mu.Lock()
	defer c.mu.Unlock()

	if c.throttles[player.Name] == nil {
		c.throttles[player.Name] = newThrottle(player.Name, c.config)
	}
	return c.throttles[player.Name]
}

// observe journals every role's denials, and all that a worker or a drafter does.
func observe(name role.Name, post Post, activity agent.Activity) {
	if activity.Denial != nil {
		post.Record(event.GuardBlock(string(name), activity.Tool, activity.Detail, *activity.Denial))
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
