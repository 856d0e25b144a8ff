package role

import "leopold/internal/agent"

// A Source is a record of how the person decides.
type Source struct {
	Name, Text string
}

// Rules is a miner's reply.
type Rules struct {
	Rules []Rule `json:"rules"`
}

// A Rule is a candidate for the charter.
type Rule struct {
	Rule     string `json:"rule"`
	Evidence string `json:"evidence"`
}

func (Rules) check() error { return nil }

// Mine asks for the rules that one source shows.
func Mine(source Source) Question[Rules] {
	seat := Seat{Role: Miner, Access: agent.NoTools, Effort: agent.Medium, Calls: 3}
	return Question[Rules]{seat, render("mine", source)}
}
