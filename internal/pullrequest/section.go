package pullrequest

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"leopold/internal/lazy"
)

// ownSection matches what section returns, and has its text as a group.
var ownSection = lazy.Regexp(`(?s)<!-- leopold:begin -->\n(.*)\n<!-- leopold:end \w+ -->`)

// section marks a text as Leopold's, with a digest by which a later command can tell that nobody has edited it.
func section(body string) string {
	digest := sha256.Sum256([]byte(body))
	return fmt.Sprintf("<!-- leopold:begin -->\n%s\n<!-- leopold:end %x -->", body, digest[:6])
}

// withSection returns a pull request's body with a new section in place of the old. Every word of the person's stays.
func withSection(body, next string) (string, Outcome) {
	body = strings.ReplaceAll(body, "\r\n", "\n") // A browser saves it so.
	old := ownSection().FindStringSubmatch(body)
	switch {
	case old == nil || old[0] != section(old[1]):
		return body, Kept
	case old[0] == next:
		return body, Unchanged
	default:
		return strings.Replace(body, old[0], next, 1), Updated
	}
}
