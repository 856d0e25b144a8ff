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

// ChallengeTheory asks a skeptic to refute one theory, with all of the evidence.
func ChallengeTheory(d Dossier, theory Theory) Question[Judgement] {
	return Question[Judgement]{skepticSeat(), render("challenge-theory", struct {
		Dossier
		Theory Theory
	}{d, theory})}
}

// ChallengeRule asks a skeptic to refute one mined rule, with everything that it could have been mined from.
func ChallengeRule(rule Rule, sources []Source) Question[Judgement] {
	return Question[Judgement]{skepticSeat(), render("challenge-rule", struct {
		Rule    Rule
		Sources []Source
	}{rule, sources})}
}
