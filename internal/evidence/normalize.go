package evidence

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/text"
)

// failureWidth is the length of the longest failure, in characters.
const failureWidth = 240

// A rewrite takes out of a line something that differs from run to run.
type rewrite struct {
	pattern     func() *regexp.Regexp
	replacement string
}

const duration = `(?:\d+(?:\.\d+)? ?(?:[nuµm]?s|h|m|min|secs?|seconds?|minutes?|milliseconds?))+\b`

// rewrites apply to every failure, in order.
var rewrites = []rewrite{
	{lazy.Regexp(`(^|[^\w.])(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm)/[^\s'"),:]*`), "$1<tmp>"},
	{lazy.Regexp(`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d+|\d+ \w{3})\b`), "<date>"},
	{lazy.Regexp(`\b\d{4}[-/]\d\d[-/]\d\d(?:T|\b)`), "<date> "},
	{lazy.Regexp(`\b\d\d?[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d| [AP]M)?`), "<time>"},
	{lazy.Regexp(`\b(?:0x[[:xdigit:]]{4,}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})\b`), "<id>"},
	// Some runners give a test's time only when it is long.
	{lazy.Regexp(`[(\[] *` + duration + `[)\]]|\s` + duration), ""},
	{lazy.Regexp(`(\.[A-Za-z]\w*|[Mm]akefile)(?::\d+(?::\d+)?|\(\d+,\d+\))`), "$1"},
	{lazy.Regexp(`(?i)\b(seed|pid|port|localhost|127\.0\.0\.1)[ :=]+-?\d+`), "$1 N"},
}

// countRewrites apply to all but a test's name.
var countRewrites = []rewrite{
	{lazy.Regexp(`\b\d+(?:[.,]\d+)*(?:[kKMG]i?B|[nuµm]?s)?\b`), "N"},
	{lazy.Regexp(`\b(N (?:\w+ )?(?:error|warning|failure|problem|issue|file|test|check|line|item))s\b`), "$1"},
}

// hash matches what may be a commit's id or the like. It is one if it has a digit.
var hash = lazy.Regexp(`\b[0-9a-f]{7,}\b`)

// A normalizer makes the same failure read the same in any run and any working tree.
type normalizer struct{ paths *strings.Replacer }

func newNormalizer(tops []string) normalizer {
	var dirs []string
	for _, top := range tops {
		dirs = append(dirs, filepath.Clean(top))
		if resolved, err := filepath.EvalSymlinks(top); err == nil {
			dirs = append(dirs, resolved) // On macOS, /tmp and /var are links.
		}
	}
	// A lane may lie inside the checkout.
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	var pairs []string
	for _, dir := range dirs {
		if len(dir) > 1 {
			pairs = append(pairs, dir+"/", "", dir, ".")
		}
	}
	pairs = append(pairs, filepath.Clean(os.TempDir())+"/", "/tmp/")
	return normalizer{strings.NewReplacer(pairs...)}
}

func (n normalizer) normalize(failure string, role role) string {
	// Masking comes first: a credential whose digits are gone would no longer be recognized.
	failure = applyAll(rewrites, n.paths.Replace(text.Mask(failure)))
	failure = hash().ReplaceAllStringFunc(failure, func(word string) string {
		switch {
		case !strings.ContainsAny(word, "0123456789"):
			return word
		case role != testName:
			return "N" // As a hash that happens to be all digits would be.
		default:
			return "<id>"
		}
	})

	if role != testName {
		failure = applyAll(countRewrites, failure)
	}
	return text.Line(failure, failureWidth)
}

func applyAll(rewrites []rewrite, line string) string {
	for _, r := range rewrites {
		line = r.pattern().ReplaceAllString(line, r.replacement)
	}
	return line
}
