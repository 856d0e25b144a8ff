package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"

	"leopold/internal/plan"
)

// End is the position after the latest event.
const End Position = math.MaxInt64

// A Filter chooses events: those of one Item, or with none of any, whose name is Wanted.
type Filter struct {
	Item   plan.ID
	Wanted func(Name) bool
}

// A PlacedEvent is an event, and where it is.
type PlacedEvent struct {
	Event
	At Position
}

// Latest returns up to most events from before a position, the newest first. It reads only as far back as it must,
// whatever Read has read, and may be called while Read is.
func (r *Reader) Latest(before Position, most int, filter Filter) ([]PlacedEvent, error) {
	var archived Position
	if info, err := os.Stat(r.archive); err == nil {
		archived = Position(info.Size())
	}

	var found []PlacedEvent
	search := func(path string, start Position) error {
		return readLinesBackward(path, int64(before-start), func(line []byte, offset int64) bool {
			if e, ok := filter.match(line); ok {
				found = append(found, PlacedEvent{e, start + Position(offset)})
			}
			return len(found) < most
		})
	}

	err := search(r.path, archived)
	if err == nil && archived > 0 && len(found) < most {
		err = search(r.archive, 0)
	}
	return found, err
}

// match decodes a line only if its bytes leave the answer open, since decoding is most of the time that reading takes.
func (f Filter) match(line []byte) (Event, bool) {
	if !bytes.Contains(line, []byte(f.Item)) {
		return Event{}, false
	}
	if _, rest, found := bytes.Cut(line, []byte(`"event":"`)); found {
		if name, _, _ := bytes.Cut(rest, []byte(`"`)); !f.Wanted(Name(name)) {
			return Event{}, false
		}
	}

	e, ok := decodeEvent(line)
	return e, ok && f.Wanted(e.Name) && (f.Item == "" || e.ID == f.Item)
}

// readLinesBackward calls each with the whole lines before end, the last first, for as long as it returns true.
// A missing file has no lines.
func readLinesBackward(path string, end int64, each func(line []byte, offset int64) bool) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}

	// pending is what has been read from start on, and has not been passed to each.
	var pending []byte
	ended := false
	for start := min(end, info.Size()); start > 0; {
		chunk := make([]byte, min(max(64<<10, int64(len(pending))), start))
		start -= int64(len(chunk))
		if _, err := file.ReadAt(chunk, start); err != nil {
			return err
		}
		pending = append(chunk, pending...)

		for i := bytes.LastIndexByte(pending, '\n'); i >= 0; i = bytes.LastIndexByte(pending, '\n') {
			// What follows the last line feed is still being written.
			if ended && !each(pending[i+1:], start+int64(i+1)) {
				return nil
			}
			ended = true
			pending = pending[:i]
		}
	}

	if ended {
		each(pending, 0)
	}
	return nil
}
