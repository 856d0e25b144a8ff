// Package sandbox is what `sandbox: on` adds to the lock: the paths that commands may write,
// and the means to hold a command to them, which are bubblewrap on Linux and Seatbelt on macOS.
//
// An agent confines its own commands, to the same paths. Confine is for those that Leopold runs, such as checks.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/proc"
)

// Check reports whether commands can be confined on this machine, by confining one. Its error carries the remedy.
func Check(ctx context.Context, needs agent.SandboxNeeds) error {
	remedy := remedyOn(runtime.GOOS, needs)
	if runtime.GOOS == "linux" {
		for _, program := range append([]string{"bwrap"}, needs.LinuxPrograms...) {
			if _, err := proc.LookPath(program); err != nil {
				return fmt.Errorf("the sandbox cannot start, as %s is missing; %s", program, remedy)
			}
		}
	}

	trial := proc.Command{Name: "/bin/sh", Args: []string{"-c", ":"}, Dir: os.TempDir()}
	if err := proc.Run(ctx, Confine(trial, agent.Sandbox{})); err != nil {
		return fmt.Errorf("the sandbox cannot start: %w; %s", err, remedy)
	}
	return nil
}

func remedyOn(system string, needs agent.SandboxNeeds) string {
	if system == "darwin" { // Seatbelt comes with the system, and cannot start inside another sandbox.
		return "start Leopold from a terminal that is not itself in a sandbox, or set `sandbox: off`"
	}
	packages := strings.Join(append([]string{"bubblewrap"}, needs.LinuxPrograms...), " and ")
	return "install " + packages + " and allow user namespaces, or set `sandbox: off`"
}

// Confine returns command such that it can write only in its own directory, and as paths says.
func Confine(command proc.Command, paths agent.Sandbox) proc.Command {
	paths.Writable = append([]string{command.Dir}, paths.Writable...)
	wrapper := bubblewrap(paths)
	if runtime.GOOS == "darwin" {
		wrapper = seatbelt(paths)
	}

	command.Args = slices.Concat(wrapper[1:], []string{command.Name}, command.Args)
	command.Name = wrapper[0]
	return command
}

func bubblewrap(paths agent.Sandbox) []string {
	args := []string{
		"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--cap-drop", "ALL",
		// With its own processes, it cannot reach the unconfined file system through another's /proc/PID/root.
		"--unshare-pid", "--proc", "/proc",
	}
	for _, path := range paths.Writable {
		args = append(args, "--bind-try", path, path)
	}
	for _, path := range paths.Protected {
		args = append(args, "--ro-bind-try", path, path)
	}
	return append(args, "--")
}

func seatbelt(paths agent.Sandbox) []string {
	var profile strings.Builder
	profile.WriteString(`(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))`)

	// The last rule that matches counts. Paths go in as parameters, so that none is read as a rule.
	var parameters []string
	add := func(verb string, dirs []string) {
		for _, dir := range dirs {
			name := "P" + strconv.Itoa(len(parameters))
			parameters = append(parameters, "-D"+name+"="+dir)
			fmt.Fprintf(&profile, ` (%s file-write* (subpath (param %q)))`, verb, name)
		}
	}
	add("allow", paths.Writable)
	add("deny", paths.Protected)

	return append([]string{"/usr/bin/sandbox-exec", "-p", profile.String()}, parameters...)
}
