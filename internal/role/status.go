package role

import (
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/lazy"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// valueLimit bounds each value of a status, and with that every prompt and file that repeats it.
const valueLimit = 4 << 10

var statusLabel = lazy.Regexp(
	`(?i)^[\s*-]*(STATUS|ITEM|SUMMARY|DECISION[-_ ]NEEDED|NEXT|EVIDENCE|SIGNALS)\**\s*:(?:\*\*)?`)

// ReadStatus reads the last leopold-status block in a worker's last message.
// It reports false unless the block names exactly one state.
func ReadStatus(message string) (journal.Status, bool) {
	values := map[string][]string{}
	label := ""
	for _, line := range lastFence(message, "leopold-status") {
		if match := statusLabel().FindStringSubmatch(line); match != nil {
			name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToUpper(match[1]))
			// A label that comes again is part of a wrapped value, such as a command's own "status: done".
			if _, seen := values[name]; !seen {
				label = name
				line = line[len(match[0]):]
			}
		}
		values[label] = append(values[label], strings.TrimSpace(line))
	}

	value := func(label string) string {
		return text.Clip(strings.TrimSpace(strings.Join(values[label], "\n")), valueLimit)
	}
	state := strings.Trim(strings.ToLower(value("STATUS")), "*`\"'. ")
	status := journal.Status{
		State:    journal.Claim(strings.NewReplacer("_", "-", " ", "-").Replace(state)),
		Summary:  value("SUMMARY"),
		Question: value("DECISION-NEEDED"),
		Next:     value("NEXT"),
		Evidence: value("EVIDENCE"),
		Signals:  plan.ParseSignals(strings.ReplaceAll(value("SIGNALS"), "\n", ",")),
	}
	return status, slices.Contains([]journal.Claim{journal.Done, journal.NeedsDecision, journal.Blocked}, status.State)
}

// Additions returns the lines of the last leopold-amend block in a @feedback item's message.
func Additions(message string) []string { return lastFence(message, "leopold-amend") }

// BeforeStatus returns what a worker said apart from its status block.
func BeforeStatus(message string) string {
	prose, _, _ := strings.Cut(message, "```leopold-status")
	return strings.TrimSpace(prose)
}

// lastFence returns the lines of the last code fence with that info string.
// It is more forgiving than CommonMark, as models indent fences and leave the last one open.
func lastFence(message, info string) []string {
	var body []string
	var opener string
	var nested bool
	for line := range strings.Lines(message) {
		trimmed := strings.TrimSpace(line)
		rest := strings.TrimLeft(trimmed, "`~")
		fence := trimmed[:len(trimmed)-len(rest)]
		isFence := len(fence) >= 3

		switch {
		case isFence && strings.EqualFold(strings.TrimSpace(rest), info):
			body = nil
			opener = fence
			nested = false
		case opener == "":
		case isFence && rest == "" && !nested && strings.HasPrefix(fence, opener):
			opener = ""
		default:
			if isFence {
				nested = rest != ""
			}
			body = append(body, strings.TrimRight(line, "\r\n"))
		}
	}
	return body
}
