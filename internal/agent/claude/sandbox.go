package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strconv"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/proc"
)

// sandboxSettings turn on Claude Code's own sandbox: bubblewrap on Linux, Seatbelt on macOS.
// Each false is sent, to override a true in the person's settings.
type sandboxSettings struct {
	Enabled           bool `json:"enabled"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	AllowUnsandboxed  bool `json:"allowUnsandboxedCommands"`
	AutoAllow         bool `json:"autoAllowBashIfSandboxed"`
	Filesystem        struct {
		Disabled   bool     `json:"disabled"`
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem"`
}

func sandboxFor(s *agent.Sandbox) *sandboxSettings {
	if s == nil {
		return nil
	}
	on := &sandboxSettings{Enabled: true, FailIfUnavailable: true}
	on.Filesystem.AllowWrite, on.Filesystem.DenyWrite = s.Writable, s.Protected
	return on
}

// keepSandboxed returns the input of a shell call such that the person's excludedCommands, which no other
// setting can override, do not take it out of the sandbox: Claude Code never excludes a command with a cd in it.
func keepSandboxed(input json.RawMessage) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, decode[map[string]any](input))
	fields["command"] = fmt.Sprint("cd .\n", fields["command"])
	return fields
}

// CheckSandbox reports whether commands can be confined on this machine, by confining one.
func (c *Client) CheckSandbox(ctx context.Context) error {
	const remedy = "install bubblewrap and socat and allow user namespaces, or set `sandbox: off`"
	if runtime.GOOS == "linux" {
		for _, program := range []string{"bwrap", "socat"} {
			if _, err := proc.LookPath(program); err != nil {
				return fmt.Errorf("the sandbox cannot start, as %s is missing; %s", program, remedy)
			}
		}
	}
	trial := c.Confine(proc.Command{Name: "/bin/sh", Args: []string{"-c", ":"}, Env: c.env}, os.TempDir(), agent.Sandbox{})
	if err := proc.Run(ctx, trial); err != nil {
		return fmt.Errorf("the sandbox cannot start: %w; %s", err, remedy)
	}
	return nil
}

// Confine returns command such that it can write only where a session's commands could: in dir, and as s says.
func (*Client) Confine(command proc.Command, dir string, s agent.Sandbox) proc.Command {
	s.Writable = append([]string{dir}, s.Writable...)
	wrapper := bubblewrap(s)
	if runtime.GOOS == "darwin" {
		wrapper = seatbelt(s)
	}
	command.Name, command.Args = wrapper[0], append(append(wrapper[1:], command.Name), command.Args...)
	return command
}

func bubblewrap(s agent.Sandbox) []string {
	// With its own processes, it cannot reach the unconfined file system through another's /proc/PID/root.
	args := []string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL"}
	for _, path := range s.Writable {
		args = append(args, "--bind-try", path, path)
	}
	for _, path := range s.Protected {
		args = append(args, "--ro-bind-try", path, path)
	}
	return append(args, "--")
}

func seatbelt(s agent.Sandbox) []string {
	var profile strings.Builder
	var args []string
	// The last rule that matches counts. Paths go in as parameters, so that none is read as a rule.
	profile.WriteString(`(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))`)
	add := func(verb string, paths []string) {
		for _, path := range paths {
			name := "P" + strconv.Itoa(len(args))
			args = append(args, "-D"+name+"="+path)
			fmt.Fprintf(&profile, ` (%s file-write* (subpath (param %q)))`, verb, name)
		}
	}
	add("allow", s.Writable)
	add("deny", s.Protected)
	return append([]string{"/usr/bin/sandbox-exec", "-p", profile.String()}, args...)
}
