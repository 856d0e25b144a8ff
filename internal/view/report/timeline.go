package report

import (
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
)

// A Span is the time that an item spent in one phase.
type Span struct {
	ID       plan.ID
	Number   int
	Lane     int
	Phase    journal.Phase
	From, To time.Time

	// suspended is the phase that a wait for the model has interrupted.
	suspended journal.Phase
}

// A Timeline turns events into spans.
type Timeline struct {
	// Open has the span that each item is in.
	Open map[plan.ID]Span
	// Closed, if set, is called with each span as it ends.
	Closed func(Span)

	seconds   map[journal.Phase]float64
	latest    time.Time // of the latest event
	heldUntil time.Time // the end of the latest wait for the model
}

func needsModel(phase journal.Phase) bool {
	switch phase {
	case journal.Working, journal.Deciding, journal.Reviewing, journal.Diagnosing:
		return true
	default:
		return false
	}
}

// updateSpans opens and closes spans as an event requires.
func (t *Timeline) updateSpans(e *journal.Event) {
	if e.Time.IsZero() {
		return
	}

	switch e.Name {
	case journal.PhaseChange:
		t.begin(Span{ID: e.ID, Number: e.Index, Lane: e.Lane}, e.Phase, e.Time)
	case journal.WaitBegins:
		t.heldUntil = e.Until
		for _, span := range t.Open {
			if needsModel(span.Phase) {
				t.begin(span, span.Phase, e.Time)
			}
		}
	case journal.Activity, journal.Cost:
		// No event ends a wait, but these show that the model answers again.
		if span := t.Open[e.ID]; span.suspended != "" && !e.Time.Before(t.heldUntil) {
			t.begin(span, span.suspended, e.Time)
		}
	case journal.ItemDone, journal.ItemIncomplete, journal.ItemLeft:
		t.close(e.ID, e.Time)
	case journal.Stop:
		t.latest = e.Time
		t.CloseAll()
	case journal.RunStart:
		t.CloseAll()
	default:
	}
	t.latest = e.Time
}

// begin ends the item's open span and starts one of the given phase, which is held if it must wait for the model.
func (t *Timeline) begin(span Span, phase journal.Phase, at time.Time) {
	t.close(span.ID, at)

	span.From = at
	span.Phase = phase
	span.suspended = ""
	if needsModel(phase) && at.Before(t.heldUntil) {
		span.Phase = journal.Waiting
		span.suspended = phase
	}
	t.Open[span.ID] = span
}

// CloseAll ends the open spans at the latest event, which is all that is known of a run that died.
func (t *Timeline) CloseAll() {
	t.heldUntil = time.Time{}
	for id := range t.Open {
		t.close(id, t.latest)
	}
}

func (t *Timeline) close(id plan.ID, at time.Time) {
	span, open := t.Open[id]
	if !open {
		return
	}

	delete(t.Open, id)
	span.To = at
	t.seconds[span.Phase] += max(at.Sub(span.From).Seconds(), 0)
	if t.Closed != nil {
		t.Closed(span)
	}
}
