package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leopold/internal/text"
)

const (
	excerptLimit = 10 << 10
	// The start and the end are sure of this much room. The end gets more, since that is where tools sum up.
	startRoom = 1 << 10
	endRoom   = 2 << 10
	// excerptLine is the longest line in an excerpt that is not the whole output.
	excerptLine = 600
	// detailLines is how many lines after a failure's name are taken to explain it.
	detailLines = 12
	// gapRoom is set aside for each note of lines left out.
	gapRoom = 32
)

// A numberedLine is a line of output with its place there.
type numberedLine struct {
	number int
	text   string
}

// A shortlist is some of the output's lines: a little more than an excerpt could hold.
type shortlist struct {
	lines []numberedLine
	size  int
}

// addIfRoom makes the list one of the first lines of some kind.
func (s *shortlist) addIfRoom(line numberedLine) {
	if s.size <= excerptLimit {
		s.lines = append(s.lines, line)
		s.size += len(line.text) + 1
	}
}

// addAndShift makes the list one of the last lines.
func (s *shortlist) addAndShift(line numberedLine) {
	s.lines = append(s.lines, line)
	s.size += len(line.text) + 1
	for s.size > excerptLimit && len(s.lines) > 1 {
		s.size -= len(s.lines[0].text) + 1
		s.lines = s.lines[1:]
	}
}

// An excerpt chooses the lines of an output that are most worth reading.
type excerpt struct {
	// lines and size count the whole output.
	lines, size int
	// unterminated says that the last line had no line feed.
	unterminated bool

	start, end shortlist
	// names identify failures, troubles speak of one, and details follow either.
	names, troubles, details shortlist
	// detailsUntil is the number of the last line that counts as a detail.
	detailsUntil int
}

func (e *excerpt) add(content string, isFailure bool) {
	e.lines++
	e.size += len(content) + 1
	e.start.addIfRoom(numberedLine{e.lines, content})

	line := numberedLine{e.lines, text.MaskAndClip(content, excerptLine)}
	e.end.addAndShift(line)
	switch {
	case isFailure:
		e.names.addIfRoom(line)
		e.detailsUntil = e.lines + detailLines
	case e.troubles.size <= excerptLimit && speaksOfTrouble(content) && !isPass(content):
		e.troubles.addIfRoom(line)
		e.detailsUntil = max(e.detailsUntil, e.lines+detailLines/4)
	case e.lines <= e.detailsUntil:
		e.details.addIfRoom(line)
	}
}

func (e *excerpt) String() string {
	chosen := e.choose()

	var out strings.Builder
	previous := 0
	for _, number := range slices.Sorted(maps.Keys(chosen)) {
		if missing := number - previous - 1; missing > 0 {
			fmt.Fprintf(&out, "[… %s left out …]\n", text.Count(missing, "line"))
		}
		out.WriteString(chosen[number] + "\n")
		previous = number
	}

	if e.unterminated {
		return strings.TrimSuffix(out.String(), "\n")
	}
	return out.String()
}

// choose returns the excerpt's lines by their numbers.
func (e *excerpt) choose() selection {
	chosen := selection{}
	if e.size <= excerptLimit {
		for _, line := range e.start.lines {
			chosen[line.number] = line.text
		}
		return chosen
	}

	lastFirst := slices.Clone(e.end.lines)
	slices.Reverse(lastFirst)

	room := excerptLimit
	room -= chosen.take(lastFirst, endRoom)
	room -= chosen.take(e.start.lines, startRoom)
	room -= chosen.take(e.names.lines, room*3/4)
	room -= chosen.take(e.troubles.lines, room/2)
	for _, lines := range [][]numberedLine{e.names.lines, e.details.lines, e.troubles.lines, lastFirst} {
		room -= chosen.take(lines, room)
	}
	return chosen
}

// A selection is lines of output by their numbers.
type selection map[int]string

// take adds lines until one does not fit, and returns how much room they took.
func (s selection) take(lines []numberedLine, room int) (taken int) {
	for _, line := range lines {
		if s.has(line.number) {
			continue
		}

		content := text.MaskAndClip(line.text, excerptLine)
		cost := len(content) + 1
		if !s.has(line.number-1) && !s.has(line.number+1) {
			cost += gapRoom
		}
		if taken+cost > room {
			break
		}
		s[line.number] = content
		taken += cost
	}
	return taken
}

func (s selection) has(number int) bool {
	_, ok := s[number]
	return ok
}
