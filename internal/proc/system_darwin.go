package proc

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const awakeClock = unix.CLOCK_UPTIME_RAW

// endWithParent does nothing, since macOS has no parent-death signal. Supervise does that job there.
func endWithParent(*syscall.SysProcAttr) {}

func allPIDs() []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // After an error, there are none.
	pids := make([]int, len(processes))
	for i := range processes {
		pids[i] = int(processes[i].Proc.P_pid)
	}
	return pids
}

// environ returns the arguments and then the environment, or nothing for a process that has ended.
// For a program that System Integrity Protection restricts, such as /bin/sh, the system leaves the environment out.
func environ(pid int) []byte {
	env, _ := unix.SysctlRaw("kern.procargs2", pid)
	return env
}

// nearbyPIDs returns all of the person's processes, since an orphan goes to launchd.
func nearbyPIDs() []int { return allPIDs() }

// adoptOrphans reports that macOS cannot do that.
func adoptOrphans(bool) bool { return false }

// watchForks calls forked whenever a process starts a child, until the process ends. An agent's shell may start
// a server and exit within milliseconds, and has to be seen before then. See EVFILT_PROC in kqueue(2).
func watchForks(pid int, forked func()) {
	queue, err := unix.Kqueue()
	if err != nil {
		return // The supervisor still looks every second.
	}

	events := make([]unix.Kevent_t, 1)
	unix.SetKevent(&events[0], pid, unix.EVFILT_PROC, unix.EV_ADD|unix.EV_CLEAR)
	events[0].Fflags = unix.NOTE_FORK | unix.NOTE_EXIT
	_, err = unix.Kevent(queue, events, nil, nil)

	go func() {
		defer unix.Close(queue)
		for ended := false; !ended && (err == nil || errors.Is(err, unix.EINTR)); {
			var n int
			n, err = unix.Kevent(queue, nil, events, nil)
			ended = n > 0 && events[0].Fflags&unix.NOTE_EXIT != 0
			forked()
		}
	}()
}

func inspect(pid int) (p process, exists bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}

	p.PID = pid
	p.parent = int(info.Eproc.Ppid)
	if session, err := unix.Getsid(pid); err == nil {
		p.session = session
	}

	const zombie = 5 // SZOMB in sys/proc.h
	if info.Proc.P_stat != zombie {
		p.Born = fmt.Sprintf("%d.%06d", info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec)
	}
	return p, true
}

func keepAwakeCommand() Command {
	return Command{Name: "caffeinate", Args: []string{"-i", "cat"}}
}
