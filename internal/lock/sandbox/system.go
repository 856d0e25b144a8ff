package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/proc"
)

// bubblewrap returns the words that confine a command on Linux.
func bubblewrap(r rules) []string {
	// A command's own PATH may lead through the project, where anything could be called bwrap.
	program, err := proc.LookPath("bwrap")
	if err != nil {
		program = "bwrap"
	}

	args := []string{
		program, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		// From a user namespace of its own, not even root can follow another process's /proc/PID/root out of the sandbox.
		"--unshare-user", "--cap-drop", "ALL",
	}
	for _, path := range r.inOrder() {
		switch r[path] {
		case writable:
			args = append(args, "--dev-bind-try", path, path) // The brief may name a device, such as /dev/kvm.
		case readOnly:
			args = append(args, "--ro-bind-try", path, path)
		case reserved:
			// The first mount makes the directory if it is missing, and the second shows what is in it if it is not.
			args = append(args, "--tmpfs", path, "--remount-ro", path, "--ro-bind-try", path, path)
		}
	}
	return append(args, "--")
}

// seatbelt returns the words that confine a command on macOS.
func seatbelt(r rules) []string {
	profile := []string{
		`(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))`,
		// No setuid program starts in a sandbox, and test runners find their children with this one.
		`(allow process-exec (literal "/bin/ps") (with no-sandbox))`,
	}

	// Paths go in as parameters, so that none is read as a rule.
	var parameters []string
	add := func(rule, filter, path string) {
		name := "P" + strconv.Itoa(len(parameters))
		parameters = append(parameters, "-D"+name+"="+path)
		profile = append(profile, fmt.Sprintf("(%s (%s (param %q)))", rule, filter, name))
	}

	var above []string
	for _, path := range r.inOrder() {
		if r[path] == writable {
			add("allow file-write*", "subpath", path)
			continue
		}

		add("deny file-write*", "subpath", path)
		for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
			above = append(above, dir)
		}
	}
	// A rule goes by the path, so renaming a directory above it would take a file out of its protection.
	slices.Sort(above)
	for _, dir := range slices.Compact(above) {
		add("deny file-write-unlink", "literal", dir)
	}

	args := append([]string{"/usr/bin/sandbox-exec", "-p", strings.Join(profile, " ")}, parameters...)
	return append(args, "--")
}
