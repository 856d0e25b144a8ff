package role

import "leopold/internal/agent"

// A Judgement is a skeptic's reply. Its zero value is "no".
type Judgement struct {
	Holds bool   `json:"holds"`
	Why   string `json:"why"`
}

func (Judgement) check() error { return nil }

func skepticSeat() Seat {
	return Seat{Role: Skeptic, Access: agent.ReadOnly, Effort: agent.Medium, Calls: 6}
}

// DoubtTheory asks a skeptic to refute one theory, with all of the evidence.
func DoubtTheory(d Dossier, theory Theory) Question[Judgement] {
	return Question[Judgement]{skepticSeat(), render("doubt-theory", struct {
		Dossier
		Theory Theory
	}{d, theory})}
}

// DoubtRule asks a skeptic to refute one mined rule, with everything that it could have been mined from.
func DoubtRule(rule Rule, sources []Source) Question[Judgement] {
	return Question[Judgement]{skepticSeat(), render("doubt-rule", struct {
		Rule    Rule
		Sources []Source
	}{rule, sources})}
}
