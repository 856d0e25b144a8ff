package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"
)

func say(tone Tone, weight Weight, headline string) Entry {
	return Entry{Tone: tone, Weight: weight, Headline: headline}
}

// byName tells an event without claiming to know how it turned out.
func byName(e journal.Event) Entry {
	return say(Faint, Routine, string(e.Name)).saying(cmp.Or(e.Text, e.Command, e.Item))
}

// foreign reports whether e has one of our names but not the field that gives it meaning, as the original Leopold's lines do.
func foreign(e journal.Event) bool {
	switch e.Name {
	case journal.Check, journal.Review, journal.WorkerTurn, journal.Verdict, journal.Hypothesis, journal.Merge:
		return e.Outcome == ""
	case journal.Decision:
		return e.Number == 0
	case journal.Waiting:
		return e.Until.IsZero()
	default:
		return false
	}
}

func word(e journal.Event) Entry {
	if foreign(e) {
		return byName(e)
	}
	switch e.Name {
	case journal.RunStart:
		return say(Opening, Essential, either(e.Outcome == journal.Resumed, "Run continued", "Run started")).with(e.Text)
	case journal.Planned:
		return say(Choice, Notable, "Order of work").saying(e.Text)
	case journal.Waiting:
		return say(Caution, Essential, waitHeadline(e.Until, e.Time)+either(e.Text != "", ", held up by "+e.Text, ""))
	case journal.Warning:
		return say(Caution, Essential, "Warning").saying(e.Text)
	case journal.Notify:
		return say(Faint, Notable, either(e.Outcome == journal.Failed, "Could not notify you", "Notified you")).saying(e.Title)
	case journal.Stop:
		return say(StopTone(e.Reason), Essential, stopHeadline(e.Reason)).with(e.Text)
	case journal.Learn:
		return theory(e, "Proposed for the charter", "Rule dropped", "Learning")
	case journal.GuardBlock:
		return say(Caution, Notable, "Denied: "+cmp.Or(e.Command, e.Tool, "a tool call")).with(e.Text)
	case journal.Check:
		return check(e)
	case journal.Review:
		return review(e)
	case journal.Hypothesis:
		return theory(e, "Theory holds", "Theory refuted", "No theory")
	default:
		return wordItem(e)
	}
}

func wordItem(e journal.Event) Entry {
	switch e.Name {
	case journal.ItemStart:
		return itemStart(e)
	case journal.ItemDone:
		return say(Good, Notable, "Done: "+text.Line(e.Item, 120)+aside(files(e), dollars(e.USD), seconds(e.Seconds))).with(e.Text)
	case journal.ItemIncomplete:
		return incomplete(e)
	case journal.ItemLeft:
		return say(Caution, Notable, "Left the plan").saying(e.Item)
	case journal.ItemUndone:
		return say(Caution, Essential, "Undone: "+e.Item).with(e.Text)
	case journal.Routed:
		return say(Faint, Routine, "Routed at "+e.Effort+" effort").saying(e.Text)
	case journal.Route:
		return say(Choice, Notable, either(e.Outcome == journal.Red, "Failed, and took its route", "Route")).saying(e.Text)
	case journal.Merge:
		if e.Outcome == journal.Conflict {
			return say(Caution, Notable, "Merge conflict, back to its worker").saying(strings.Join(e.Files, ", "))
		}
		return say(Faint, Routine, "Merged with the latest work")
	default:
		return wordExchange(e)
	}
}

