package text

import "strings"

// Headline is Line for a title. One that is too long ends with its last whole clause that fits, if it has one.
func Headline(s string, width int) string {
	whole := Line(s, len(s))
	clipped := Line(s, width)
	if clipped == whole {
		return whole
	}

	// Anything shorter is a label, such as "Step 2", and says too little.
	const shortest = 20
	for end := len(clipped) - len("…"); end >= shortest; end-- {
		if endsClause(whole[:end], whole[end:]) {
			return whole[:end]
		}
	}
	return clipped
}

func endsClause(before, after string) bool {
	isOpen := strings.Count(before, "`")%2 == 1 || strings.Count(before, `"`)%2 == 1 ||
		strings.Count(before, "(") > strings.Count(before, ")")
	lastWord := before[strings.LastIndexByte(before, ' ')+1:]

	switch {
	case isOpen:
		return false
	case strings.HasPrefix(after, ". "):
		return len(lastWord) > len("e.g") // A shorter word may be an abbreviation.
	default:
		return strings.HasPrefix(after, ": ") || strings.HasPrefix(after, "; ") || strings.HasPrefix(after, " — ")
	}
}
