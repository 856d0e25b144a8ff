package proc

import "slices"

// Marked returns the processes that Sweep would end, and ends none. The mark may be any entry of the environment.
func Marked(m Mark) []Identity {
	if m == "" {
		return nil
	}
	return withDescendants(slices.Concat(own.descendants(m), carriers(m)))
}
