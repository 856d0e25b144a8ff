package workspace

import (
	"bytes"
	"slices"
	"sort"
	"strings"
)

const (
	fileHeader = "diff --git "
	cutNote    = "[… the rest of this file's change is left out …]\n"
	// minShare is the smallest part of a file's patch that is worth showing.
	minShare = 600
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
	// line is the start of a line whose end has not come yet.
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
	if file.cut || len(file.text)+len(line) > e.allowance() {
		file.cut = true
		return
	}
	file.text = append(file.text, line...)

	// Shrinking reads every file, so it waits until there is much to drop.
	e.size += len(line)
	if e.size > 2*e.limit {
		e.shrink()
	}
}

func (e *excerpt) allowance() int {
	if e.share == 0 {
		return e.limit
	}
	return e.share
}

// shrink cuts each file to the largest share at which all fit. If that is too small, it drops the last files.
func (e *excerpt) shrink() {
	tooBig := sort.Search(e.allowance()+1, func(share int) bool { return e.sizeAt(share) > e.limit })
	e.share = max(tooBig-1, min(minShare, e.limit-len(cutNote)), 1)

	e.size = 0
	room := e.limit
	for i := range e.files {
		file := &e.files[i]
		if len(file.text) > e.share {
			end := bytes.LastIndexByte(file.text[:e.share], '\n') + 1
			file.text = bytes.Clone(file.text[:end])
			file.cut = true
		}

		room -= len(file.text) + len(file.note())
		if room < 0 {
			e.files = e.files[:i]
			e.full = true
			return
		}
		e.size += len(file.text)
	}
}

// sizeAt returns how long the excerpt would be if each file kept at most share bytes.
func (e *excerpt) sizeAt(share int) int {
	size := 0
	for _, file := range e.files {
		size += min(len(file.text), share)
		if file.cut || len(file.text) > share {
			size += len(cutNote)
		}
	}
	return size
}

func (f filePatch) note() string {
	if f.cut {
		return cutNote
	}
	return ""
}

func (e *excerpt) finish() (patch string, cut bool) {
	cut = e.full || e.size > e.limit || slices.ContainsFunc(e.files, func(file filePatch) bool { return file.cut })
	if cut {
		e.shrink()
	}

	var out strings.Builder
	for _, file := range e.files {
		out.Write(file.text)
		out.WriteString(file.note())
	}
	return out.String(), cut
}
