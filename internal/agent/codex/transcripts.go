package codex

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/agent/child"
	"leopold/internal/disk"
)

// Typed implements agent.Adapter. Sessions that a program drove, such as Leopold's workers, are left out.
func (Adapter) Typed(root string, limit int) ([]string, error) {
	// The transcripts of all projects lie together, under the date and time at which each began.
	dir := filepath.Join(HomeDir(), "sessions")
	names, err := fs.Glob(os.DirFS(dir), "*/*/*/rollout-*.jsonl")
	if err != nil {
		return nil, fmt.Errorf("list Codex's transcripts: %w", err)
	}

	var paths []string
	for _, name := range slices.Backward(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return child.Typed(paths, limit, func(path string) ([]string, error) { return typedIn(path, root) })
}

// An entry is a line of a transcript.
type entry struct {
	Type    string `json:"type"`
	Payload struct {
		// The first line describes the session.
		Dir        string `json:"cwd"`
		Originator string `json:"originator"`
		Source     string `json:"source"`

		// An event has what the person typed as an item or, in an older transcript, as a message.
		Type    string `json:"type"`
		Message string `json:"message"`
		Item    struct {
			Type    string     `json:"type"`
			Content []textPart `json:"content"`
		} `json:"item"`
	} `json:"payload"`
}

// typedIn returns what the person typed in one transcript, or nothing if it is a program's or another project's.
func typedIn(path, root string) ([]string, error) {
	if persons, err := isPersons(path, root); err != nil || !persons {
		return nil, err
	}

	var said []string
	err := child.ReadTranscript(path, func(line []byte) {
		if words := child.Decode[entry](line).words(); words != "" {
			said = append(said, words)
		}
	})
	return said, err
}

// isPersons reads only a transcript's first line.
func isPersons(path, root string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()

	var first entry
	_ = json.NewDecoder(file).Decode(&first) // A subagent's source is no string, and stays empty.
	session := first.Payload

	// Codex gives every client of its app server as "vscode".
	interactive := session.Source == "cli" || session.Source == "vscode" && session.Originator != clientName
	return interactive && disk.Within(root, session.Dir), nil
}

func (e entry) words() string {
	var parts []string
	switch event := e.Payload; {
	case e.Type != "event_msg":
	case event.Type == "user_message":
		parts = append(parts, event.Message)
	case event.Type == "item_completed" && event.Item.Type == "UserMessage":
		for _, part := range event.Item.Content {
			parts = append(parts, part.Text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
