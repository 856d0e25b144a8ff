package proc

import (
	"bytes"
	"crypto/rand"
	"os"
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

// Sweep ends every process that carries the mark, with SIGTERM and then SIGKILL, and returns how many it found.
func Sweep(m Mark) int {
	if !m.valid() {
		return 0
	}

	signalled := map[int]bool{}
	began := time.Now()
	for pids := markedProcesses(m); len(pids) > 0 && time.Since(began) < 2*grace; pids = markedProcesses(m) {
		for _, pid := range pids {
			// Either kill fails only if the process has just ended.
			if time.Since(began) > grace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !signalled[pid] {
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
			signalled[pid] = true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return len(signalled)
}

func markedProcesses(m Mark) []int {
	var pids []int
	for _, pid := range allPIDs() {
		if pid == os.Getpid() {
			continue
		}
		env := environ(pid)
		if bytes.HasPrefix(env, []byte(m)) || bytes.Contains(env, []byte("\x00"+m)) {
			pids = append(pids, pid)
		}
	}
	return pids
}
