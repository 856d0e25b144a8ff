package proc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Activity returns a digest that stays the same for as long as some processes and their descendants write nothing,
// to a file or anywhere else, and none of them begins or ends. It is "" if the system does not tell.
func Activity(processes []Identity) string {
	var pending []string
	for _, p := range processes {
		if p.Alive() {
			pending = append(pending, fmt.Sprint(p.PID))
		}
	}
	if len(pending) == 0 {
		return ""
	}

	digest := sha256.New()
	for ; len(pending) > 0; pending = pending[1:] {
		counts, children, known := activityOf(pending[0])
		if !known {
			return ""
		}
		fmt.Fprintln(digest, pending[0], counts)
		pending = append(pending, children...)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// activityOf returns the bytes that a process has written, and the page faults of its children that have ended.
// The second grows with each of them, however short its life.
func activityOf(pid string) (counts [2]string, children []string, known bool) {
	dir := "/proc/" + pid
	// Whatever cannot be read is empty, and so unknown.
	io, _ := os.ReadFile(dir + "/io")
	stat, _ := os.ReadFile(dir + "/stat")
	lists, _ := filepath.Glob(dir + "/task/*/children")

	// These are places in proc_pid_io(5) and, after the name, in proc_pid_stat(5).
	const written, childFaults = 3, 8
	ioFields := strings.Fields(string(io))
	statFields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(ioFields) <= written || len(statFields) <= childFaults || len(lists) == 0 {
		return counts, nil, false
	}

	for _, list := range lists {
		listed, _ := os.ReadFile(list) // A thread that has ended has none.
		children = append(children, strings.Fields(string(listed))...)
	}
	return [2]string{ioFields[written], statFields[childFaults]}, children, true
}