func wordExchange(e journal.Event) Entry {
	switch e.Name {
	case journal.Activity:
		return say(Faint, Routine, cmp.Or(e.Tool, "Says")).saying(e.Text)
	case journal.Instruction:
		return say(Faint, Routine, "To the worker").saying(unfenced(e.Text))
	case journal.WorkerTurn:
		if e.Outcome == journal.Missing {
			return say(Caution, Notable, "Worker gave no status").saying(e.Text)
		}
		return say(Neutral, either(journal.Claim(e.Outcome) == journal.Done, Routine, Notable), "Worker reports "+string(e.Outcome)).saying(e.Text)
	case journal.Verdict:
		return verdict(e)
	case journal.Decision:
		return say(Choice, Notable, fmt.Sprintf("Decision D%d", e.Number)).saying(e.Text)
	case journal.Question:
		return say(Asking, Essential, "Needs you: "+e.Item).with(e.Text)
	case journal.Answer:
		return say(Choice, Notable, "You answered").saying(e.Text)
	case journal.Steer:
		return say(Choice, Notable, "You steered").saying(e.Text)
	default:
		return byName(e)
	}
}

// unfenced drops the lines that mark a prompt's quoted text as data, which are there for the model.
func unfenced(prompt string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(prompt, "\n"), func(line string) bool {
		return line == "</data>" || strings.HasPrefix(line, `<data from="`)
	}), "\n")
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
	return say(Opening, Notable, text.Line(e.Item, 200)+aside(notes...))
}

func incomplete(e journal.Event) Entry {
	switch e.Outcome {
	case journal.HandedOver:
		return say(Caution, Notable, "Handed over to a fresh worker").saying(e.Text)
	case journal.Left:
		return say(Caution, Notable, "Left unfinished").saying(e.Text)
	default:
		return say(Bad, Notable, fmt.Sprintf("Attempt %d failed", max(e.Attempt, 1))).saying(e.Text)
	}
}

func verdict(e journal.Event) Entry {
	switch e.Outcome {
	case "finish":
		return say(Neutral, Routine, "Conductor accepts").saying(e.Text)
	case journal.Missing:
		return say(Caution, Notable, "Conductor gave no verdict").saying(e.Text)
	case "escalate":
		return say(Caution, Routine, "Conductor escalates").saying(e.Text)
	default:
		return say(Choice, Notable, "Conductor answers").saying(e.Text)
	}
}

func check(e journal.Event) Entry {
	subject := text.Line(e.Command, 160) + aside(seconds(e.Seconds))
	switch e.Outcome {
	case journal.Green:
		return say(Good, Notable, "Check passed: "+subject)
	case journal.Flaky:
		return say(Caution, Notable, "Flaky check, passed on its second try: "+subject).with(e.Text)
	case journal.StillRed:
		return say(Caution, Notable, "Check red since before the run: "+subject).with(e.Text)
	default:
		return say(Bad, Notable, "Check failed: "+subject).with(e.Text)
	}
}

func review(e journal.Event) Entry {
	var lines []string
	blocking := 0
	for _, finding := range e.Findings {
		if finding.Blocking {
			blocking++
		}
		lines = append(lines, either(finding.Blocking, "Blocking", "Note")+aside(finding.File)+": "+finding.Issue)
	}
	name, detail := "Review"+aside(e.Lens), strings.Join(lines, "\n")
	switch {
	case e.Outcome == journal.Missing:
		return say(Caution, Notable, name+" gave no reply").saying(e.Text)
	case e.Outcome == journal.Blocking:
		return say(Bad, Notable, name+": "+text.Count(blocking, "blocking finding")).with(detail)
	case len(lines) > 0:
		return say(Good, Notable, name+" passed with "+text.Count(len(lines), "note")).with(detail)
	default:
		return say(Good, Routine, name+" passed")
	}
}

// theory words a claim that a skeptic has judged.
func theory(e journal.Event, holds, refuted, otherwise string) Entry {
	switch e.Outcome {
	case journal.Holds:
		return say(Choice, Notable, holds+aside(e.Lens)).saying(e.Text)
	case journal.Refuted:
		return say(Faint, Routine, refuted+aside(e.Lens)).saying(e.Text)
	default:
		return say(Neutral, Notable, otherwise+aside(e.Lens)).saying(e.Text)
	}
}
