package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/role"
)

// chooseAgent settles the agent where the person has named none. A run goes on with the agent that it had,
// so that its code never reaches another maker because a flag was left out or a program has gone from PATH.
func (l *Launch) chooseAgent() {
	switch s := &l.Brief.Settings; {
	case s.Agent != "":
	case l.continued() != nil:
		s.Agent = l.State.MainAgent()
	default:
		s.Agent = adapters.Default()
		l.byDefault = true
	}
}

// agents returns the agents that the settings give a role.
func (l *Launch) agents() journal.Agents { return agentsIn(l.Brief.Settings) }

func agentsIn(s brief.Settings) journal.Agents {
	agents := journal.Agents{Agent: cmp.Or(s.Agent, adapters.Usual)}

	if s.Review && s.ReviewAgent != agents.Agent {
		agents.ReviewAgent = s.ReviewAgent
	}
	if s.FallbackAgent != agents.Agent || agents.ReviewAgent != "" {
		agents.FallbackAgent = s.FallbackAgent
	}
	return agents
}

func (l *Launch) adapters() []agent.Adapter { return adaptersOf(l.agents()) }

// Adapters returns the adapter of each agent that has a role in a new run with these settings, the main one first.
func Adapters(s brief.Settings) []agent.Adapter {
	if s.Agent == "" {
		s.Agent = adapters.Default()
	}
	return adaptersOf(agentsIn(s))
}

func adaptersOf(agents journal.Agents) []agent.Adapter {
	var used []agent.Adapter
	for _, name := range []agent.Name{agents.Agent, agents.ReviewAgent, agents.FallbackAgent} {
		if adapter := adapters.Named(name); adapter != nil && !slices.Contains(used, adapter) {
			used = append(used, adapter)
		}
	}
	return used
}

// checkBudget refuses a budget that would leave an agent free to spend.
func (l *Launch) checkBudget() error {
	if s := l.Brief.Settings; s.BudgetUSD == 0 || s.BudgetTokens > 0 {
		return nil
	}

	for _, adapter := range l.adapters() {
		if profile := adapter.Profile(); !profile.ReportsDollars {
			return fmt.Errorf("budget_usd cannot hold %s, which reports no dollars; "+
				"set budget_tokens too, as with --budget-tokens 5M, or lift it with --budget-usd none", profile.Title)
		}
	}
	return nil
}

// findAgents makes sure of every agent that has a role, so that none fails for the first time in the night.
func (l *Launch) findAgents(ctx context.Context) error {
	used := l.adapters()
	l.clients = make([]*agent.Client, len(used))
	errs := make([]error, len(used))

	var finding sync.WaitGroup
	for i, adapter := range used {
		finding.Go(func() { l.clients[i], errs[i] = l.findAgent(ctx, adapter) })
	}
	finding.Wait()

	if err := errors.Join(errs...); err != nil {
		return err
	}
	return l.checkModels()
}

func (l *Launch) findAgent(ctx context.Context, adapter agent.Adapter) (*agent.Client, error) {
	client, err := adapter.Find(ctx, agent.FindOptions{UseAPIKey: l.UseAPIKey})

	switch name := adapter.Profile().Name; {
	case err == nil:
		return client, nil
	case name != l.agents().Agent && name == l.agents().ReviewAgent:
		return nil, fmt.Errorf("review_agent: %w", err)
	case name != l.agents().Agent:
		return nil, fmt.Errorf("fallback_agent: %w", err)
	case l.standsIn():
		return nil, fmt.Errorf("%s\n%w", l.standInNote(), err)
	default:
		return nil, err
	}
}

// standsIn reports whether the main agent was chosen only because the usual one is not installed.
func (l *Launch) standsIn() bool { return l.byDefault && l.agents().Agent != adapters.Usual }

func (l *Launch) standInNote() string {
	usual := adapters.Named(adapters.Usual).Profile()
	return fmt.Sprintf("%s is not installed (as %s on PATH, or at %s), so the agent is %s.",
		usual.Title, usual.Name, usual.ProgramVariable, adapters.Title(l.agents().Agent))
}

