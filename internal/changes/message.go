package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"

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

// Scrubber returns a function that takes out of a text what must not leave this machine: secrets, and its paths.
func Scrubber(ctx context.Context, repo *workspace.Repo) (func(string) string, error) {
	secrets, err := evidence.LoadSecrets(ctx, repo)
	if err != nil {
		return nil, fmt.Errorf("read the secrets that must stay out of what is published: %w", err)
	}
	hidePaths := repo.PathHider()
	return func(s string) string { return hidePaths(text.Mask(secrets.Redact(text.Plain(s)))) }, nil
}

// message describes an item's commit: its title, what its worker said that it did, and the checks that it passed.
func message(f *journal.Finished, passed []string, scrub func(string) string) string {
	title := strings.TrimSuffix(strings.Join(strings.Fields(scrub(f.Title)), " "), ".")
	subject := cmp.Or(text.Headline(title, messageWidth), fmt.Sprint("Item ", f.Number))

	paragraphs := []string{subject}
	add := func(prose string) {
		if prose = strings.TrimSpace(prose); prose != "" {
			paragraphs = append(paragraphs, wrap(prose))
		}
	}
	if subject != title {
		add(title)
	}
	add(text.ClosingNothing(scrub(f.Summary)))

	if len(passed) > 0 {
		claim := []string{checksHeading}
		for _, command := range passed {
			claim = append(claim, "- "+text.Line(scrub(command), 200))
		}
		paragraphs = append(paragraphs, strings.Join(claim, "\n"))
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
