package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal/event"
	"leopold/internal/role"
)

// probeTimeout is how long an agent that does not answer can hold up the start of a run.
const probeTimeout = 30 * time.Second

// TryOthers makes one small call to each model of the agents besides the workers' own. Only a call shows that a login
// is valid, and theirs would come hours later. It fails for what waiting cannot cure.
func (c *Crew) TryOthers(ctx context.Context, post Post) error {
	post.Site.ReadOnly = true
	main := c.config.Cast(role.Worker)[0].Name

	var tried []Player
	for _, name := range []role.Name{role.Worker, role.Conductor, role.Reviewer} {
		throttles := c.throttlesOf(name)
		for i, player := range c.config.Cast(name) {
			isSame := func(p Player) bool { return p.Name == player.Name && p.Model == player.Model }
			if player.Name == main || slices.ContainsFunc(tried, isSame) {
				continue
			}

			tried = append(tried, player)
			if err := c.try(ctx, player, throttles[i], post); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Crew) try(ctx context.Context, player Player, own *throttle, post Post) error {
	if own.standing().state != free || own.overseer.Afford() != nil {
		return nil
	}

	session := c.open(player, own, role.Probe, post, agent.Spec{Access: agent.NoTools, Effort: agent.Low})
	defer c.Release(session)

	timed, cancel := context.WithTimeoutCause(ctx, probeTimeout, errors.New("it gave no answer in time"))
	defer cancel()
	_, err := session.Send(timed, agent.Message{Text: role.SayOK(), MaxCalls: 1})

	switch failure, failed := errors.AsType[*agent.Failure](err); {
	case err == nil || ctx.Err() != nil:
		return context.Cause(ctx)
	case failed && (failure.Kind == agent.Auth || failure.Kind == agent.Refused):
		return fmt.Errorf("%s has a role in this run, and does not work: %w", player.Title, err)
	default:
		post.Record(event.Warningf("%s did not answer a test call, and is tried again when it is needed: %v",
			player.Title, err))
		return nil
	}
}
