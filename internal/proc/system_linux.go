package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The id of the boot tells apart two processes that began at the same tick of different boots.
const bootID = "/proc/sys/kernel/random/boot_id"

const awakeClock = unix.CLOCK_MONOTONIC

func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }

func allPIDs() []int {
	entries, _ := os.ReadDir("/proc") // What could be read is the best that can be had.
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// environ returns nothing for a process that has ended or is another user's.
func environ(pid int) []byte {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return env
}

// born returns "" for a process that has ended.
func born(pid int) string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// proc_pid_stat(5): the name, which may hold anything, ends at the last parenthesis.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, startTime = 0, 19
	if len(fields) <= startTime || fields[state] == "Z" {
		return ""
	}
	boot, _ := os.ReadFile(bootID)
	return strings.TrimSpace(string(boot)) + "/" + fields[startTime]
}

func keepAwakeCommand() Command {
	// cat ends when Leopold does, since it reads a pipe that only Leopold writes.
	return Command{Name: "systemd-inhibit", Args: []string{"--what=idle", "--who=Leopold", "--why=A run is in progress", "cat"}}
}
