package journal

import (
	"bufio"
	"io"
	"io/fs"
	"math"
	"os"

	"leopold/internal/project"
)

// ReadEvents calls each with the events in the file at path from offset on, and returns the offset to go on from.
// It passes over lines that are not events, and leaves a line that is still being written for the next call.
func ReadEvents(path string, offset int64, each func(Event)) (int64, error) {
	return scanEvents(path, offset, func(e *Event, _ int64) { each(*e) })
}

// scanEvents gives each event with the offset of its line. The event is valid only during the call.
func scanEvents(path string, offset int64, each func(*Event, int64)) (int64, error) {
	return readLines(path, offset, func(line []byte) {
		if e, ok := decodeEvent(line); ok {
			each(&e, offset)
		}
		offset += int64(len(line)) + 1
	})
}

// A Position is where a Reader found an event.
type Position int64

// A Reader follows the events of the latest run, in events.jsonl or in the archive that they moved to.
// Earlier runs come first if they share its file.
type Reader struct {
	// archive is read to its end before path, whose positions go on from archived.
	archive, path    string
	archived, offset int64
	file             fs.FileInfo
}

// NewReader returns a reader that has read nothing yet.
func NewReader(p project.Project) *Reader {
	paths := p.MissionPaths(project.Events)
	r := &Reader{path: paths[len(paths)-1]}
	if first, _ := eventsAt(r.path, []int64{0}); len(paths) > 1 && (len(first) == 0 || first[0].Name != RunStart) {
		r.archive = paths[len(paths)-2]
	}
	return r
}

// Stale reports whether events.jsonl has been moved, replaced or cut since it was read. A new Reader then starts again.
func (r *Reader) Stale() bool {
	now, err := os.Stat(r.path)
	return r.file != nil && (err != nil || !os.SameFile(r.file, now) || now.Size() < r.offset)
}

// Read calls each with the events that are new since the last call. The event is valid only during the call.
func (r *Reader) Read(each func(*Event, Position)) (err error) {
	if r.archive != "" && r.archived == 0 && r.offset == 0 {
		if r.archived, err = scanEvents(r.archive, 0, func(e *Event, at int64) { each(e, Position(at)) }); err != nil {
			return err
		}
	}

	if r.file == nil {
		r.file, _ = os.Stat(r.path)
	}
	if r.file == nil {
		return nil // It appears with the first run.
	}

	offset, err := scanEvents(r.path, r.offset, func(e *Event, at int64) { each(e, Position(r.archived+at)) })
	r.offset = max(r.offset, offset)
	return err
}

// At reads again the events at positions that Read gave, which are in order.
func (r *Reader) At(positions []Position) ([]Event, error) {
	var archived, current []int64
	for _, at := range positions {
		if int64(at) < r.archived {
			archived = append(archived, int64(at))
		} else {
			current = append(current, int64(at)-r.archived)
		}
	}

	early, err := eventsAt(r.archive, archived)
	if err != nil {
		return nil, err
	}
	late, err := eventsAt(r.path, current)
	return append(early, late...), err
}

func eventsAt(path string, offsets []int64) ([]Event, error) {
	if len(offsets) == 0 {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	events := make([]Event, len(offsets))
	reader := bufio.NewReader(nil)
	for i, offset := range offsets {
		reader.Reset(io.NewSectionReader(file, offset, math.MaxInt64-offset))
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		events[i], _ = decodeEvent(line)
	}
	return events, nil
}

// RecentEvents returns the last stretch of events.jsonl, in a time that does not depend on its length.
func RecentEvents(p project.Project) ([]Event, error) { return LastEvents(p, 64<<10) }

// LastEvents returns the events in the last stretch bytes of the log.
func LastEvents(p project.Project, stretch int64) ([]Event, error) {
	var events []Event
	var from int64
	if info, err := os.Stat(p.Path(project.Events)); err == nil {
		from = max(info.Size()-stretch, 0)
	}
	// The line that is entered midway is no event, and so is passed over.
	_, err := ReadEvents(p.Path(project.Events), from, func(e Event) { events = append(events, e) })
	return events, err
}
