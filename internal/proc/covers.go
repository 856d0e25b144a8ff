package proc

import "slices"

// Covers reports whether a sweep of the mark would end the process.
func (m Mark) Covers(pid int) bool {
	return m.valid() && slices.Contains(withDescendants(slices.Concat(own.descendants(m), carriers(m))), Identify(pid))
}

// WithVariable returns the processes that have a variable in their environment, and all that descend from them.
func WithVariable(name, value string) []Identity {
	return withDescendants(carriers(Mark(name + "=" + value + "\x00")))
}
