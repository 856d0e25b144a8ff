package feed

import (
	"fmt"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/text"
)

// Clock shows a moment in local time, with its day if that is not the day of now.
func Clock(moment, now time.Time) string {
	moment = moment.Local()
	if moment.Format(time.DateOnly) == now.Local().Format(time.DateOnly) {
		return moment.Format("15:04")
	}
	return Date(moment)
}

// Date shows a moment in local time, with its day. It is empty for the zero time.
func Date(moment time.Time) string {
	return either(moment.IsZero(), "", moment.Local().Format("Mon 2 Jan 15:04"))
}

// waitHeadline says when a wait ends. A wait of under two minutes is given by its length instead.
func waitHeadline(until, now time.Time) string {
	if left := until.Sub(now).Round(time.Second); left < 2*time.Minute {
		return "Waiting " + text.Duration(max(left, time.Second))
	}
	return "Waiting until " + Clock(until, now)
}

// aside puts the parts that are not empty in parentheses.
func aside(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	if len(kept) == 0 {
		return ""
	}
	return " (" + strings.Join(kept, ", ") + ")"
}

// files says how many files a finished item changed.
func files(done journal.Event) string {
	switch n := len(done.Files); {
	case n >= journal.FilesListed:
		return fmt.Sprintf("%d+ files", n)
	case n > 0:
		return text.Count(n, "file")
	case done.ID == "": // The original Leopold's lines name no files, changed or not.
		return ""
	default:
		return "no files changed"
	}
}

// Cost is empty if nothing was used.
func Cost(s journal.Spending) string { return either(s != journal.Spending{}, s.Cost(), "") }

// seconds is empty for less than one.
func seconds(s float64) string { return either(s >= 1, Seconds(s), "") }

// Seconds shows a length of time that the journal holds as a number.
func Seconds(s float64) string { return text.Duration(time.Duration(s * float64(time.Second))) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
