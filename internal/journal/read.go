package journal

// ReadEvents calls each with the events in the file at path from offset on, and returns the offset to go on from.
// It passes over lines that are not events, and leaves a line that is still being written for the next call.
func ReadEvents(path string, offset int64, each func(Event)) (int64, error) {
	return readLines(path, offset, func(line []byte) {
		if e, ok := decodeEvent(line); ok {
			each(e)
		}
	})
}
