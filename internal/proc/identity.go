package proc

import (
	"os"
	"strconv"
	"strings"
)

// An Identity names one process for good: a later process may be given the same id, but not the same start time.
type Identity struct {
	PID int `json:"pid"`
	// Born is the start time, in a form of the system's. It is "" for a process that had already ended.
	Born string `json:"born,omitempty"`
}

// Identify returns the identity of a live process.
func Identify(pid int) Identity {
	p, _ := inspect(pid)
	return Identity{PID: pid, Born: p.Born}
}

// Self returns this process's identity.
func Self() Identity { return Identify(os.Getpid()) }

// Alive reports whether the process still runs.
func (id Identity) Alive() bool { return id.Born != "" && Identify(id.PID) == id }

// identityArgs spells identities for a command line.
func identityArgs(identities []Identity) []string {
	var args []string
	for _, id := range identities {
		args = append(args, strconv.Itoa(id.PID)+"@"+id.Born)
	}
	return args
}

// ParseIdentities reads the arguments that Supervise adds to its sweeper. One that is damaged names no process.
func ParseIdentities(args []string) []Identity {
	var identities []Identity
	for _, arg := range args {
		number, born, _ := strings.Cut(arg, "@")
		if pid, err := strconv.Atoi(number); err == nil {
			identities = append(identities, Identity{PID: pid, Born: born})
		}
	}
	return identities
}
