package event

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// ItemStart opens an attempt, or takes up one that a stop interrupted.
func ItemStart(attempt int, worker agent.Name, effort agent.Effort, resumed bool) journal.Event {
	return journal.Event{
		Name:    journal.ItemStart,
		Attempt: attempt,
		Agent:   worker,
		Effort:  string(effort),
		Outcome: resumedIf(resumed),
	}
}

// PhaseChange lasts until the item's next phase, its end or a stop.
func PhaseChange(phase journal.Phase) journal.Event {
	return journal.Event{Name: journal.PhaseChange, Phase: phase}
}

// Activity is a tool that the worker used and its subject, or with no tool what the worker said.
func Activity(tool, detail string) journal.Event {
	return journal.Event{Name: journal.Activity, Tool: tool, Text: text.MaskAndClip(detail, 1<<10)}
}

// Instruction is a message to the worker, after its first.
func Instruction(message string) journal.Event {
	return journal.Event{Name: journal.Instruction, Text: message}
}

// WorkerReport is a turn that ended with a status block.
func WorkerReport(status journal.Status) journal.Event {
	said := strings.TrimSpace(status.Summary + "\n" + status.Question)
	return journal.Event{Name: journal.WorkerTurn, Outcome: journal.Outcome(status.State), Text: said}
}

// NoWorkerReport is a turn that ended without one.
func NoWorkerReport(lastWords string) journal.Event {
	return journal.Event{Name: journal.WorkerTurn, Outcome: journal.Missing, Text: lastWords}
}

// Verdict is the conductor's answer, finish or escalate, or Missing with the reason.
func Verdict(outcome journal.Outcome, message string) journal.Event {
	return journal.Event{Name: journal.Verdict, Outcome: outcome, Text: message}
}

// Review is what one reviewer found.
func Review(lens string, findings []journal.Finding) journal.Event {
	e := journal.Event{Name: journal.Review, Lens: lens, Outcome: journal.Clean, Findings: findings}
	if slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.Blocking }) {
		e.Outcome = journal.Blocking
	}
	return e
}

// NoReview is a reviewer that gave no usable reply.
func NoReview(lens, why string) journal.Event {
	return journal.Event{Name: journal.Review, Lens: lens, Outcome: journal.Missing, Text: why}
}

// Hypothesis is the theory that one kind of evidence gave, and whether it Holds, was Refuted or is Missing.
func Hypothesis(evidence string, outcome journal.Outcome, theory string) journal.Event {
	return journal.Event{Name: journal.Hypothesis, Lens: evidence, Outcome: outcome, Text: theory}
}

// EffortChosen is the router's choice of effort and of files to start from.
func EffortChosen(effort agent.Effort, files []string, why string) journal.Event {
	return journal.Event{Name: journal.EffortChosen, Effort: string(effort), Files: files, Text: why}
}

// RouteTaken names the items that the plan's routes lead on to, from an item that succeeded or failed.
func RouteTaken(targets []*plan.Item, succeeded bool) journal.Event {
	var names []string
	for _, target := range targets {
		names = append(names, fmt.Sprintf("item %d", target.Number))
	}

	e := journal.Event{Name: journal.RouteTaken, Text: "On to " + strings.Join(names, " and ") + "."}
	if !succeeded {
		e.Outcome = journal.Red
	}
	return e
}

// Merge is other work taken into a lane, with the files that conflict.
func Merge(conflicts []string) journal.Event {
	if len(conflicts) == 0 {
		return journal.Event{Name: journal.Merge, Outcome: journal.Clean}
	}
	return journal.Event{Name: journal.Merge, Outcome: journal.Conflict, Files: conflicts}
}

// Overtaken says that checked work must be merged and checked again, since these files have changed in the checkout.
func Overtaken(edited []string) journal.Event {
	return journal.Event{Name: journal.Merge, Outcome: journal.Overtaken, Files: edited}
}

// Question is what the person is asked. Its text ends with the options.
func Question(p *journal.Progress) journal.Event {
	return journal.Event{
		Name:    journal.Question,
		Text:    p.Asked(),
		Options: p.Options,
		Denied:  p.Permits.DeniedCommands(),
	}
}

// Doubt is something that makes green less than proof, with the conductor's reason if it has accepted that.
func Doubt(doubt evidence.Doubt, whyAccepted string) journal.Event {
	e := journal.Event{Name: journal.Doubt, Title: string(doubt.Kind), Detail: doubt.Evidence, Text: whyAccepted}
	e.Outcome = journal.Accepted
	if whyAccepted == "" {
		e.Outcome = journal.Red
	}
	return e
}

// RepairAdded is an item that the end of the run has added to the plan.
func RepairAdded(item *plan.Item) journal.Event {
	return journal.Event{Name: journal.RepairAdded, Index: item.Number, Item: item.Title, ID: item.ID}
}

// RevisionAdded is an item that the person has added to the plan, to rework a finished one.
func RevisionAdded(item *plan.Item) journal.Event {
	return journal.Event{Name: journal.RevisionAdded, Index: item.Number, Item: item.Title, ID: item.ID}
}

// Answer is what the person said to a question.
func Answer(words string) journal.Event { return journal.Event{Name: journal.Answer, Text: words} }

// ItemDone is a tick.
func ItemDone(f journal.Finished) journal.Event {
	took := f.Ended.Sub(f.Began)
	e := journal.Event{Name: journal.ItemDone, Text: f.Summary, Files: f.Files, Parts: f.Parts, Seconds: took.Seconds()}
	return withSpending(f.Spending, e)
}

// AttemptEnded is an attempt that Failed or was HandedOver.
func AttemptEnded(attempt int, outcome journal.Outcome, cause journal.Cause) journal.Event {
	return journal.Event{
		Name:    journal.ItemIncomplete,
		Attempt: attempt,
		Outcome: outcome,
		Detail:  text.MaskAndClip(cause.Why, 1<<10),
		Text:    cause.String(),
	}
}

// ItemGivenUp is a begun item that will not be finished.
func ItemGivenUp(why string) journal.Event {
	return journal.Event{Name: journal.ItemIncomplete, Outcome: journal.Left, Text: why}
}

// ItemLeft is an open item that left the plan.
func ItemLeft(item *plan.Item) journal.Event {
	return journal.Event{Name: journal.ItemLeft, Index: item.Number, Item: item.Title, ID: item.ID}
}

// ItemUndone is an item that the person took back, with the command that brings its work back.
func ItemUndone(id plan.ID, number int, title, command string) journal.Event {
	return journal.Event{Name: journal.ItemUndone, Index: number, Item: title, ID: id, Text: command}
}
