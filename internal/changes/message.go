package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"

	"github.com/charmbracelet/x/ansi"
)

const (
	messageWidth = 72
	// checksHeading opens the paragraph that claims checks.
	checksHeading = "Checks passed:"
	// itemTrailer and mineTrailer end the messages of an item's commit, and of the person's edits before one.
	itemTrailer = "Leopold-Item: "
	mineTrailer = "Leopold-Before-Item: "
)

// message describes an item's commit: its title, what its worker said that it did, and the checks that it passed.
func message(f *journal.Finished, passed []string) string {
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

	if len(passed) > 0 {
		claim := checksHeading
		for _, command := range passed {
			claim += "\n- " + text.Line(command, 200)
		}
		paragraphs = append(paragraphs, claim)
	}
	return strings.Join(append(paragraphs, fmt.Sprint(itemTrailer, f.Number)), "\n\n")
}

// mineMessage describes the commit of the person's own edits to files, which an item then built on.
func mineMessage(files []string, item Item) string {
	subject := "Update " + text.Line(text.Names(files), messageWidth)
	if len(subject) > messageWidth {
		subject = "Update " + text.Count(len(files), "file")
	}
	return fmt.Sprintf("%s\n\nThese edits were uncommitted when Leopold changed the same files.\n\n%s%d",
		subject, mineTrailer, item.Number)
}

// withoutChecks returns a message less its claim of checks. Hooks and the person may have changed the rest.
func withoutChecks(message string) string {
	claims := func(paragraph string) bool { return strings.HasPrefix(paragraph, checksHeading) }
	return strings.Join(slices.DeleteFunc(strings.Split(message, "\n\n"), claims), "\n\n")
}

// isOurs reports whether a message is one that Commit has written.
func isOurs(message string) bool {
	return strings.Contains(message, "\n"+itemTrailer) || strings.Contains(message, "\n"+mineTrailer)
}

// wrap breaks lines at spaces only. The library also breaks at hyphens, which would split flags and file names.
func wrap(prose string) string {
	const hyphen = "\uE02D" // This private-use character stands in for it, and is one column wide.
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(prose, "-", hyphen), messageWidth, ""), hyphen, "-")
}
