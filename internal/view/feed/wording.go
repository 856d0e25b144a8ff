package feed

import (
	"cmp"
	"fmt"
	"strings"

	"leopold/internal/agent/adapters"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/text"
)

func newEntry(tone Tone, weight Weight, headline string) Entry {
	return Entry{Tone: tone, Weight: weight, Headline: headline}
}

// byName describes an event by its name, without claiming to know how it turned out.
func byName(e journal.Event) Entry {
	return newEntry(Faint, Routine, string(e.Name)).withBody(cmp.Or(e.Text, e.Command, e.Item))
}

// isForeign reports whether e has one of our names but not the field that gives it meaning,
// as the original Leopold's events do.
func isForeign(e journal.Event) bool {
	switch e.Name {
	case journal.Check, journal.Review, journal.WorkerTurn, journal.Verdict, journal.Hypothesis, journal.Merge:
		return e.Outcome == ""
	case journal.Decision:
		return e.Number == 0
	case journal.WaitBegins:
		return e.Until.IsZero()
	default:
		return false
	}
}

// entryFor words an event that concerns the run, its checks or its reviews, and passes the others on.
func entryFor(e journal.Event) Entry {
	if isForeign(e) {
		return byName(e)
	}

	switch e.Name {
	case journal.RunStart:
		headline := either(e.Outcome == journal.Resumed, "Run continued", "Run started")
		return newEntry(Opening, Essential, headline).withDetail(e.Text)
	case journal.Sandboxed:
		return newEntry(Choice, Essential, "The sandbox is on")
	case journal.Planned:
		return newEntry(Choice, Notable, "Order of work").withBody(e.Text)
	case journal.WaitBegins:
		cause := either(e.Text != "", ", held up by "+e.Text, "")
		return newEntry(Caution, Essential, waitHeadline(e.Until, e.Time)+cause)
	case journal.TakeOver:
		return newEntry(Caution, Essential, adapters.Title(e.Agent)+" takes over").withBody(e.Text)
	case journal.Warning:
		return newEntry(Caution, Essential, "Warning").withBody(e.Text + either(e.Command != "", "\n"+e.Command, ""))
	case journal.Notify:
		headline := either(e.Outcome == journal.Failed, "Could not notify you", "Notified you")
		return newEntry(Faint, Notable, headline).withBody(e.Title)
	case journal.Stop:
		return newEntry(StopTone(e.Reason), Essential, stopHeadline(e.Reason)).withDetail(e.Text)
	case journal.Learn:
		return judgedClaim(e, "Proposed for the charter", "Rule dropped", "Learning")
	case journal.GuardBlock:
		return newEntry(Caution, Notable, "Denied: "+cmp.Or(e.Command, e.Tool, "a tool call")).withDetail(e.Text)
	case journal.Check:
		return check(e)
	case journal.Review:
		return review(e)
	case journal.AuditStart:
		return newEntry(Opening, Notable, "Trying what the mission says that done means")
	case journal.AuditEnd:
		return audit(e)
	case journal.Hypothesis:
		return judgedClaim(e, "Theory holds", "Theory refuted", "No theory")
	default:
		return itemEntry(e)
	}
}

// itemEntry words an event of an item's progress, and passes the others on.
func itemEntry(e journal.Event) Entry {
	switch e.Name {
	case journal.ItemStart:
		return itemStart(e)
	case journal.ItemDone:
		figures := aside(files(e), Cost(e.Spending()), seconds(e.Seconds))
		by := either(e.Parts.Unusual(), "\nBy "+e.Parts.String()+".", "")
		return newEntry(Good, Notable, "Done: "+text.Line(e.Item, 120)+figures).withDetail(e.Text + by)
	case journal.ItemIncomplete:
		return incomplete(e)
	case journal.ItemLeft:
		return newEntry(Caution, Notable, "Left the plan").withBody(e.Item)
	case journal.ItemUndone:
		return newEntry(Caution, Essential, "Undone: "+e.Item).withDetail(e.Text)
	case journal.Doubt:
		if e.Outcome == journal.Accepted {
			return newEntry(Caution, Notable, "Doubt accepted: "+DoubtWords(e.Title)).withDetail(e.Detail + "\nWhy: " + e.Text)
		}
		return newEntry(Bad, Notable, "Doubt, back to its worker: "+DoubtWords(e.Title)).withDetail(e.Detail)
	case journal.RevisionAdded:
		return newEntry(Choice, Essential, "Revision added to the plan").withBody(e.Item)
	case journal.RepairAdded:
		return newEntry(Caution, Essential, "Repair added to the plan").withBody(e.Item)
	case journal.EffortChosen:
		return newEntry(Faint, Routine, "Routed at "+e.Effort+" effort").withBody(e.Text)
	case journal.RouteTaken:
		headline := either(e.Outcome == journal.Red, "Failed, and took its route", "Route")
		return newEntry(Choice, Notable, headline).withBody(e.Text)
	case journal.Merge:
		return mergeEntry(e)
	default:
		return exchangeEntry(e)
	}
}

