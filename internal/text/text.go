// Package text makes strings from people, repositories and models fit to show, store and send.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Plain removes what a terminal would obey rather than print. Line feeds and tabs stay.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && IsControl(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// IsControl reports whether r moves the cursor, opens an escape code or reorders the text around it.
func IsControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Line returns s as one plain line of at most width characters.
func Line(s string, width int) string {
	line := []rune(strings.Join(strings.Fields(Plain(s)), " "))
	if len(line) <= width {
		return string(line)
	}
	return string(line[:max(width-1, 0)]) + "…"
}

// Clip keeps about limit bytes of s, from its two ends, and says how much it left out.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}

	head := limit / 2
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	tail := len(s) - limit/2
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return s[:head] + gap(int64(tail-head)) + s[tail:]
}

func gap(bytes int64) string {
	return fmt.Sprintf("\n[… %d bytes left out …]\n", bytes)
}

// MaskAndClip is Clip for text that may hold a credential. If it must cut, it masks first,
// since half a credential is no longer recognised.
func MaskAndClip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Clip(Mask(Clip(s, 8*limit)), limit)
}

// SaysNothing reports whether s is one of the ways in which a field of a form is left empty.
func SaysNothing(s string) bool {
	switch strings.ToLower(strings.Trim(s, ` ."()*-—–`)) {
	case "", "none", "n/a", "na", "nothing", "nothing remains", "nothing remaining", "nothing further", "nothing else",
		"nothing changed", "nothing new", "no changes":
		return true
	default:
		return false
	}
}
