package gitlock

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Denial is something that the lock refused to a script.
type Denial struct {
	agent.Denial
	Command string `json:"command"`
}

// denialsDir returns where the lock notes what it refuses.
// It is beside the project's private directory, which a sandboxed command cannot write.
func denialsDir(p project.Project) string {
	private, name := filepath.Split(p.Private())
	return filepath.Join(filepath.Clean(private)+"-denials", name)
}

// check applies a rule to an action, and records a denial.
func (l *Lock) check(rule *guard.Rule, action string) error {
	return l.record(action, rule.Check(l.Tokens, action))
}

// record leaves a note of a verdict that is a denial, and returns the verdict.
// Each note is a file that appears whole, so hooks and the run share no lock.
func (l *Lock) record(action string, verdict error) error {
	denial, denied := errors.AsType[*agent.Denial](verdict)
	if !denied {
		return verdict
	}

	const width = 500
	path := filepath.Join(l.DenialsDir, fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid()))
	data, err := json.Marshal(Denial{Denial: *denial, Command: text.Line(text.Mask(action), width)})
	if err == nil && os.WriteFile(path, data, 0o600) == nil {
		_ = os.Rename(path, path+".json") // The refusal stands whether or not it can be noted.
	}
	return verdict
}

// Denials returns what the project's lock has refused since the last call, oldest first. It is safe for concurrent use.
func Denials(p project.Project) []Denial {
	dir := denialsDir(p)
	entries, _ := os.ReadDir(dir) // With no directory there are no notes.
	var denials []Denial
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || !entry.Type().IsRegular() {
			continue
		}

		// Of two callers that read the same note, only the one that removes it reports it.
		path := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil || os.Remove(path) != nil {
			continue
		}

		var denial Denial
		if json.Unmarshal(data, &denial) == nil {
			denials = append(denials, denial)
		}
	}
	return denials
}
