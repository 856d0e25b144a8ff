package proc

import "os"

// An Identity names one process for as long as the machine lasts: a later process
// may be given the same id, but not the same moment of birth.
type Identity struct {
	PID  int    `json:"pid"`
	Born string `json:"born,omitempty"`
}

// Identify returns the identity of a live process.
func Identify(pid int) Identity { return Identity{PID: pid, Born: born(pid)} }

// Self returns this process's identity.
func Self() Identity { return Identify(os.Getpid()) }

// Alive reports whether the process still runs.
func (id Identity) Alive() bool { return id.Born != "" && born(id.PID) == id.Born }
