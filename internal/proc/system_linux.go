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
	entries, _ := os.ReadDir("/proc") // After an error, this has what could be read.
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

// startTime returns "" for a process that has ended.
func startTime(pid int) string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// proc_pid_stat(5): the name, which may hold anything, ends at the last parenthesis.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const (
		state   = 0
		started = 19
	)
	if len(fields) <= started || fields[state] == "Z" {
		return ""
	}

	boot, _ := os.ReadFile(bootID)
	return strings.TrimSpace(string(boot)) + "/" + fields[started]
}

func keepAwakeCommand() Command {
	args := []string{"--what=idle", "--who=Leopold", "--why=A run is in progress", "cat"}
	return Command{Name: "systemd-inhibit", Args: args}
}
