package dashboard

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"leopold/internal/changes"
	"leopold/internal/lazy"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// patchLimit is about 100,000 lines. Past it the longest files are cut first.
	patchLimit = 6 << 20
	lineLimit  = 4 << 10
)

// A change is an item's own diff, as `leopold diff` prints it.
type change struct {
	Files []changedFile `json:"files"`
}

type changedFile struct {
	workspace.Change
	Hunks []hunk `json:"hunks,omitempty"`
	// Cut says that it has lines which are not in Hunks.
	Cut bool `json:"cut,omitempty"`
}

// A hunk is a run of lines that begins at line Old of the file as it was, and at New as it is.
type hunk struct {
	Old     int    `json:"old"`
	New     int    `json:"new"`
	Heading string `json:"heading"`
	// Lines begin with their sign, as in a patch.
	Lines []string `json:"lines"`
}

var hunkHeader = lazy.Regexp(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)`)

func (d *Dashboard) diff(r *http.Request) (change, error) {
	item, found := d.hub.mission().Item(plan.ID(r.PathValue("id")))
	if !found {
		return change{}, errNoSuchItem
	}
	id := item.ID
	if item.Finish != nil {
		id = item.Finish.Entry.ID // The records know a reworded item by its old words.
	}

	records, err := changes.Open(r.Context(), d.project, d.project.Root)
	if err != nil {
		return change{}, fmt.Errorf("open the records: %w", err)
	}
	diff, err := records.Diff(r.Context(), id, patchLimit)
	return changeOf(diff), err
}

func changeOf(diff workspace.Diff) change {
	var visible strings.Builder
	_, _ = io.WriteString(&changes.TerminalWriter{Out: &visible}, diff.Patch) // A strings.Builder never fails.
	hunks := parseHunks(visible.String())

	shown := change{Files: make([]changedFile, len(diff.Files))}
	for i, changed := range diff.Files {
		file := &shown.Files[i]
		file.Change = changed
		file.Path = text.Safe(changed.Path)
		file.From = text.Safe(changed.From)
		if i < len(hunks) {
			file.Hunks = hunks[i]
		}

		missing := changed.Added + changed.Removed
		for h := range file.Hunks {
			missing -= file.Hunks[h].changedLines()
			file.Hunks[h].mask()
		}
		file.Cut = diff.Cut && missing > 0
	}
	return shown
}

// parseHunks returns those of each file in a patch.
func parseHunks(patch string) (files [][]hunk) {
	var header string
	var open *hunk
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			// A file that becomes a link is there twice: once deleted and once added.
			if line != header {
				files = append(files, nil)
			}
			header = line
			open = nil
		case strings.HasPrefix(line, "@@") && files != nil:
			if match := hunkHeader().FindStringSubmatch(line); match != nil {
				hunks := &files[len(files)-1]
				*hunks = append(*hunks, hunk{Heading: text.Mask(match[3]), Lines: []string{}})
				open = &(*hunks)[len(*hunks)-1]
				open.Old, _ = strconv.Atoi(match[1]) // These are digits.
				open.New, _ = strconv.Atoi(match[2])
			}
		case open == nil:
		case line == "":
			open.Lines = append(open.Lines, " ") // With diff.suppressBlankEmpty, git leaves that sign out.
		case strings.ContainsRune(`+- \`, rune(line[0])):
			open.Lines = append(open.Lines, line)
		}
	}
	return files
}

func (h *hunk) changedLines() (count int) {
	for _, line := range h.Lines {
		if line[0] == '+' || line[0] == '-' {
			count++
		}
	}
	return count
}

// mask hides credentials, and shortens lines that no screen could hold.
func (h *hunk) mask() {
	code := make([]string, len(h.Lines))
	for i, line := range h.Lines {
		code[i] = line[1:]
	}

	for i, safe := range text.MaskLines(code) {
		if len(safe) > lineLimit {
			safe = strings.ReplaceAll(text.Clip(safe, lineLimit), "\n", " ")
		}
		h.Lines[i] = h.Lines[i][:1] + safe
	}
}
