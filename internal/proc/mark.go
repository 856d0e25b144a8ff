package proc

import (
	"bytes"
	"crypto/rand"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"leopold/internal/lazy"
)

// A Mark is an environment entry that says "Leopold started this". Children inherit it whatever
// session they move to, and unlike a process id it is never given to someone else.
// The random part is in the variable's name, so a run inside a run keeps both marks.
type Mark string

// NewMark returns a mark that no process carries yet.
func NewMark() Mark { return Mark("LEOPOLD_MARK_" + rand.Text() + "=/") }

// Sub returns a narrower mark. Sweeping m also sweeps it.
func (m Mark) Sub(name string) Mark { return m + Mark(name+"/") }

var markForm = lazy.Regexp(`^LEOPOLD_MARK_[A-Z2-7]{26,}=/`)

// valid keeps a damaged state file from turning a sweep on other processes.
func (m Mark) valid() bool { return markForm().MatchString(string(m)) }

// covers reports whether sweeping m also sweeps other.
func (m Mark) covers(other Mark) bool { return strings.HasPrefix(string(other), string(m)) }

// Sweep ends every process that carries the mark or is known to descend from one that did, with SIGTERM and then
// SIGKILL. Besides what Supervise has seen, it takes the given processes for such descendants.
func Sweep(m Mark, descendants ...Identity) {
	if !m.valid() {
		return
	}

	warned := map[Identity]bool{}
	for began := time.Now(); time.Since(began) < 2*grace; time.Sleep(10 * time.Millisecond) {
		descendants = withDescendants(slices.Concat(descendants, own.descendants(m), carriers(m)))
		if len(descendants) == 0 {
			break
		}

		for _, id := range descendants {
			// Either kill fails only if the process has just ended.
			if time.Since(began) > grace {
				_ = syscall.Kill(id.PID, syscall.SIGKILL)
			} else if !warned[id] {
				_ = syscall.Kill(id.PID, syscall.SIGTERM)
			}
			warned[id] = true
		}
	}
}

// carriers returns the processes that have the mark in their environment.
func carriers(m Mark) []Identity {
	var found []Identity
	for _, pid := range allPIDs() {
		env := environ(pid)
		if bytes.HasPrefix(env, []byte(m)) || bytes.Contains(env, []byte("\x00"+m)) {
			found = append(found, Identify(pid))
		}
	}
	return found
}

// withDescendants returns those of the processes that are alive, and their descendants, except this one.
func withDescendants(roots []Identity) []Identity {
	roots = slices.DeleteFunc(roots, func(id Identity) bool { return id.PID == os.Getpid() || !id.Alive() })
	if len(roots) == 0 {
		return nil
	}

	children := map[int][]Identity{}
	for _, p := range readTable(allPIDs()) {
		if p.Born != "" && p.PID != os.Getpid() {
			children[p.parent] = append(children[p.parent], p.Identity)
		}
	}

	found := map[Identity]bool{}
	for len(roots) > 0 {
		next := roots[0]
		roots = roots[1:]
		if !found[next] {
			found[next] = true
			roots = append(roots, children[next.PID]...)
		}
	}
	return slices.Collect(maps.Keys(found))
}