func mergeEntry(e journal.Event) Entry {
	paths := strings.Join(e.Files, ", ")
	switch e.Outcome {
	case journal.Conflict:
		return newEntry(Caution, Notable, "Merge conflict, back to its worker").withBody(paths)
	case journal.Overtaken:
		return newEntry(Choice, Notable, "Checking again, with files that changed meanwhile").withBody(paths)
	default:
		return newEntry(Faint, Routine, "Merged with the latest work")
	}
}

// exchangeEntry words what the worker, the conductor and the person say.
func exchangeEntry(e journal.Event) Entry {
	switch e.Name {
	case journal.Activity:
		return newEntry(Faint, Routine, cmp.Or(e.Tool, "Says")).withBody(e.Text)
	case journal.Instruction:
		return newEntry(Faint, Routine, "To the worker").withBody(e.Text)
	case journal.WorkerTurn:
		if e.Outcome == journal.Missing {
			return newEntry(Caution, Notable, "Worker gave no status").withBody(e.Text)
		}
		weight := either(journal.Claim(e.Outcome) == journal.Done, Routine, Notable)
		return newEntry(Neutral, weight, "Worker reports "+string(e.Outcome)).withBody(e.Text)
	case journal.Verdict:
		return verdict(e)
	case journal.Decision:
		return newEntry(Choice, Notable, fmt.Sprintf("Decision D%d", e.Number)).withBody(e.Text)
	case journal.Question:
		return newEntry(Asking, Essential, "Needs you: "+e.Item).withDetail(e.Text)
	case journal.Answer:
		return newEntry(Choice, Notable, "You answered").withBody(e.Text)
	case journal.Steer:
		return newEntry(Choice, Notable, "You steered").withBody(e.Text)
	default:
		return byName(e)
	}
}

// StopTone is the tone of a reason to stop.
func StopTone(reason journal.Reason) Tone {
	switch reason.ExitCode() {
	case journal.PlanComplete.ExitCode():
		return Good
	case journal.Escalation.ExitCode():
		return Asking
	case journal.Error.ExitCode():
		return Bad
	default:
		return Caution
	}
}

// stopHeadline says a reason in words, and then by the name that scripts and the manual use, if that is another.
func stopHeadline(reason journal.Reason) string {
	if strings.EqualFold(reason.Headline(), string(reason)) {
		return reason.Headline()
	}
	return reason.Headline() + aside(string(reason))
}

func itemStart(e journal.Event) Entry {
	var notes []string
	if e.Outcome == journal.Resumed {
		notes = append(notes, "resumed")
	}
	if e.Attempt > 1 {
		notes = append(notes, fmt.Sprintf("attempt %d", e.Attempt))
	}
	if e.Lane > 0 {
		notes = append(notes, fmt.Sprintf("lane %d", e.Lane))
	}
	if e.Agent != "" && e.Agent != adapters.Usual {
		notes = append(notes, adapters.Title(e.Agent))
	}
	return newEntry(Opening, Notable, text.Line(e.Item, 200)+aside(notes...))
}

