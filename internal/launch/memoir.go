package launch

import (
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/project"
)

// memoir is what a long-term memory is told of a complete run. One with less in it is still worth having,
// so a record that cannot be read is left out.
func memoir(p project.Project, s *journal.State) string {
	began := s.StartedAt.Format(time.DateOnly)
	lines := []string{"A Leopold run that began on " + began + ". " + s.StoppedReason.Headline() + "."}

	// Decisions come first, as a long memory is recalled from its start. Steering was for this run alone.
	decisions, _ := brief.ReadDecisions(p)
	for _, d := range decisions {
		if !d.At.Before(s.StartedAt) && d.By != brief.ByPersonSteering {
			lines = append(lines, "- Decided: "+d.Title+". "+d.Decision+" Why: "+d.Why)
		}
	}

	finished, _ := journal.ReadLedger(p)
	for _, entry := range finished {
		if entry.Run == s.Run {
			lines = append(lines, "- Done: "+entry.Title+". "+entry.Summary)
		}
	}
	return strings.Join(lines, "\n")
}
