package evidence

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/text"
)

const (
	// maxFailures is how many failures are listed. The rest are counted.
	maxFailures = 1000
	// maxNewFailures is how many new ones are named.
	maxNewFailures = 40
	// maxUnrecognized is how many of its last lines stand for an output that names no failure in a known way.
	maxUnrecognized = 4000
	// failureLine is how much of a line can identify a failure.
	failureLine = 500
	// maxSources bounds the number of programs whose lines are told apart by their prefixes.
	maxSources = 256

	unlistedFormat = "[… %d more …]"
)

// A failureLog finds the failures in an output, line by line.
//
// A tool that itemizes its failures, as test runners, compilers and linters do, is taken at its word: its entries
// and their messages count. Of any other tool, every line counts that is not plainly harmless.
type failureLog struct {
	normalizer normalizer
	// sources has the context of each program whose lines come with a prefix, and under "" that of the rest.
	sources map[string]*source

	found    failureList
	itemized bool
	// unrecognized has the latest other lines, until the output turns out to be itemized.
	unrecognized []string
}

// A source is what one program has printed that its next lines may depend on.
type source struct {
	previous string
	// file is the last line that was only a path, as linters head their findings.
	file string
	// inFailure says that a failure has been named, and nothing that passed since.
	inFailure bool
}

// add reads a line, and reports whether it identifies a failure.
func (f *failureLog) add(line string) bool {
	if len(line) > failureLine {
		line = strings.Clone(strings.ToValidUTF8(line[:failureLine], ""))
	}
	prefix, rest := splitPrefix(line)
	if strings.TrimSpace(rest) == "" {
		return false
	}

	from := f.source(prefix)
	failure, matched := recognize(line, "", *from)
	if matched == nil && prefix != "" {
		failure, matched = recognize(rest, prefix, *from)
	}
	from.previous = rest
	if isPath(rest) {
		from.file = rest
	}

	if from.inFailure && isPass(line) {
		from.inFailure = false
	}
	if matched == nil || isPass(line) || isTally(line) {
		f.keepUnrecognized(line)
		return false
	}
	f.found.add(f.normalizer.normalize(failure, matched.role))
	if matched.role != alarm {
		from.inFailure = true
		f.itemized = true
		f.unrecognized = nil
	}
	return true
}

func (f *failureLog) source(prefix string) *source {
	if f.sources[prefix] == nil {
		if f.sources == nil || len(f.sources) >= maxSources {
			f.sources = map[string]*source{}
		}
		f.sources[prefix] = &source{}
	}
	return f.sources[prefix]
}

func (f *failureLog) keepUnrecognized(line string) {
	if f.itemized {
		return
	}

	f.unrecognized = append(f.unrecognized, line)
	if len(f.unrecognized) > maxUnrecognized {
		f.unrecognized = f.unrecognized[1:]
	}
}

func (f *failureLog) list() []string {
	all := failureList{slices.Clone(f.found.lines), f.found.unlisted}
	for _, line := range f.unrecognized {
		if !isHarmless(line) {
			all.add(f.normalizer.normalize(line, alarm))
		}
	}

	all.trim()
	if all.unlisted > 0 {
		return append(all.lines, fmt.Sprintf(unlistedFormat, all.unlisted))
	}
	return all.lines
}

// A failureList keeps the failures that sort first, so that which are listed does not depend on their order.
type failureList struct {
	lines    []string
	unlisted int
}

func (l *failureList) add(failure string) {
	if failure == "" {
		return
	}

	l.lines = append(l.lines, failure)
	if len(l.lines) >= 2*maxFailures {
		l.trim()
	}
}

func (l *failureList) trim() {
	slices.Sort(l.lines)
	if len(l.lines) > maxFailures {
		l.unlisted += len(l.lines) - maxFailures
		l.lines = l.lines[:maxFailures]
	}
}

// parseFailures reads what [Output.Failures] returned, to which a caller may have appended failures of its own.
func parseFailures(failures []string) (list failureList, lastListed string) {
	list.lines = failures
	if len(failures) > maxFailures {
		if _, err := fmt.Sscanf(failures[maxFailures], unlistedFormat, &list.unlisted); err == nil {
			list.lines = slices.Delete(slices.Clone(failures), maxFailures, maxFailures+1)
			return list, failures[maxFailures-1]
		}
	}
	return list, ""
}

// NewFailures returns the failures of now that before lacks, or has fewer times. It names a few dozen at most.
func NewFailures(before, now []string) []string {
	old, lastListed := parseFailures(before)
	current, _ := parseFailures(now)
	known := map[string]int{}
	for _, failure := range old.lines {
		known[failure]++
	}

	var fresh []string
	seen := map[string]int{}
	for i, failure := range current.lines {
		seen[failure]++
		mayBeUnlisted := old.unlisted > 0 && i < maxFailures && failure >= lastListed
		switch {
		case mayBeUnlisted || seen[failure] != known[failure]+1:
		case known[failure] > 0:
			fresh = append(fresh, failure+" (more often than before)")
		default:
			fresh = append(fresh, failure)
		}
	}

	growth := len(current.lines) + current.unlisted - len(old.lines) - old.unlisted
	switch {
	case len(fresh) > maxNewFailures:
		return append(fresh[:maxNewFailures], fmt.Sprintf(unlistedFormat, len(fresh)-maxNewFailures))
	case len(fresh) == 0 && growth > 0:
		return []string{text.Count(growth, "more failure") + " than before, among too many to list"}
	default:
		return fresh
	}
}

// NewInBoth is NewFailures for a check that ran twice on the same files. If it failed no more often than before,
// what differs between the two runs is noise, such as a random value in an old failure's message.
func NewInBoth(before, first, second []string) []string {
	if len(first) != len(second) || len(second) > min(len(before), maxFailures) {
		return NewFailures(before, second)
	}

	noise := without(second, first, itself)
	return NewFailures(before, without(second, noise, itself))
}