// modelRoles has a role for each model setting.
func modelRoles() []role.Name { return []role.Name{role.Worker, role.Conductor, role.Reviewer} }

// checkModels refuses a model that its agent is known to lack.
func (l *Launch) checkModels() error {
	for _, name := range modelRoles() {
		for _, player := range l.cast(name) {
			check := l.client(player.Name).CheckModel
			if player.Model == "" || check == nil {
				continue
			}
			if err := check(player.Model); err != nil {
				return fmt.Errorf("%s_model: %w\nA model for another agent goes after that agent's name, as in %s:%s",
					name, err, adapters.Usual, player.Model)
			}
		}
	}
	return nil
}

func (l *Launch) client(name agent.Name) *agent.Client {
	return l.clients[slices.IndexFunc(l.clients, func(c *agent.Client) bool { return c.Name == name })]
}

// Agent returns the workers' agent, once the launch is open.
func (l *Launch) Agent() *agent.Client { return l.clients[0] }

// Clients returns every agent that has a role, once the launch is open.
func (l *Launch) Clients() []*agent.Client { return l.clients }

// cast looks up who plays a role, once the launch is open.
func (l *Launch) cast(name role.Name) []crew.Player {
	var players []crew.Player
	for _, who := range l.agentsOf(name) {
		client := l.client(who)
		players = append(players, crew.Player{Profile: client.Profile, Agent: client, Model: l.model(name, who)})
	}
	return players
}

// agentsOf returns the agent that has a role, and then any that takes it over.
func (l *Launch) agentsOf(name role.Name) []agent.Name {
	agents := l.agents()
	own := agents.Agent
	if reviews(name) {
		own = cmp.Or(agents.ReviewAgent, own)
	}
	return slices.Compact([]agent.Name{own, cmp.Or(agents.FallbackAgent, own)})
}

func reviews(name role.Name) bool { return name == role.Reviewer || name == role.Auditor }

// model returns the model with which an agent plays a role, or "" for the agent's own default.
func (l *Launch) model(name role.Name, who agent.Name) string {
	s := l.Brief.Settings
	main := l.agents().Agent

	switch {
	case name == role.Worker:
		return s.WorkerModel.For(who, main)
	case reviews(name):
		return cmp.Or(s.ReviewerModel.For(who, cmp.Or(s.ReviewAgent, main)), s.ConductorModel.For(who, main))
	default:
		return s.ConductorModel.For(who, main)
	}
}

// describeAgents returns a line for the agents and one for their models, unless those are the usual ones.
func (l *Launch) describeAgents() []string {
	var lines []string
	if l.standsIn() {
		lines = append(lines, l.standInNote())
	}
	if agents := l.agents().DescribeAgents(); agents != "" {
		lines = append(lines, "Agents: "+agents+".")
	}

	s := l.Brief.Settings
	if s.WorkerModel+s.ConductorModel+s.ReviewerModel == "" {
		return lines
	}
	return append(lines, fmt.Sprintf("Models: %s for workers, %s for reviewers, %s for the other roles.",
		l.describeModels(role.Worker), l.describeModels(role.Reviewer), l.describeModels(role.Conductor)))
}

func (l *Launch) describeModels(name role.Name) string {
	var models []string
	for _, who := range l.agentsOf(name) {
		models = append(models, cmp.Or(l.model(name, who), adapters.Title(who)+"'s own"))
	}
	return strings.Join(models, " or else ")
}

// describePayers says who pays, a line for each agent.
func (l *Launch) describePayers() []string {
	if len(l.clients) == 1 {
		return []string{"This run uses " + l.Agent().Billing.Description + "."}
	}

	var lines []string
	for _, client := range l.clients {
		lines = append(lines, client.Title+" uses "+client.Billing.Description+".")
	}
	return lines
}

// subscriptions returns the agents for which one pays.
func (l *Launch) subscriptions() []agent.Profile {
	var paid []agent.Profile
	for _, client := range l.clients {
		if client.Billing.Subscription {
			paid = append(paid, client.Profile)
		}
	}
	return paid
}
