package conduct

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/text"
)

// rulesPerMiner and rulesJudged bound what one round of learning costs.
const rulesPerMiner, rulesJudged = 6, 12

// Learn proposes amendments to the charter outside a run.
func (r *Run) Learn(ctx context.Context) error {
	ctx, r.halt = context.WithCancelCause(ctx)
	defer r.halt(context.Canceled)
	defer r.background.Wait()
	return r.learn(ctx)
}

func (r *Run) learn(ctx context.Context) error {
	sources := r.Store.Sources(ctx)
	rules, err := r.mine(ctx, sources)
	if err != nil {
		return err
	}
	doubts := make([]role.Question[role.Judgement], len(rules))
	for i, rule := range rules {
		doubts[i] = role.DoubtRule(rule, sources)
	}
	opinions, err := poll(ctx, r, nil, doubts)
	if err != nil {
		return err
	}
	var survivors []brief.Amendment
	for i, opinion := range opinions {
		e := journal.Event{Name: journal.Learn, Outcome: outcomeOf(opinion.reply), Text: rules[i].Rule}
		if opinion.silence != nil {
			e.Outcome = journal.Missing
		}
		r.record(e)
		if opinion.reply.Holds {
			survivors = append(survivors, brief.Amendment{Rule: rules[i].Rule, Evidence: rules[i].Evidence, Why: clip(opinion.reply.Why, 1<<10)})
		}
	}
	added, err := r.Store.Propose(survivors)
	if err != nil {
		return err
	}
	summary := "No new rule survived review."
	if added > 0 {
		summary = text.Count(added, "new rule") + " proposed in .leopold/CHARTER-amendments.md."
	}
	r.record(journal.Event{Name: journal.Learn, Text: summary})
	return nil
}

// mine returns the rules that the sources suggest, each once, with the evidence of every miner that found it.
func (r *Run) mine(ctx context.Context, sources []role.Source) ([]role.Rule, error) {
	questions := make([]role.Question[role.Rules], len(sources))
	for i, source := range sources {
		questions[i] = role.Mine(source)
	}
	opinions, err := poll(ctx, r, nil, questions)
	if err != nil {
		return nil, err
	}
	var rules []role.Rule
	for i, opinion := range opinions {
		if opinion.silence != nil {
			r.warn("Nothing was mined from " + sources[i].Name + ". " + opinion.silence.Error())
		}
		for _, rule := range opinion.reply.Rules[:min(len(opinion.reply.Rules), rulesPerMiner)] {
			rule = role.Rule{Rule: text.Line(rule.Rule, 500), Evidence: text.Line(rule.Evidence, 1000)}
			same := slices.IndexFunc(rules, func(known role.Rule) bool { return slices.Equal(words(known.Rule), words(rule.Rule)) })
			if same >= 0 && !strings.Contains(rules[same].Evidence, rule.Evidence) {
				rules[same].Evidence += "; " + rule.Evidence
			} else if same < 0 && rule.Rule != "" && len(rules) < rulesJudged {
				rules = append(rules, rule)
			}
		}
	}
	return rules, nil
}

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
