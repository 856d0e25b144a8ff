package crew

import (
	"cmp"
	"context"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

// A Player is an agent with one of its models. The sessions of one agent share a throttle.
type Player struct {
	agent.Profile
	Agent agent.Agent
	// Model is empty for the agent's default.
	Model string
}

// charge returns a model call of the player's in a role.
func (p Player) charge(name role.Name, usage agent.Usage) journal.Charge {
	charge := journal.Charge{
		Part:     journal.Part{Role: string(name), Agent: p.Name},
		Spending: journal.Spending{SpentUSD: usage.USD, SpentTokens: usage.Tokens},
	}
	if !p.ReportsDollars {
		charge.UnpricedTokens = usage.Tokens
	}
	return charge
}

// Pick returns who should play a role now: its own agent, unless that is at its usage limit and another is not.
func (c *Crew) Pick(name role.Name) Player {
	all := c.throttlesOf(name)
	return c.config.Cast(name)[slices.Index(all, all.best())]
}

// A lineUp has the throttle of the agent that has a role, and then that of any agent that takes it over.
type lineUp []*throttle

func (c *Crew) throttlesOf(name role.Name) lineUp {
	c.mu.Lock()
	defer c.mu.Unlock()

	var all lineUp
	for _, player := range c.config.Cast(name) {
		if c.throttles[player.Name] == nil {
			c.throttles[player.Name] = newThrottle(player.Profile, c.config)
		}
		all = append(all, c.throttles[player.Name])
	}
	return all
}

// best returns the first agent that is free, or else the one that will be first.
func (l lineUp) best() *throttle {
	return slices.MinFunc(l, func(a, b *throttle) int { return a.standing().compare(b.standing()) })
}

// awaitTurn holds a session while all agents of its role are at their limits, and refuses a call that the run cannot
// afford. If another agent should take over, the error is a failure of the kind UsageLimit.
//
// A session that has taken over keeps its role to its end, unless its own agent is limited too or down.
func (l lineUp) awaitTurn(ctx context.Context, own *throttle, down bool) error {
	for {
		if err := cmp.Or(own.overseer.Afford(), context.Cause(ctx)); err != nil {
			return err
		}

		best := l.best()
		switch theirs, ours := best.standing(), own.standing(); {
		case theirs.state == limited:
			if err := best.awaitReset(ctx); err != nil {
				return err
			}
		case best != own && (theirs.state < ours.state || down):
			return &agent.Failure{Kind: agent.UsageLimit, Detail: best.agent.Title + " takes over"}
		default:
			return nil
		}
	}
}

// noteTurn tells the person when a role passes to another agent, or back to its own.
func (l lineUp) noteTurn(by *throttle) {
	if own := l[0]; by == own {
		own.announceReturn()
	} else if own.standing().state != free {
		own.announceTakeOver(by.agent)
	}
}

// A limitState says whether an agent can be called. A lesser one is better.
type limitState int

const (
	free limitState = iota
	// limitedEarlier is a limit that only an earlier launch met. The person may have lifted it since,
	// so it is a reason to prefer another agent, but none to wait.
	limitedEarlier
	limited
)

// A standing is where an agent stands now.
type standing struct {
	state limitState
	// until is zero if the agent is free.
	until time.Time
}

func (s standing) compare(other standing) int {
	return cmp.Or(cmp.Compare(s.state, other.state), s.until.Compare(other.until))
}
