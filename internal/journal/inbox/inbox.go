// Package inbox is how the person speaks to a run from another process: answers, steering and the kill switch.
// Each waits as a file in .leopold until the run takes it, so the run need not be live.
package inbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// noteLimit keeps prompts bounded.
const noteLimit = 16 << 10

// A Note is something that the person has said to the run.
type Note struct {
	// Answers is the item whose question this answers. Steering has none.
	Answers plan.ID `json:"answers,omitempty"`
	Text    string  `json:"text"`
	// File is where the note waits.
	File string `json:"-"`
}

// PostAnswer leaves an answer to the question of the item with that number, or with 0 to the only question there is.
func PostAnswer(p project.Project, number int, answer string) error {
	s, err := journal.ReadState(p)
	if err != nil {
		return err
	}
	asking := s.Asking()
	if len(asking) == 0 {
		return errors.New("no question is waiting; to direct the run, use `leopold steer`")
	}

	var numbers []string
	for _, id := range asking {
		if s.Items[id].Number == number || number == 0 && len(asking) == 1 {
			return post(p, Note{Answers: id, Text: answer})
		}
		numbers = append(numbers, strconv.Itoa(s.Items[id].Number))
	}
	return fmt.Errorf("name an item that is waiting with --item: %s", strings.Join(numbers, ", "))
}

// PostSteering leaves a direction for the workers and the conductor.
func PostSteering(p project.Project, steering string) error { return post(p, Note{Text: steering}) }

func post(p project.Project, note Note) error {
	note.Text = strings.TrimSpace(note.Text)
	if note.Text == "" {
		return errors.New("the text is empty")
	}
	if len(note.Text) > noteLimit {
		return fmt.Errorf("the text is over %d KiB; put it in a file in the project and name that file", noteLimit>>10)
	}

	data, err := json.Marshal(note)
	if err != nil {
		return fmt.Errorf("encode the note: %w", err)
	}
	if err := journal.IgnoreRuntimeFiles(p); err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid())
	return disk.Replace(filepath.Join(p.Path(project.Inbox), name), data, 0o600)
}

// Read returns the waiting notes, oldest first.
func Read(p project.Project) []Note {
	entries, _ := os.ReadDir(p.Path(project.Inbox)) // No inbox, no notes.

	var notes []Note
	for _, entry := range entries {
		note := Note{File: filepath.Join(p.Path(project.Inbox), entry.Name())}
		if filepath.Ext(note.File) == ".json" && disk.ReadJSON(note.File, &note) == nil && note.Text != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// RequestStop throws the kill switch.
func RequestStop(p project.Project) error { return os.WriteFile(p.Path(project.Stop), nil, 0o644) }

// StopRequested reports whether the kill switch is thrown.
func StopRequested(p project.Project) bool { return disk.Exists(p.Path(project.Stop)) }
