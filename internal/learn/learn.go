// Package learn proposes rules for the charter, from the records of how the person decides.
// A miner reads each record, and a skeptic judges each rule alone.
package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/brief"
	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
)

// rulesPerMiner and rulesJudged bound what one round of learning costs.
const (
	rulesPerMiner = 6
	rulesJudged   = 12
)

// A Library holds the records to learn from, and takes the rules that come of them.
type Library interface {
	Sources(ctx context.Context) []role.Source
	// Propose offers rules to the person, and returns how many were new.
	Propose([]brief.Amendment) (added int, err error)
}

// Round mines the library once, and proposes the rules that survive.
func Round(ctx context.Context, p *panel.Panel, library Library, record func(journal.Event)) error {
	sources := library.Sources(ctx)
	rules, err := mine(ctx, p, sources, record)
	if err != nil {
		return err
	}

	survivors, err := judge(ctx, p, rules, sources, record)
	if err != nil {
		return err
	}

	added, err := library.Propose(survivors)
	if err != nil {
		return fmt.Errorf("propose the rules: %w", err)
	}

	summary := "No new rule survived review."
	if added > 0 {
		summary = text.Count(added, "new rule") + " proposed in .leopold/CHARTER-amendments.md."
	}
	record(event.Learned(summary))
	return nil
}

// mine returns the rules that the sources suggest.
func mine(ctx context.Context, p *panel.Panel, sources []role.Source, record func(journal.Event)) ([]role.Rule, error) {
	questions := make([]role.Question[role.Rules], len(sources))
	for i, source := range sources {
		questions[i] = role.Mine(source)
	}
	answers, err := panel.Poll(ctx, p, questions)
	if err != nil {
		return nil, err
	}

	var rules []role.Rule
	for i, answer := range answers {
		if answer.Missing != "" {
			record(event.Warningf("Nothing was mined from %s. %s", sources[i].Name, answer.Missing))
		}
		found := answer.Reply.Rules
		for _, rule := range found[:min(len(found), rulesPerMiner)] {
			rules = add(rules, role.Rule{Rule: text.Line(rule.Rule, 500), Evidence: text.Line(rule.Evidence, 1000)})
		}
	}
	return rules, nil
}

// add keeps each rule once, with the evidence of every miner that found it.
func add(rules []role.Rule, rule role.Rule) []role.Rule {
	for i, known := range rules {
		if !slices.Equal(words(known.Rule), words(rule.Rule)) {
			continue
		}
		if !strings.Contains(known.Evidence, rule.Evidence) {
			rules[i].Evidence += "; " + rule.Evidence
		}
		return rules
	}

	if rule.Rule == "" || len(rules) == rulesJudged {
		return rules
	}
	return append(rules, rule)
}

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// judge returns the rules that a skeptic could not refute.
func judge(
	ctx context.Context, p *panel.Panel, rules []role.Rule, sources []role.Source, record func(journal.Event),
) ([]brief.Amendment, error) {
	questions := make([]role.Question[role.Judgement], len(rules))
	for i, rule := range rules {
		questions[i] = role.ChallengeRule(rule, sources)
	}
	answers, err := panel.Poll(ctx, p, questions)
	if err != nil {
		return nil, err
	}

	var survivors []brief.Amendment
	for i, answer := range answers {
		rule := rules[i]
		switch {
		case answer.Missing != "":
			record(event.RuleJudged(rule.Rule, journal.Missing))
		case answer.Reply.Holds:
			record(event.RuleJudged(rule.Rule, journal.Holds))
			why := text.MaskAndClip(answer.Reply.Why, 1<<10)
			survivors = append(survivors, brief.Amendment{Rule: rule.Rule, Evidence: rule.Evidence, Why: why})
		default:
			record(event.RuleJudged(rule.Rule, journal.Refuted))
		}
	}
	return survivors, nil
}
