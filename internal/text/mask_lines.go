package text

import "strings"

// MaskLines is Mask for lines whose numbers matter. A secret of many lines leaves as many, each masked.
func MaskLines(lines []string) []string {
	whole := strings.Join(lines, "\n")
	if strings.Contains(whole, "PRIVATE KEY") {
		whole = privateKey.pattern().ReplaceAllStringFunc(whole, func(match string) string {
			return masked + strings.Repeat("\n"+masked, strings.Count(match, "\n"))
		})
	}

	// A line at a time, the slow patterns are tried only on the few lines that hint at them.
	safe := make([]string, 0, len(lines))
	for line := range strings.SplitSeq(whole, "\n") {
		safe = append(safe, Mask(line))
	}
	return safe[:len(lines)]
}
