package plan

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"leopold/internal/markdown"
)

// WithoutRewording takes back what a formatter or a project-wide rename has done to a plan's file.
// It returns after in the words of before, but with the items that have been added, removed, moved or ticked since.
func WithoutRewording(before, after []byte) []byte {
	was := Parse("", before)
	now := Parse("", after)
	original := originals(was, now)

	sameItems := slices.EqualFunc(was.Items, now.Items, func(a, b *Item) bool { return original[b] == a })
	if !sameItems {
		return withOriginalLines(was, now, original)
	}

	restored := was
	for _, item := range now.Items {
		switch id := original[item].ID; {
		case item.Done == original[item].Done:
		case item.Done:
			restored = restored.Tick(id)
		default:
			restored = restored.Reopen(id)
		}
	}
	return restored.Source()
}

// originals maps each item of now to the item of was that it is, in the same words or in others.
func originals(was, now *Plan) map[*Item]*Item {
	original := map[*Item]*Item{}
	for _, item := range now.Items {
		if same := was.Item(item.ID); same != nil {
			original[item] = same
		}
	}

	// An item can be the rewording only of one that has gone from the same place.
	gone := strangers(was, now)
	for place, come := range strangers(now, was) {
		for _, p := range pairUp(gone[place], come, itemDifference) {
			original[come[p.after]] = gone[place][p.before]
		}
	}
	return original
}

// strangers returns the items of p that other lacks, by the nearest item before them that both have.
func strangers(p, other *Plan) map[ID][]*Item {
	found := map[ID][]*Item{}
	var place ID
	for _, item := range p.Items {
		if other.Item(item.ID) != nil {
			place = item.ID
		} else {
			found[place] = append(found[place], item)
		}
	}
	return found
}

// itemDifference takes any two finished items for alike, since nobody adds an item that is done already.
func itemDifference(a, b *Item) float64 {
	if a.Done && b.Done {
		return difference(a.Text, b.Text) * alike / 2
	}
	return difference(a.Text, b.Text)
}

// A pair is the positions of a text before and after it was reworded.
type pair struct{ before, after int }

// pairUp matches texts with their rewordings, in order. If there are as many of each and one pair is alike, all are.
func pairUp[Text any](before, after []Text, difference func(a, b Text) float64) []pair {
	var inStep []pair
	anyAlike := false
	if len(before) == len(after) {
		for i := range before {
			inStep = append(inStep, pair{i, i})
			anyAlike = anyAlike || difference(before[i], after[i]) <= alike
		}
	}
	if anyAlike {
		return inStep
	}

	// Looking only a little way ahead keeps a long plan from taking quadratic time.
	const reach = 8
	var pairs []pair
	next := 0
	for i, text := range before {
		best := -1
		least := alike
		for j := next; j < min(next+reach, len(after)); j++ {
			if d := difference(text, after[j]); d < least {
				best = j
				least = d
			}
		}

		// It may be the next text that was reworded, and this one that was removed.
		if best >= 0 && (i+1 == len(before) || least <= difference(before[i+1], after[best])) {
			pairs = append(pairs, pair{i, best})
			next = best + 1
		}
	}
	return pairs
}

const (
	// alike is the difference up to which one text may be a rewording of another.
	alike = 0.5
	// comparedRunes is how much of two texts is compared.
	comparedRunes = 200
)

// difference is 0 for equal texts, and 1 for texts with nothing in common.
func difference(a, b string) float64 {
	first := []rune(a)
	second := []rune(b)
	first = first[:min(len(first), comparedRunes)]
	second = second[:min(len(second), comparedRunes)]

	distance := levenshtein.ComputeDistance(string(first), string(second))
	return float64(distance) / float64(max(len(first), len(second), 1))
}

// withOriginalLines returns the file of now, with the lines of its reworded items as they were.
func withOriginalLines(was, now *Plan, original map[*Item]*Item) []byte {
	oldLines, oldEnds := itemLines(was)
	lines, ends := itemLines(now)

	reworded := false
	for item, old := range original {
		if old.ID == item.ID {
			continue
		}
		reworded = true
		before := oldLines[old.Line-1 : oldEnds[old]]
		after := lines[item.Line-1 : ends[item]]

		after[0] = before[0]
		for _, p := range pairUp(before[1:], after[1:], difference) {
			after[p.after+1] = before[p.before+1]
		}
	}

	if !reworded {
		return now.Source()
	}
	return []byte(strings.Join(lines, "\n"))
}

// itemLines returns the lines of a plan's file, and for each item the position after its last.
func itemLines(p *Plan) (lines []string, ends map[*Item]int) {
	lines = strings.Split(markdown.Decode(p.Source()), "\n")
	ends = map[*Item]int{}

	end := len(lines)
	for _, item := range slices.Backward(p.Items) {
		ends[item] = end
		end = item.Line - 1
	}
	return lines, ends
}
