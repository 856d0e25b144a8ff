package proc

import (
	"slices"
	"time"
)

// A process is a row of the system's table. Born is "" for one that has ended and is not yet reaped.
type process struct {
	Identity
	parent, session int
}

// An origin is what is known of the marked command that a process descends from.
type origin struct {
	// suspects are the commands that it may descend from. There are several, or none, for an orphan that was adopted.
	suspects []*Process
	adopted  bool
}

// sweptBy reports whether a sweep of the mark may end a process of this origin.
// An adopted one waits until no command that is still at work could be missing it.
func (o origin) sweptBy(m Mark) bool {
	return !slices.ContainsFunc(o.suspects, func(command *Process) bool {
		return !m.covers(command.mark) && (!o.adopted || command.running())
	})
}

// A member is a process that descends from a marked command.
type member struct {
	process
	origin
	seenAt time.Time
}

// A family follows the descendants of marked commands from one reading of the process table to the next.
//
// That finds those whose mark cannot be read: a task runner filters it out, Redis writes its title over it,
// and macOS hides the environment of its own programs, such as the shells and sleep. It goes by two facts of
// setsid(2): a marked command begins a session, and nobody enters a session but by being born in it.
//
// It holds the members by process id, and for a moment also those that have ended.
type family map[int]member

// idsStayUnused is how long the id of a process that has ended is trusted not to have gone to another.
const idsStayUnused = 5 * time.Second

// update takes in the members' children, and all who are in their sessions.
func (f family) update(table []process, now time.Time) {
	f.refresh(table, now)

	// A shell that starts a server and exits leaves nothing but its session to know the server by.
	sessions := map[int]origin{}
	for pid, m := range f {
		sessions[m.session] = m.origin
		sessions[pid] = m.origin // It may have begun one since it was last seen.
	}
	delete(sessions, 0) // The system would not say.

	for grew := true; grew; {
		grew = false
		for _, p := range table {
			o, related := sessions[p.session]
			if parent, isChild := f[p.parent]; isChild {
				o = parent.origin
				related = true
			}
			if _, known := f[p.PID]; related && !known {
				f[p.PID] = member{p, o, now}
				grew = true
			}
		}
	}
}

// refresh notes which members have ended, and forgets those whose id may be someone else's.
func (f family) refresh(table []process, now time.Time) {
	live := map[int]process{}
	for _, p := range table {
		if p.Born != "" {
			live[p.PID] = p
		}
	}

	for pid, m := range f {
		switch p, taken := live[pid]; {
		case taken && p.Born == m.Born:
			f[pid] = member{p, m.origin, now}
		case taken || now.Sub(m.seenAt) > idsStayUnused:
			delete(f, pid)
		default:
			m.Born = ""
			f[pid] = m
		}
	}
}

// identities returns the live members that a sweep of the mark would end.
func (f family) identities(m Mark) []Identity {
	var found []Identity
	for _, member := range f {
		if member.Born != "" && member.sweptBy(m) {
			found = append(found, member.Identity)
		}
	}
	slices.SortFunc(found, func(a, b Identity) int { return a.PID - b.PID })
	return found
}

func readTable(pids []int) []process {
	var table []process
	for _, pid := range pids {
		if p, exists := inspect(pid); exists {
			table = append(table, p)
		}
	}
	return table
}
