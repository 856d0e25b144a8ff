package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// bootID tells apart two processes that began at the same tick of different boots.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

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

// childLists are the files that list the children of each of this process's threads.
func childLists() []string {
	lists, _ := filepath.Glob("/proc/self/task/*/children") // The pattern is sound.
	return lists
}

// nearbyPIDs returns this process's children. That is enough to follow a family, since its orphans are among them.
func nearbyPIDs() []int {
	var pids []int
	for _, list := range childLists() {
		children, _ := os.ReadFile(list) // A thread that has ended has none.
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			pids = append(pids, pid)
		}
	}
	return pids
}

// adoptOrphans has the system give this process the orphans among its descendants, or stop doing so.
// It reports whether that took effect. Orphans that could not be listed would never be reaped.
func adoptOrphans(on bool) bool {
	var setting uintptr
	if on {
		setting = 1
	}
	return len(childLists()) > 0 && unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, setting, 0, 0, 0) == nil
}

// watchForks does nothing, since adoption loses nobody.
func watchForks(int, func()) {}

func inspect(pid int) (p process, exists bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// proc_pid_stat(5): the name, which may hold anything, ends at the last parenthesis.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const (
		state   = 0
		parent  = 1
		session = 3
		started = 19
	)
	if len(fields) <= started {
		return process{}, false
	}

	p.PID = pid
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	if fields[state] != "Z" {
		p.Born = bootID() + "/" + fields[started]
	}
	return p, true
}

func keepAwakeCommand() Command {
	args := []string{"--what=idle", "--who=Leopold", "--why=A run is in progress", "cat"}
	return Command{Name: "systemd-inhibit", Args: args}
}
