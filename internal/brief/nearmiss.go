package brief

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"leopold/internal/lazy"
)

// A person learns too late that a limit of theirs did not hold, so any line that almost sets one gets a warning.

// wouldSet reports whether key and value make a valid setting.
// A setting that takes a command never counts, because any words would pass as one.
func (g *guardrailsReader) wouldSet(key, value string) bool {
	s, known := lookup(g.trial, key)
	return known && s.form.name != commandName && s.form.read(value)
}

var (
	// clutter matches HTML tags, and an aside between a key and its colon.
	clutter = lazy.Regexp(`</?\w+>|\([^()]*\)\s*:`)
	// filler matches what may stand between a key and its value.
	filler = lazy.Regexp(`^[^\pL\d$]*`)
)

// warnOfStraySetting warns of a line that has a key and a good value but not the form of a setting:
// it is in a quote or a table, say, or has no colon, or something stands before the key.
func (g *guardrailsReader) warnOfStraySetting(line int) (warned bool) {
	const shortest, longest = len("review 0"), 200
	content := g.doc.Lines[line].Text
	if len(content) < shortest || len(content) > longest {
		return false
	}

	content = clutter().ReplaceAllString(content, "")
	_, afterLabel, _ := strings.Cut(content, ":")
	for _, rest := range []string{content, afterLabel} {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) })
		spelled := strings.ReplaceAll(strings.ReplaceAll(rest, " ", "_"), "-", "_")
		for _, s := range g.trial {
			if len(rest) <= len(s.key) || !strings.EqualFold(spelled[:len(s.key)], s.key) {
				continue
			}

			gap := filler().FindString(rest[len(s.key):])
			value, _, _ := strings.Cut(withoutRemark(rest[len(s.key)+len(gap):]), "|")
			if gap != "" && g.wouldSet(s.key, value) {
				g.warn(line, "%s is not set, because this is not a plain `key: value` bullet; write `- %s: %s`",
					s.key, s.key, undecorated(value))
				return true
			}
		}
	}
	return false
}

// warnOfNearMiss warns of an unknown key that is close to a known one, or that is shaped like a setting.
func (g *guardrailsReader) warnOfNearMiss(line int, key, value string) {
	words := len(strings.Fields(value))
	typedAsKey := strings.Contains(g.doc.Lines[line].Text, key+":")
	if g.warnOfStraySetting(line) || words > 3 && !typedAsKey {
		return
	}

	shapedLikeSetting := typedAsKey && words == 1 && strings.Contains(key, "_")
	tokenBudget := strings.HasPrefix(key, "token") && strings.HasSuffix(key, "budget") && !isNone(value)
	nearest := g.nearestKey(key, value)
	if tokenBudget {
		nearest = "budget_tokens"
	}

	if nearest != "" {
		g.warn(line, "%s is not a setting, so it is ignored; did you mean %s?", key, nearest)
	} else if shapedLikeSetting {
		g.warn(line, "%s is not a setting, so it is ignored", key)
	}
}

// nearestKey returns the key that is a typo away, or else one that holds the same words and takes the value.
func (g *guardrailsReader) nearestKey(key, value string) string {
	const farthest = 3
	nearest := ""
	least := farthest + 1
	for _, s := range g.trial {
		tolerated := min(1+len(s.key)/6, farthest)
		if max(len(key)-len(s.key), len(s.key)-len(key)) > tolerated {
			continue
		}
		if distance := levenshtein.ComputeDistance(key, s.key); distance <= tolerated && distance < least {
			nearest = s.key
			least = distance
		}
	}

	for _, s := range g.trial {
		if nearest == "" && (holdsWords(s.key, key) || holdsWords(key, s.key)) && g.wouldSet(s.key, value) {
			nearest = s.key
		}
	}
	return nearest
}

// holdsWords reports whether words are whole words of key, as "turns_per" is of "max_turns_per_item".
func holdsWords(key, words string) bool {
	return strings.Contains(key, words) && strings.Contains("_"+key+"_", "_"+words+"_")
}
