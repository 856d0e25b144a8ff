package brief

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// A limit that was meant and does not hold is found out too late, so whatever almost sets one gets a warning.

// wouldSet reports whether key and value make a good setting. Any words make a command, so those never count.
func (g *guardrails) wouldSet(key, value string) bool {
	s, known := lookup(g.trial, key)
	return known && s.form.name != commandName && s.form.read(value)
}

// noticeMissingColon warns of a bullet such as "max_iterations 10".
func (g *guardrails) noticeMissingColon(line int, content string) {
	key, value, _ := cutPair(strings.Replace(content, " ", ":", 1))
	if value = withoutRemark(value); g.wouldSet(key, value) {
		g.warn(line, "%s is not set, because it has no colon; write `- %s: %s`", key, key, value)
	}
}

// noticeStraySetting warns of a good setting that is not a bullet, such as one in a quote or a table.
func (g *guardrails) noticeStraySetting(line int) {
	key, value, _ := cutPair(strings.TrimLeft(g.doc.Lines[line].Text, " \t>|-"))
	value, _, _ = strings.Cut(withoutRemark(value), "|")
	if g.wouldSet(key, value) {
		g.warn(line, "%s is not set, because this is not a plain bullet; write `- %s: %s`", key, key, strings.TrimSpace(value))
	}
}

// noticeNearMiss warns of a key that is a slip away from a known one, or that is shaped like a setting.
func (g *guardrails) noticeNearMiss(line int, key, value string) {
	words := len(strings.Fields(value))
	typedAsKey := strings.Contains(g.doc.Lines[line].Text, key+":")
	if words > 3 && !typedAsKey {
		return
	}
	if nearest := g.nearestKey(key, value); nearest != "" {
		g.warn(line, "%s is not a setting, so it is ignored; did you mean %s?", key, nearest)
	} else if typedAsKey && words == 1 && strings.Contains(key, "_") {
		g.warn(line, "%s is not a setting, so it is ignored", key)
	}
}

// nearestKey returns the key that is a typo away, or else one that holds the same words and takes the value.
func (g *guardrails) nearestKey(key, value string) string {
	const farthest = 3
	nearest, least := "", farthest+1
	for _, s := range g.trial {
		tolerated := min(1+len(s.key)/6, farthest)
		if max(len(key)-len(s.key), len(s.key)-len(key)) > tolerated {
			continue
		}
		if distance := levenshtein.ComputeDistance(key, s.key); distance <= tolerated && distance < least {
			nearest, least = s.key, distance
		}
	}
	for _, s := range g.trial {
		if nearest == "" && (holdsWords(s.key, key) || holdsWords(key, s.key)) && g.wouldSet(s.key, value) {
			nearest = s.key
		}
	}
	return nearest
}

func holdsWords(key, words string) bool {
	return strings.Contains(key, words) && strings.Contains("_"+key+"_", "_"+words+"_")
}
