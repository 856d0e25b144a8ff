package proc

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const awakeClock = unix.CLOCK_UPTIME_RAW

// macOS has no parent-death signal; OnDeath covers for it.
func endWithParent(*syscall.SysProcAttr) {}

func allPIDs() []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // What could be read is the best that can be had.
	pids := make([]int, len(processes))
	for i := range processes {
		pids[i] = int(processes[i].Proc.P_pid)
	}
	return pids
}

// environ returns the arguments and then the environment, or nothing for a process that has ended.
func environ(pid int) []byte {
	env, _ := unix.SysctlRaw("kern.procargs2", pid)
	return env
}

// born returns "" for a process that has ended.
func born(pid int) string {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return ""
	}
	return fmt.Sprintf("%d.%06d", info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec)
}

func keepAwakeCommand() Command {
	// cat ends when Leopold does, since it reads a pipe that only Leopold writes.
	return Command{Name: "caffeinate", Args: []string{"-i", "cat"}}
}
