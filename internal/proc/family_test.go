package proc

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// These tests play the process table of a Mac, where nobody is adopted and no shell shows its environment.

func row(pid, parent, session int) process {
	return process{Identity{PID: pid, Born: "born-" + strconv.Itoa(pid)}, parent, session}
}

const (
	launchd = 1
	worker  = 100
)

// A scene is a family that begins with one worker, beside the person's shell and their server.
type scene struct {
	family
	mark Mark
	now  time.Time
}

func newScene() *scene {
	s := &scene{mark: NewMark().Sub("worker"), now: time.Now()}
	s.family = family{worker: {row(worker, 50, worker), origin{suspects: []*Process{{mark: s.mark}}}, s.now}}
	return s
}

// after shows the family a table, and returns the ids that a sweep would end.
func (s *scene) after(passed time.Duration, table ...process) []int {
	s.now = s.now.Add(passed)
	s.update(append(table, row(40, 39, 39), row(50, 40, 39), row(60, launchd, 59)), s.now)

	var pids []int
	for _, id := range s.identities(s.mark) {
		pids = append(pids, id.PID)
	}
	return pids
}

func TestAServerIsKnownByTheShellThatStartedIt(t *testing.T) {
	s := newScene()
	agent := row(worker, 50, worker)

	// The shell is seen before it has begun its session, and is gone by the next look.
	assert.Equal(t, []int{worker, 200}, s.after(0, row(200, worker, worker), agent))
	assert.Equal(t, []int{worker, 201, 202}, s.after(time.Second, agent, row(202, 201, 200), row(201, launchd, 200)))
	assert.Equal(t, []int{203}, s.after(time.Second, row(203, launchd, 200)))
	assert.Equal(t, []int{203, 204}, s.after(time.Hour, row(203, launchd, 200), row(204, launchd, 200)))

	assert.Empty(t, s.identities(NewMark()))
	assert.Empty(t, s.identities(s.mark.Sub("narrower")))
}

func TestAShellThatIsSeenOnlyAsAZombieStillCounts(t *testing.T) {
	s := newScene()
	agent := row(worker, 50, worker)
	s.after(0, agent, process{Identity{PID: 200}, worker, 0})
	assert.Equal(t, []int{worker, 201}, s.after(time.Second, agent, row(201, launchd, 200), row(300, launchd, 0)))
}

func TestAnIDThatWentToAStrangerIsNotFollowed(t *testing.T) {
	stranger := process{Identity{PID: worker, Born: "later"}, launchd, worker}
	for name, look := range map[string]func(*scene) []int{
		"the stranger is there": func(s *scene) []int {
			return s.after(time.Second, stranger, row(101, worker, worker))
		},
		"it came and went while the run was suspended": func(s *scene) []int {
			return s.after(time.Hour, row(101, launchd, worker))
		},
	} {
		s := newScene()
		s.after(0, row(worker, 50, worker))
		assert.Empty(t, look(s), name)
	}
}
