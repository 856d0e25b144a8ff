package plan

import (
	"slices"
	"strings"
)

// An entry is a box or an item, as far as telling it from others goes.
type entry struct {
	digest, title string
	done          bool
}

// An alignment pairs the entries of a file before an edit with those after it.
type alignment struct {
	before, after []entry
	forward, back []int // from before to after, and from after to before
}

// align returns, for each entry of after, the entry of before that it is or that it rewords, or none.
func align(before, after []entry) []int {
	a := &alignment{before, after, slices.Repeat([]int{none}, len(before)), slices.Repeat([]int{none}, len(after))}
	// The same text, as many times as before: each occurrence is itself.
	a.group(func(e entry, _ int) likeness { return likeness{text: e.digest} }, a.pairIfEven)
	// A twin came or went. Counting occurrences could now hand a tick to the wrong one, so neighbours and marks decide.
	a.group(func(e entry, above int) likeness { return likeness{e.digest, above, e.done} }, a.pairInOrder)
	a.group(func(e entry, _ int) likeness { return likeness{text: e.digest, done: e.done} }, a.pairInOrder)
	a.group(func(e entry, _ int) likeness { return likeness{text: e.digest} }, a.pairInOrder)
	// What is left was reworded, if it has the same first line or stands in the same place.
	a.group(func(e entry, _ int) likeness { return likeness{text: e.title} }, a.pairIfEven)
	a.group(func(_ entry, above int) likeness { return likeness{above: above} }, a.pairSimilar)
	return a.back
}

// A likeness is what entries must share to be paired.
type likeness struct {
	text  string
	above int // the nearest paired entry above, as a position in before
	done  bool
}

// group sorts the unpaired entries of both sides by likeness, and offers each group to pair.
func (a *alignment) group(like func(e entry, above int) likeness, pair func(before, after []int)) {
	before, after := map[likeness][]int{}, map[likeness][]int{}
	above := none
	for i, e := range a.before {
		if a.forward[i] != none {
			above = i
		} else {
			key := like(e, above)
			before[key] = append(before[key], i)
		}
	}
	above = none
	for i, e := range a.after {
		if a.back[i] != none {
			above = a.back[i]
		} else {
			key := like(e, above)
			after[key] = append(after[key], i)
		}
	}
	for key := range before {
		pair(before[key], after[key])
	}
}

func (a *alignment) pairInOrder(before, after []int) {
	for i := range min(len(before), len(after)) {
		a.forward[before[i]], a.back[after[i]] = after[i], before[i]
	}
}

func (a *alignment) pairIfEven(before, after []int) {
	if len(before) == len(after) {
		a.pairInOrder(before, after)
	}
}

// maxComparisons keeps a wholesale rewrite from taking quadratic time. Nothing in one counts as reworded.
const maxComparisons = 1024

func (a *alignment) pairSimilar(before, after []int) {
	if len(before) == len(after) || len(before)*len(after) > maxComparisons {
		a.pairIfEven(before, after)
		return
	}
	closest := func(to entry, among []entry, positions []int) int {
		best, score := none, 0.5
		for _, i := range positions {
			if s := similarity(to.title, among[i].title); s > score {
				best, score = i, s
			}
		}
		return best
	}
	for _, old := range before {
		if i := closest(a.before[old], a.after, after); i != none && closest(a.after[i], a.before, before) == old {
			a.forward[old], a.back[i] = i, old
		}
	}
}

// similarity is the share of their words that two titles have in common, from 0 to 1.
func similarity(a, b string) float64 {
	left, right := strings.Fields(strings.ToLower(a)), strings.Fields(strings.ToLower(b))
	unmatched, shared := map[string]int{}, 0
	for _, word := range left {
		unmatched[word]++
	}
	for _, word := range right {
		if unmatched[word] > 0 {
			unmatched[word]--
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(left)+len(right), 1))
}
