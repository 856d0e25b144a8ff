package changes

import (
	"cmp"
	"fmt"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"

	"github.com/charmbracelet/x/ansi"
)

const messageWidth = 72

// message describes an item's commit: its title, what its worker said that it did, and the checks that it passed.
func message(f *journal.Finished) string {
	title := strings.TrimSuffix(strings.Join(strings.Fields(text.Plain(f.Title)), " "), ".")
	subject := cmp.Or(text.Line(title, messageWidth), fmt.Sprint("Item ", f.Number))

	paragraphs := []string{subject}
	add := func(prose string) {
		if prose = strings.TrimSpace(prose); prose != "" {
			paragraphs = append(paragraphs, wrap(prose))
		}
	}
	if subject != title {
		add(title)
	}
	add(text.Plain(f.Summary))

	var passed []string
	for _, check := range f.Checks {
		if check.Outcome == journal.Green || check.Outcome == journal.Flaky {
			passed = append(passed, "- "+text.Line(check.Command, 200))
		}
	}
	if len(passed) > 0 {
		paragraphs = append(paragraphs, "Checks passed:\n"+strings.Join(passed, "\n"))
	}
	return strings.Join(append(paragraphs, fmt.Sprint("Leopold-Item: ", f.Number)), "\n\n")
}

// wrap breaks lines at spaces only. The library also breaks at hyphens, which would split flags and file names.
func wrap(prose string) string {
	const hyphen = "\uE02D" // This private-use character stands in for it, and is one column wide.
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(prose, "-", hyphen), messageWidth, ""), hyphen, "-")
}
