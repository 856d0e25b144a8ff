package proc

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const awakeClock = unix.CLOCK_UPTIME_RAW

// endWithParent does nothing, since macOS has no parent-death signal. OnDeath does that job there.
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
func environ(pid int) []byte {
	env, _ := unix.SysctlRaw("kern.procargs2", pid)
	return env
}

// startTime returns "" for a process that has ended.
func startTime(pid int) string {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return ""
	}
	return fmt.Sprintf("%d.%06d", info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec)
}

func keepAwakeCommand() Command {
	return Command{Name: "caffeinate", Args: []string{"-i", "cat"}}
}
