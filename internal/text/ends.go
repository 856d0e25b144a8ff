package text

import "strings"

// Ends is a writer that keeps the head and the tail of a stream of any length.
// The tail gets three quarters of the room, because that is where tools sum up.
type Ends struct {
	// Limit is the number of bytes to keep.
	Limit int

	head, tail []byte
	written    int64
}

// Write never fails.
func (e *Ends) Write(p []byte) (int, error) {
	e.written += int64(len(p))
	room := min(e.Limit/4-len(e.head), len(p))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)

	// Trimming only now and then keeps many small writes cheap.
	if len(e.tail) > 2*e.Limit {
		e.tail = append(e.tail[:0], e.keptTail()...)
	}
	return len(p), nil
}

func (e *Ends) keptTail() []byte {
	return e.tail[max(len(e.tail)-(e.Limit-len(e.head)), 0):]
}

// String returns what was kept, with a note where the middle is missing.
func (e *Ends) String() string {
	middle := ""
	if missing := e.written - int64(len(e.head)+len(e.keptTail())); missing > 0 {
		middle = gap(missing)
	}
	return strings.ToValidUTF8(string(e.head)+middle+string(e.keptTail()), "\uFFFD")
}
