package risk

import (
	"slices"
	"strings"
	"unicode"

	"leopold/internal/lazy"
)

// These lists are matched as those of risk.go are, but against one word.
const (
	// Whatever these verbs are done to, the work is small.
	trivialVerbs = "reword, rephrase, proofread, reformat*, document, describe, explain, mention, spellcheck, " +
		"reindent"
	// These are small only if what they are done to is.
	editingVerbs = "fix, correct, update, improve, tidy, clean, remove, drop, change, tweak, adjust, polish, " +
		"refresh, clarify, bump, run, format, lint, edit, copy, trim, strip"
	addingVerbs = "add, note, record, list"

	// textNouns are small things to edit or to add.
	textNouns = "typo, doc, documentation, docstring, jsdoc, godoc, readme, changelog, wording, spelling, " +
		"misspelling, punctuation, grammar"
	// looseNouns are small things to edit. To add one is often a feature.
	looseNouns = "comment, label, whitespace, indentation, formatter, linter, prettier, gofmt, heading, year, md"
	// parts are as small as the thing that they are part of, as in "changelog entry".
	parts = "entry, entries, section, example, link, badge, page, file, paragraph, sentence, line, note, text"

	// prepositions end what a verb is done to.
	prepositions = "in, of, to, for, on, from, with, about, across, throughout, under, at, into, over, above, " +
		"explaining"
	// literal stands for code, a path or a quotation, whose words say nothing about the work.
	literal = "literal"
)

var (
	literalText = lazy.Regexp("`[^`]*`" + `|"[^"]*"|“[^”]*”|[\w./-]*\w[./]\w[\w/-]*`)
	// clauseBreak matches what may start a further piece of work.
	clauseBreak = lazy.Regexp(`(?i)[.;:,!?()&+—]|\s-\s|\n\s*(?:[-*]|\d+[.)])\s+(?:\[.\])?|\n\s*\n|` +
		`\b(?:and|then|also|plus|but|so|while|by|after|before|when|whenever|without|until|if|as well as)\b`)
	// chores are small things that take two words to tell from large ones.
	chores = lazy.Regexp(`^(?:bump (?:the )?version|(?:fix|clean up) (?:the |all )?(?:code )?` +
		`(?:lint(?:er)?(?: warnings?| errors?)?|formatting)|format the code|add an? comment (?:explaining|above))\b`)
)

// isTrivial reports whether every clause of an item asks for a small edit. One that it cannot read is not small.
func isTrivial(itemText string) bool {
	itemText = literalText().ReplaceAllStringFunc(itemText, func(s string) string {
		if strings.HasSuffix(strings.Trim(s, "`"), ".md") {
			return " md "
		}
		return " " + literal + " "
	})

	verb := ""
	for _, clause := range clauseBreak().Split(strings.ToLower(itemText), -1) {
		words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) })
		namesOnly := !slices.ContainsFunc(words, func(word string) bool { return word != literal && word != "the" })
		if namesOnly {
			continue
		}

		// In "update the README and the changelog", the second clause has the verb of the first.
		if isAny(words[0], trivialVerbs+", "+editingVerbs+", "+addingVerbs+", rename") {
			verb = words[0]
			words = words[1:]
		} else if verb == "" || !continuesList(words) {
			return false
		}
		if !isSmallEdit(verb, words) {
			return false
		}
	}
	return verb != ""
}

// continuesList reports whether a clause only names one more thing, and so is no order with a verb of its own.
func continuesList(words []string) bool {
	return isAny(words[0], "the, a, an, its, their, "+literal+", "+textNouns+", "+looseNouns)
}

func isSmallEdit(verb string, words []string) bool {
	object := words
	var place []string
	if i := slices.IndexFunc(words, func(word string) bool { return isAny(word, prepositions) }); i >= 0 {
		object = words[:i]
		place = words[i:]
	}

	switch {
	case isAny(verb, trivialVerbs):
		return true
	case chores().MatchString(verb + " " + strings.Join(words, " ")):
		return len(place) == 0 || !isAny(place[0], "of, for")
	case isAny(verb, "rename"):
		return len(place) == 0 || place[0] == "to"
	case endsIn(object, textNouns) || isMadeInProse(words):
		return true
	default:
		return isAny(verb, editingVerbs) && endsIn(object, looseNouns)
	}
}

// isMadeInProse reports whether an edit is made in the README or the changelog, and is not only told of there.
func isMadeInProse(words []string) bool {
	last := -1
	for i, word := range words {
		if isAny(word, prepositions) {
			last = i
		}
	}
	if last < 1 || !isAny(words[last], "in, to, into, of") || !endsIn(words[last:], "readme, changelog") {
		return false
	}

	// A participle points there, as in "the race described in the README".
	return !strings.HasSuffix(words[last-1], "ed") && !isAny(words[last-1], "shown, given, as, according")
}

// endsIn reports whether a phrase is about one of some nouns. In English that is its last word.
func endsIn(phrase []string, nouns string) bool {
	for _, word := range slices.Backward(phrase) {
		if word != literal && !isAny(word, parts) {
			return isAny(word, nouns)
		}
	}
	return false
}

func isAny(word, terms string) bool { return mentions([]string{word}, terms) }
