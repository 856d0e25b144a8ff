// Package feed describes events for people. The live view, `leopold log` and the dashboard all use its words.
package feed

import (
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"
)

// A Tone is how an entry should strike its reader.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Faint   Tone = "faint"
	Opening Tone = "opening"
	Good    Tone = "good"
	Choice  Tone = "choice"
	Caution Tone = "caution"
	Bad     Tone = "bad"
	Asking  Tone = "asking"
)

// A Topic is what a reader filters by.
type Topic string

// The topics.
const (
	Run      Topic = "run"
	Work     Topic = "work"
	Exchange Topic = "exchange"
	Checks   Topic = "checks"
	Reviews  Topic = "reviews"
	Lock     Topic = "lock"
)

// TopicOf returns the topic of an event, or false for one that is Silent.
func TopicOf(name journal.Name) (Topic, bool) {
	switch name {
	case journal.PhaseChange, journal.Cost:
		return "", false
	case journal.Activity, journal.EffortChosen:
		return Work, true
	case journal.Instruction, journal.WorkerTurn, journal.Verdict, journal.Decision,
		journal.Question, journal.Answer, journal.Steer:
		return Exchange, true
	case journal.Check, journal.Merge:
		return Checks, true
	case journal.Review, journal.Hypothesis:
		return Reviews, true
	case journal.GuardBlock:
		return Lock, true
	default:
		return Run, true
	}
}

// A Weight is how much room an entry deserves.
type Weight int

// The weights, from least to most.
const (
	// Silent events count towards figures and get no line.
	Silent Weight = iota
	// Routine entries pass by in a live view, and stay in a log.
	Routine
	// Notable entries stay on screen.
	Notable
	// Essential entries are never shortened or dropped.
	Essential
)

// An Entry is an event in words. It holds no control codes and no credentials.
type Entry struct {
	Tone   Tone   `json:"tone"`
	Topic  Topic  `json:"topic"`
	Weight Weight `json:"-"`
	// Headline is one line, and Detail is whatever else there is to read.
	Headline string `json:"headline"`
	Detail   string `json:"detail,omitempty"`
}

const headlineWidth = 240

// Describe puts an event into words. One that this version does not know is shown by its name.
func Describe(e journal.Event) Entry {
	topic, described := TopicOf(e.Name)
	if !described {
		return Entry{}
	}

	entry := entryFor(sanitized(e))
	entry.Topic = topic
	entry.Detail = strings.Trim(entry.Detail, "\n")
	if entry.Weight == Essential {
		entry.Headline = text.Line(entry.Headline, len(entry.Headline))
	} else {
		entry.Headline = text.Line(entry.Headline, headlineWidth)
	}
	return entry
}

// sanitized returns e with its texts fit to show, since not every event was masked when it was written.
// It comes before any cutting, which could leave half a credential that no longer looks like one.
func sanitized(e journal.Event) journal.Event {
	e.Files = slices.Clone(e.Files)
	e.Findings = slices.Clone(e.Findings)

	fields := []*string{
		(*string)(&e.Name), (*string)(&e.Outcome), (*string)(&e.Reason),
		&e.Item, &e.Title, &e.Text, &e.Detail, &e.Effort, &e.Tool, &e.Command, &e.Lens,
	}
	for i := range e.Files {
		fields = append(fields, &e.Files[i])
	}
	for i := range e.Findings {
		fields = append(fields, &e.Findings[i].File, &e.Findings[i].Issue)
	}

	for _, field := range fields {
		if *field != "" {
			*field = text.Safe(*field)
		}
	}
	return e
}

// withBody ends the headline with the first line of body, and makes the rest the detail.
// If the headline will be cut, the detail is all of body.
// A line that ends in a colon means nothing alone, so the next one joins it.
func (e Entry) withBody(body string) Entry {
	body = strings.TrimSpace(body)
	first, rest, _ := strings.Cut(body, "\n")
	for strings.HasSuffix(strings.TrimSpace(first), ":") && rest != "" && len(first) < headlineWidth {
		var next string
		next, rest, _ = strings.Cut(strings.TrimSpace(rest), "\n")
		first += " " + next
	}

	if e.Headline != "" && first != "" {
		e.Headline += ": "
	}
	e.Headline += first
	e.Detail = rest
	if len(e.Headline) > headlineWidth && e.Weight != Essential {
		e.Detail = body
	}
	return e
}

func (e Entry) withDetail(detail string) Entry {
	e.Detail = detail
	return e
}
