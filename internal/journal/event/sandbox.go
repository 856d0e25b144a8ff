package event

import "leopold/internal/journal"

// Sandboxed says that `sandbox: auto` has come out as on. If it comes out as off, a Warning says why.
func Sandboxed() journal.Event { return journal.Event{Name: journal.Sandboxed} }
