// Package risk rates an item by its words and by the paths that it changed. It calls no model.
package risk

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"leopold/internal/agent"
)

// A Rating says how much care an item gets.
type Rating struct {
	Effort agent.Effort
	// Critical adds the security and does-it-work reviews, and Sensitive the security review.
	Critical, Sensitive bool
}

// A Lens is what one reviewer looks for.
type Lens string

// The lenses.
const (
	Correctness Lens = "correctness"
	Security    Lens = "security"
	DoesItWork  Lens = "does-it-work"
	Conformance Lens = "conformance"
)

// Lenses returns the reviews that an item with this rating gets.
func (r Rating) Lenses(hasScenarios bool) []Lens {
	lenses := []Lens{Correctness}
	if r.Sensitive || r.Critical {
		lenses = append(lenses, Security)
	}
	if r.Critical {
		lenses = append(lenses, DoesItWork)
	}
	if hasScenarios {
		lenses = append(lenses, Conformance)
	}
	return lenses
}

// Each list is terms between commas. A term matches whole words, with their usual endings; one that ends
// in * matches any ending. So "sign" finds "signed", and neither "signal" nor "design".
const (
	authTerms = "auth, authentic*, unauthentic*, reauth*, authoriz*, authoris*, unauthori*"

	// Mistakes here cannot be taken back.
	irreversibleTerms = authTerms + ", migrat*, schema, schemata, ddl, drop table, drop the table, irreversib*, " +
		"destruct, destructive*, destruction, payment, billing, crypto, cryptograph*, cryptocurrenc*, security"

	criticalTerms = "invoice, charge, checkout, subscription, stripe, paywall, authn, authz, login, log in, " +
		"signup, sign up, sign in, session, password, credential, secret, token, api key, apikey, oauth, jwt, " +
		"encrypt*, decrypt*, signing, permission, access control, rbac, database, delete, deletion, deploy*, " +
		"redeploy*, release, production, infra, infrastructure, terraform, kubernetes, dns"

	// File names run words together, so a term takes any ending unless a harmless word starts with it.
	sensitiveTerms = authTerms + ", login*, logout*, session*, passw*, credential*, secret, token, api key, " +
		"apikey*, oauth*, jwt*, crypto*, encrypt*, decrypt*, sign, signin, signup*, signature, security*, " +
		"permission*, access, rbac*, billing*, payment*, checkout*, stripe"

	// In a charter, these raise the effort of ordinary items.
	cautiousTerms = "high risk, security critical, handle money, handle payment, handle pii, handle secret"
)

// Rate rates an item from its text and the charter.
func Rate(itemText, charter string) Rating { return Rater(charter)(itemText) }

// Rater is Rate for many items: it reads the charter at most once.
func Rater(charter string) func(itemText string) Rating {
	cautious := sync.OnceValue(func() bool { return mentions(words(charter), cautiousTerms) })
	return func(itemText string) Rating { return rate(itemText, cautious) }
}

func rate(itemText string, cautious func() bool) Rating {
	item := words(itemText)
	rating := Rating{Effort: agent.Medium, Sensitive: isSensitive(itemText)}

	switch {
	case mentions(item, irreversibleTerms):
		rating.Effort = agent.Max
		rating.Critical = true
	case mentions(item, criticalTerms):
		rating.Effort = agent.High
		rating.Critical = true
	case isTrivial(itemText):
		rating.Effort = agent.Low
	case cautious():
		rating.Effort = agent.High
	}
	return rating
}

// SensitivePaths reports whether any of the paths looks as if it held code or data that security rests on.
func SensitivePaths(paths []string) bool {
	return slices.ContainsFunc(paths, isSensitive)
}

func isSensitive(s string) bool {
	found := words(s)
	opensWithAuth := func(word string) bool {
		return strings.HasPrefix(word, "auth") && !strings.HasPrefix(word, "author")
	}
	return namesEnvFile(s) || mentions(found, sensitiveTerms) || slices.ContainsFunc(found, opensWithAuth)
}

// namesEnvFile reports whether s names a file such as .env, .env.local or .envrc.
func namesEnvFile(s string) bool {
	for _, after := range strings.Split(strings.ToLower(s), ".env")[1:] {
		if after == "" || after == "rc" || !unicode.IsLetter(rune(after[0])) {
			return true
		}
	}
	return false
}

// words splits prose, paths and identifiers alike: "src/userAuth.ts" is src, user, auth and ts.
// A word with capitals inside also counts whole, for the sake of "OAuth".
func words(s string) []string {
	var found, whole []string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters := []rune(word)
		start := 0
		for i := 2; i < len(letters); i++ {
			endsAcronym := i+2 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || endsAcronym) {
				found = append(found, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}

		found = append(found, strings.ToLower(string(letters[start:])))
		if start > 0 {
			whole = append(whole, strings.ToLower(word))
		}
	}
	return append(found, whole...)
}

// mentions reports whether any term of a list occurs among the words.
func mentions(words []string, terms string) bool {
	for term := range strings.SplitSeq(terms, ", ") {
		parts := strings.Fields(term)
		for i := 0; i+len(parts) <= len(words); i++ {
			if words[i][0] == term[0] && slices.EqualFunc(words[i:i+len(parts)], parts, isFormOf) {
				return true
			}
		}
	}
	return false
}

// isFormOf reports whether word is the term, or the term with one of the endings that it takes.
func isFormOf(word, term string) bool {
	if stem, open := strings.CutSuffix(term, "*"); open {
		return strings.HasPrefix(word, stem)
	}
	if ending, ok := strings.CutPrefix(word, term); ok && (ending == "" || ending == "s") {
		return true
	}
	ending, ok := strings.CutPrefix(word, strings.TrimSuffix(term, "e"))
	return ok && (ending == "ed" || ending == "ing" || ending == "es")
}
