// Package event has a constructor for each event of the journal, which says what that event holds.
// The journal stamps them, and Progress.About adds the item that one is about.
package event

import (
	"fmt"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
)

// RunStart opens a launch. Its terms say who pays, the limits and the tokens.
func RunStart(terms []string, resumed bool) journal.Event {
	return journal.Event{Name: journal.RunStart, Text: strings.Join(terms, "\n"), Outcome: resumedIf(resumed)}
}

// Stop closes a launch, with the run's totals.
func Stop(s journal.Public) journal.Event {
	return withSpending(s.Spending, journal.Event{
		Name:    journal.Stop,
		Reason:  s.StoppedReason,
		Detail:  s.StoppedDetail,
		Text:    strings.TrimSpace(s.StoppedDetail + "\n" + s.Next()),
		Seconds: s.ElapsedSeconds,
	})
}

// Planned describes the dependencies that the planner proposed.
func Planned(order string) journal.Event { return journal.Event{Name: journal.Planned, Text: order} }

// NotPlanned says why file order holds.
func NotPlanned(why string) journal.Event {
	return journal.Event{Name: journal.Planned, Outcome: journal.Failed, Text: why}
}

// AuditBegins says that the mission's criteria are being tried.
func AuditBegins() journal.Event { return journal.Event{Name: journal.AuditStart} }

// Audit is how they came out: Clean, Blocking or Missing. Its findings are the criteria that were unmet or untried.
func Audit(audit journal.Audit) journal.Event {
	e := journal.Event{Name: journal.AuditEnd, Outcome: journal.Clean, Text: audit.Missing}
	if audit.Missing != "" {
		e.Outcome = journal.Missing
	}

	for _, gap := range audit.Unmet {
		e.Outcome = journal.Blocking
		e.Findings = append(e.Findings, journal.Finding{Blocking: true, Issue: gap.Criterion})
	}
	for _, gap := range audit.Untried {
		e.Findings = append(e.Findings, journal.Finding{Issue: gap.Criterion})
	}
	return e
}

// Cost is what one model call of a role used.
func Cost(call journal.Charge) journal.Event {
	return withSpending(call.Spending, journal.Event{Name: journal.Cost, Role: call.Role, Agent: call.Agent})
}

func withSpending(s journal.Spending, e journal.Event) journal.Event {
	e.USD = s.SpentUSD
	e.Tokens = s.SpentTokens
	e.Unpriced = s.UnpricedTokens
	return e
}

// TakeOver says that roles pass to an agent: from one that is at its usage limit, or back after the reset.
func TakeOver(by agent.Name, why string) journal.Event {
	return journal.Event{Name: journal.TakeOver, Agent: by, Text: why}
}

// Wait is a pause that ends by itself.
func Wait(wait journal.Wait) journal.Event {
	return journal.Event{Name: journal.WaitBegins, Until: wait.Until, Text: wait.Why}
}

// Warning is something that the person should know.
func Warning(message string) journal.Event {
	return journal.Event{Name: journal.Warning, Text: message}
}

// Warningf is Warning with a format.
func Warningf(format string, args ...any) journal.Event { return Warning(fmt.Sprintf(format, args...)) }

// Notify is a notification. The cause of one that was not delivered is in a Warning.
func Notify(notice journal.Notice, delivered bool) journal.Event {
	e := journal.Event{Name: journal.Notify, Title: notice.Title, Text: notice.Body, Reason: notice.Reason}
	if !delivered {
		e.Outcome = journal.Failed
	}
	return e
}

// Steer is the person's steering.
func Steer(words string) journal.Event { return journal.Event{Name: journal.Steer, Text: words} }

// Decision is an entry in DECISIONS.md.
func Decision(d brief.Decision) journal.Event {
	return journal.Event{Name: journal.Decision, Number: d.Number, By: string(d.By), Text: d.Title + ": " + d.Decision}
}

// RuleJudged is a mined rule, and what the skeptic made of it.
func RuleJudged(rule string, outcome journal.Outcome) journal.Event {
	return journal.Event{Name: journal.Learn, Outcome: outcome, Text: rule}
}

// Learned sums up a round of learning.
func Learned(summary string) journal.Event { return journal.Event{Name: journal.Learn, Text: summary} }

// GuardBlock is an action that the lock or the person's own settings refused.
// The role is empty for a command that no session typed.
func GuardBlock(role, tool, command string, denial agent.Denial) journal.Event {
	return journal.Event{
		Name:    journal.GuardBlock,
		Role:    role,
		Tool:    tool,
		Command: command,
		Rule:    denial.Rule,
		Text:    denial.Reason,
		Action:  denial.Action,
		Harm:    denial.Harm,
	}
}

// Check is how a command came out: a check, or that of a @tool item.
func Check(result journal.CheckResult, took time.Duration) journal.Event {
	if len(result.NewFailures) > 0 {
		result.Outcome = journal.Red // It is not as it was before.
	}

	return journal.Event{
		Name:    journal.Check,
		Command: result.Command,
		Outcome: result.Outcome,
		Text:    result.Output,
		Seconds: took.Seconds(),
	}
}

func resumedIf(resumed bool) journal.Outcome {
	if resumed {
		return journal.Resumed
	}
	return ""
}