func incomplete(e journal.Event) Entry {
	switch e.Outcome {
	case journal.HandedOver:
		return newEntry(Caution, Notable, "Handed over to a fresh worker").withBody(e.Text)
	case journal.Left:
		return newEntry(Caution, Notable, "Left unfinished").withBody(e.Text)
	default:
		return newEntry(Bad, Notable, fmt.Sprintf("Attempt %d failed", max(e.Attempt, 1))).withBody(e.Text)
	}
}

func verdict(e journal.Event) Entry {
	switch e.Outcome {
	case journal.Finishes:
		return newEntry(Neutral, Routine, "Conductor accepts").withBody(e.Text)
	case journal.Missing:
		return newEntry(Caution, Notable, "Conductor gave no verdict").withBody(e.Text)
	case journal.Escalates:
		return newEntry(Caution, Routine, "Conductor escalates").withBody(e.Text)
	default:
		return newEntry(Choice, Notable, "Conductor answers").withBody(e.Text)
	}
}

func check(e journal.Event) Entry {
	subject := text.Line(e.Command, 160) + aside(seconds(e.Seconds))
	switch e.Outcome {
	case journal.Green:
		return newEntry(Good, Notable, "Check passed: "+subject)
	case journal.Flaky:
		return newEntry(Caution, Notable, "Flaky check, red and then green on the same files: "+subject).withDetail(e.Text)
	case journal.StillRed:
		return newEntry(Caution, Notable, "Check red, as it was before: "+subject).withDetail(e.Text)
	default:
		return newEntry(Bad, Notable, "Check failed: "+subject).withDetail(e.Text)
	}
}

func review(e journal.Event) Entry {
	var lines []string
	blocking := 0
	for _, finding := range e.Findings {
		if finding.Blocking {
			blocking++
		}
		severity := either(finding.Blocking, "Blocking", "Note")
		lines = append(lines, severity+aside(finding.File)+": "+finding.Issue)
	}

	name := "Review" + aside(e.Lens)
	detail := strings.Join(lines, "\n")
	switch {
	case e.Outcome == journal.Missing:
		return newEntry(Caution, Notable, name+" gave no reply").withBody(e.Text)
	case e.Outcome == journal.Blocking:
		return newEntry(Bad, Notable, name+": "+text.Count(blocking, "blocking finding")).withDetail(detail)
	case len(lines) > 0:
		return newEntry(Good, Notable, name+" passed with "+text.Count(len(lines), "note")).withDetail(detail)
	default:
		return newEntry(Good, Routine, name+" passed")
	}
}

// DoubtWords says a kind of doubt in plain words.
func DoubtWords[Kind ~string](kind Kind) string {
	switch evidence.Kind(kind) {
	case evidence.NewFailuresDoubt:
		return "a red check has new failures"
	case evidence.WeakerChecks:
		return "tests or checks were changed"
	case evidence.ErasedWork:
		return "earlier work is gone"
	case evidence.IgnoredSource:
		return "new source is ignored by git"
	default:
		return string(kind)
	}
}

func audit(e journal.Event) Entry {
	var lines []string
	for _, finding := range e.Findings {
		lines = append(lines, either(finding.Blocking, "Not met: ", "Left for you to try: ")+finding.Issue)
	}
	detail := strings.Join(lines, "\n")

	switch {
	case e.Outcome == journal.Missing:
		return newEntry(Caution, Essential, "The mission was not tried").withBody(e.Text)
	case e.Outcome == journal.Blocking:
		return newEntry(Bad, Essential, "The mission is not met").withDetail(detail)
	case len(lines) > 0:
		return newEntry(Caution, Essential, "The mission is met, as far as it could be tried").withDetail(detail)
	default:
		return newEntry(Good, Essential, "The mission is met")
	}
}

// judgedClaim words a claim that a skeptic has judged, with the headline that fits its outcome.
func judgedClaim(e journal.Event, holds, refuted, otherwise string) Entry {
	switch e.Outcome {
	case journal.Holds:
		return newEntry(Choice, Notable, holds+aside(e.Lens)).withBody(e.Text)
	case journal.Refuted:
		return newEntry(Faint, Routine, refuted+aside(e.Lens)).withBody(e.Text)
	default:
		return newEntry(Neutral, Notable, otherwise+aside(e.Lens)).withBody(e.Text)
	}
}
