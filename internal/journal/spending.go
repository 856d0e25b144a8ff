package journal

import (
	"cmp"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/text"
)

// Spending is what model calls have used.
type Spending struct {
	SpentUSD float64 `json:"spent_usd"`
	// SpentTokens counts input and output, less what was read from the cache.
	SpentTokens int64 `json:"spent_tokens,omitempty"`
	// UnpricedTokens are those of them that SpentUSD leaves out, since their agent reports no dollars.
	UnpricedTokens int64 `json:"unpriced_tokens,omitempty"`
}

// AddSpending adds more to s.
func (s *Spending) AddSpending(more Spending) {
	s.SpentUSD += more.SpentUSD
	s.SpentTokens += more.SpentTokens
	s.UnpricedTokens += more.UnpricedTokens
}

// Cost shows the dollars, and the tokens that have none: "$1.20", "34k tokens" or "$1.20 + 34k tokens".
func (s Spending) Cost() string {
	switch {
	case s.UnpricedTokens == 0:
		return text.Dollars(s.SpentUSD)
	case s.SpentUSD == 0:
		return text.Tokens(s.UnpricedTokens)
	default:
		return text.Dollars(s.SpentUSD) + " + " + text.Tokens(s.UnpricedTokens)
	}
}

// A Part is a role, and the agent that played it.
type Part struct {
	Role  string     `json:"role"`
	Agent agent.Name `json:"agent"`
}

// A Charge is one model call.
type Charge struct {
	Part
	Spending
}

// Parts say which agent did what, in the order in which each began.
type Parts []Part

// With returns the parts with one more, unless they have it.
func (p Parts) With(part Part) Parts {
	if slices.Contains(p, part) {
		return p
	}
	return append(slices.Clip(p), part)
}

// Unusual reports whether an agent had a part that is not the one a person gets unasked.
func (p Parts) Unusual() bool {
	return slices.ContainsFunc(p, func(part Part) bool { return part.Agent != adapters.Usual })
}

// String returns each agent with its roles, as in "Claude Code as worker, conductor; Codex as reviewer".
func (p Parts) String() string {
	var agents []agent.Name
	roles := map[agent.Name][]string{}
	for _, part := range p {
		if roles[part.Agent] == nil {
			agents = append(agents, part.Agent)
		}
		roles[part.Agent] = append(roles[part.Agent], part.Role)
	}

	described := make([]string, len(agents))
	for i, name := range agents {
		described[i] = adapters.Title(name) + " as " + strings.Join(roles[name], ", ")
	}
	return strings.Join(described, "; ")
}

// Agents are those of a launch.
type Agents struct {
	// Agent has every role but those that ReviewAgent has. It is empty in a state from before there was a choice.
	Agent agent.Name `json:"agent,omitempty"`
	// ReviewAgent is empty unless another agent reviews, and FallbackAgent unless one takes over at a usage limit.
	ReviewAgent   agent.Name `json:"review_agent,omitempty"`
	FallbackAgent agent.Name `json:"fallback_agent,omitempty"`
}

// MainAgent returns Agent, whatever the age of the state.
func (a Agents) MainAgent() agent.Name { return cmp.Or(a.Agent, adapters.Usual) }

// DescribeAgents says which agent has which roles. It is empty if the usual one has them all.
func (a Agents) DescribeAgents() string {
	description := adapters.Title(a.MainAgent())
	if a.ReviewAgent != "" {
		description += "; " + adapters.Title(a.ReviewAgent) + " reviews"
	}
	if a.FallbackAgent != "" {
		description += "; " + adapters.Title(a.FallbackAgent) + " takes over at a usage limit"
	}

	if description == adapters.Title(adapters.Usual) {
		return ""
	}
	return description
}

// CountsDollars reports whether the main agent reports any.
func (a Agents) CountsDollars() bool {
	adapter := adapters.Named(a.MainAgent())
	return adapter == nil || adapter.Profile().ReportsDollars
}
