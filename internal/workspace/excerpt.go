package workspace

import (
	"bytes"
	"sort"
	"strings"
)

const (
	fileHeader = "diff --git "
	cutNote    = "[… the rest of this file's change is left out …]\n"
	// leastShare is the smallest part of a file's patch that is worth showing.
	leastShare = 600
)

// An excerpt keeps at most limit bytes of a patch of any length, shared evenly among its files.
type excerpt struct {
	limit int
	files []filePatch
	size  int
	// share is what one file may keep, once the limit has been passed.
	share int
	// full says that further files get nothing.
	full bool
	line []byte
}

type filePatch struct {
	text []byte
	cut  bool
}

func (e *excerpt) add(p []byte) {
	for piece := range bytes.Lines(p) {
		// A line over the limit will not be shown, so its start is enough.
		if len(e.line) <= max(e.limit, len(fileHeader)) {
			e.line = append(e.line, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			e.addLine(e.line)
			e.line = e.line[:0]
		}
	}
}

func (e *excerpt) addLine(line []byte) {
	if e.full {
		return
	}
	if len(e.files) == 0 || bytes.HasPrefix(line, []byte(fileHeader)) {
		e.files = append(e.files, filePatch{})
	}
	file := &e.files[len(e.files)-1]
	if file.cut = file.cut || len(file.text)+len(line) > e.allowance(); file.cut {
		return
	}
	file.text = append(file.text, line...)
	if e.size += len(line); e.size > 2*e.limit {
		e.shrink()
	}
}

func (e *excerpt) allowance() int {
	if e.share == 0 {
		return e.limit
	}
	return e.share
}

// shrink finds the largest share at which all files fit, and drops the last files if that is too small.
func (e *excerpt) shrink() {
	tooBig := sort.Search(e.allowance()+1, func(share int) bool {
		total := 0
		for _, file := range e.files {
			if total += min(len(file.text), share); file.cut || len(file.text) > share {
				total += len(cutNote)
			}
		}
		return total > e.limit
	})
	e.share, e.size = max(tooBig-1, min(leastShare, e.limit-len(cutNote)), 1), 0
	room := e.limit
	for i := range e.files {
		file := &e.files[i]
		if len(file.text) > e.share {
			end := bytes.LastIndexByte(file.text[:e.share], '\n') + 1
			file.text, file.cut = bytes.Clone(file.text[:end]), true
		}
		if room -= len(file.text) + len(file.note()); room < 0 {
			e.files, e.full = e.files[:i], true
			return
		}
		e.size += len(file.text)
	}
}

func (f filePatch) note() string {
	if f.cut {
		return cutNote
	}
	return ""
}

func (e *excerpt) finish() (patch string, cut bool) {
	for _, file := range e.files {
		cut = cut || file.cut
	}
	if cut = cut || e.full || e.size > e.limit; cut {
		e.shrink()
	}
	var out strings.Builder
	for _, file := range e.files {
		out.Write(file.text)
		out.WriteString(file.note())
	}
	return out.String(), cut
}
