package plan

import (
	"slices"
	"strings"
)

// An entry is what alignment needs to know of a box or an item.
type entry struct {
	digest, title string
	done          bool
}

// An alignment pairs the entries of a file before an edit with those after it.
type alignment struct {
	before, after []entry
	forward, back []int // from before to after, and from after to before
}

// align returns, for each entry of after, the position in before of the same entry or the one that it rewords.
// A new entry gets none.
func align(before, after []entry) []int {
	a := &alignment{
		before:  before,
		after:   after,
		forward: slices.Repeat([]int{none}, len(before)),
		back:    slices.Repeat([]int{none}, len(after)),
	}

	// A text that occurs as often as before is paired occurrence by occurrence.
	a.group(func(e entry, _ int) matchKey { return matchKey{text: e.digest} }, a.pairIfSameCount)

	// A duplicate was added or removed. Counting could hand a tick to the wrong one, so neighbours and marks decide.
	a.group(func(e entry, above int) matchKey { return matchKey{e.digest, above, e.done} }, a.pairInOrder)
	a.group(func(e entry, _ int) matchKey { return matchKey{text: e.digest, done: e.done} }, a.pairInOrder)
	a.group(func(e entry, _ int) matchKey { return matchKey{text: e.digest} }, a.pairInOrder)

	// What is left was reworded, if it has the same first line or stands in the same place.
	a.group(func(e entry, _ int) matchKey { return matchKey{text: e.title} }, a.pairIfSameCount)
	a.group(func(_ entry, above int) matchKey { return matchKey{above: above} }, a.pairSimilar)
	return a.back
}

// A matchKey is what entries must share to be paired.
type matchKey struct {
	text  string
	above int // the nearest paired entry above, as a position in before
	done  bool
}

// group sorts the unpaired entries of both sides by matchKey, and offers each group to pair.
func (a *alignment) group(keyOf func(e entry, above int) matchKey, pair func(before, after []int)) {
	before := map[matchKey][]int{}
	above := none
	for i, e := range a.before {
		if a.forward[i] != none {
			above = i
		} else {
			key := keyOf(e, above)
			before[key] = append(before[key], i)
		}
	}

	after := map[matchKey][]int{}
	above = none
	for i, e := range a.after {
		if a.back[i] != none {
			above = a.back[i]
		} else {
			key := keyOf(e, above)
			after[key] = append(after[key], i)
		}
	}

	for key := range before {
		pair(before[key], after[key])
	}
}

func (a *alignment) pair(before, after int) {
	a.forward[before] = after
	a.back[after] = before
}

func (a *alignment) pairInOrder(before, after []int) {
	for i := range min(len(before), len(after)) {
		a.pair(before[i], after[i])
	}
}

func (a *alignment) pairIfSameCount(before, after []int) {
	if len(before) == len(after) {
		a.pairInOrder(before, after)
	}
}

// maxComparisons keeps a wholesale rewrite from taking quadratic time. Nothing in one counts as reworded.
const maxComparisons = 1024

// pairSimilar pairs entries in order if their count is unchanged, and otherwise those that are each other's closest.
func (a *alignment) pairSimilar(before, after []int) {
	if len(before) == len(after) || len(before)*len(after) > maxComparisons {
		a.pairIfSameCount(before, after)
		return
	}

	for _, old := range before {
		i := closest(a.before[old], a.after, after)
		if i != none && closest(a.after[i], a.before, before) == old {
			a.pair(old, i)
		}
	}
}

// closest returns which of the positions in among has the title most similar to that of e.
// It returns none unless they share more than half of their words.
func closest(e entry, among []entry, positions []int) int {
	best := none
	bestScore := 0.5
	for _, i := range positions {
		if score := similarity(e.title, among[i].title); score > bestScore {
			best = i
			bestScore = score
		}
	}
	return best
}

// similarity is the share of their words that two titles have in common, from 0 to 1.
func similarity(a, b string) float64 {
	left := strings.Fields(strings.ToLower(a))
	right := strings.Fields(strings.ToLower(b))

	unmatched := map[string]int{}
	for _, word := range left {
		unmatched[word]++
	}

	shared := 0
	for _, word := range right {
		if unmatched[word] > 0 {
			unmatched[word]--
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(left)+len(right), 1))
}
