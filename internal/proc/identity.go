package proc

import "os"

// An Identity names one process for good: a later process may be given the same id, but not the same start time.
type Identity struct {
	PID int `json:"pid"`
	// Born is the start time, in a form of the system's. It is "" for a process that had already ended.
	Born string `json:"born,omitempty"`
}

// Identify returns the identity of a live process.
func Identify(pid int) Identity { return Identity{PID: pid, Born: startTime(pid)} }

// Self returns this process's identity.
func Self() Identity { return Identify(os.Getpid()) }

// Alive reports whether the process still runs.
func (id Identity) Alive() bool { return id.Born != "" && startTime(id.PID) == id.Born }
