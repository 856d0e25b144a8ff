package insession

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
)

// site returns what the guard needs to know of the session.
func (c *claim) site() guard.Site {
	site := c.Site(c.Since)
	site.ReadOnly = c.ReadOnly
	site.Granted = c.Granted
	site.ItemSince = func() time.Time { return cmp.Or(c.ItemSince, c.Since) }
	site.Started = func(pid int) bool {
		process := proc.Identify(pid)
		return slices.Contains(c.processes(), process) && !slices.Contains(c.Earlier, process)
	}
	return site
}

// processes returns those that the session's commands have started.
func (c *claim) processes() []proc.Identity {
	return proc.WithVariable(sessionVariable, strings.TrimSuffix(filepath.Base(c.path), ".json"))
}

// deniedList is where the commands that the person could allow wait for the Stop hook, which alone writes the state.
// Each ends with a NUL.
func (c *claim) deniedList() string { return c.path + ".denied" }

func (c *claim) noteDenied(command string) error {
	file, err := os.OpenFile(c.deniedList(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()

	_, err = file.WriteString(command + "\x00")
	return err
}

// takeDenied adds the waiting commands to those of the session's item. It can be done twice.
func (c *claim) takeDenied(state *journal.State, redact func(string) string) {
	_, progress := state.InCheckout()
	if progress == nil {
		return
	}

	list, _ := disk.Read(c.deniedList()) // Without it, the worker is denied the command again, and asks again.
	for command := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }) {
		progress.Permits.NoteDenied(command, redact)
	}
}
