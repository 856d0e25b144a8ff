package text

import "leopold/internal/lazy"

// closingWords matches a keyword with which GitHub closes an issue, and then the start of a reference to one.
var closingWords = lazy.Regexp(`(?i)((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing))[*_:]*\s+)` +
	`([*_(<\[\\]*(?:(?:[\w.-]+/[\w.-]+)?#\d|GH-\d|https?://\S+/(?:issues|pull)/\d))`)

// ClosingNothing rewords "fixes #12" as "fixes issue #12", which closes no issue when it is merged.
func ClosingNothing(s string) string { return closingWords().ReplaceAllString(s, "${1}issue $2") }
