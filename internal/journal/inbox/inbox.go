// Package inbox is how the person speaks to a run from another process: answers, steering, revisions and the
// kill switch. Each waits as a file in .leopold until the run takes it, so the run need not be live.
package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// noteLimit keeps prompts bounded.
const noteLimit = 16 << 10

// A Note is something that the person has said to the run.
type Note struct {
	// Answers is the item whose question this answers, and Revises the one that it is feedback on. Steering has neither.
	Answers plan.ID `json:"answers,omitempty"`
	Revises plan.ID `json:"revises,omitempty"`
	// Run is the run that steering is for. It is empty if that run had yet to begin.
	Run  string `json:"run,omitempty"`
	Text string `json:"text"`
	// Allows says that the answer also lets the item run the commands that the lock has denied in it.
	Allows bool `json:"allows,omitempty"`
	// File is where the note waits.
	File string `json:"-"`
}

// Steers reports whether the note is steering.
func (n Note) Steers() bool { return n.Answers == "" && n.Revises == "" }

// PostAnswer leaves an answer to the question of the item with that number, or with 0 to the only question there is.
// It takes the place of an answer that the run has yet to take. The number of an option stands for that option.
func PostAnswer(p project.Project, number int, answer string) error {
	return postNumbered(p, number, answer, false)
}

// PostAllowance is PostAnswer for an answer that also allows the commands which the question shows. It may be empty.
func PostAllowance(p project.Project, number int, answer string) error {
	return postNumbered(p, number, answer, true)
}

// PostAnswerTo is PostAnswer or PostAllowance for a caller that has the item's id, which no edit of the plan shifts.
func PostAnswerTo(p project.Project, id plan.ID, answer string, allows bool) error {
	s, err := journal.ReadState(p)
	if err != nil {
		return err
	}
	if !slices.Contains(s.Asking(), id) {
		return ErrNotAsking
	}
	return postAnswer(p, s.Items[id], Note{Answers: id, Text: answer, Allows: allows})
}

func postNumbered(p project.Project, number int, answer string, allows bool) error {
	id, asked, err := Asking(p, number)
	if err != nil {
		return err
	}
	return postAnswer(p, asked, Note{Answers: id, Text: answer, Allows: allows})
}

func postAnswer(p project.Project, asked *journal.Progress, note Note) error {
	if note.Allows {
		if len(asked.Permits.Denied) == 0 {
			return fmt.Errorf("the lock has denied nothing in item %d that an answer can allow; answer without --allow",
				asked.Number)
		}
		note.Text = cmp.Or(strings.TrimSpace(note.Text), "Go ahead.")
	}

	if n, err := strconv.Atoi(strings.TrimSpace(note.Text)); err == nil && n >= 1 && n <= len(asked.Options) {
		note.Text = asked.Options[n-1]
	}
	return postOnlyAnswer(p, note, anyEarlier)
}

// Asking returns the item with that number if it waits for an answer, or with 0 the only one that does.
func Asking(p project.Project, number int) (plan.ID, *journal.Progress, error) {
	s, err := journal.ReadState(p)
	if err != nil {
		return "", nil, err
	}
	asking := s.Asking()
	if len(asking) == 0 {
		return "", nil, errors.New("no question is waiting; to direct the run, use `leopold steer`")
	}

	if current, err := journal.ReadPlan(p, s); err == nil { // Without a plan, the run's own numbers are all there is.
		s.Renumber(current.Items)
	}

	var numbers []string
	for _, id := range s.Asking() {
		if s.Items[id].Number == number || number == 0 && len(asking) == 1 {
			return id, s.Items[id], nil
		}
		numbers = append(numbers, strconv.Itoa(s.Items[id].Number))
	}
	return "", nil, fmt.Errorf("name an item that is waiting with --item: %s", strings.Join(numbers, ", "))
}

// PostSteering leaves a direction for the workers and the conductor of the unfinished run, or else of the one that
// the plan's open items wait for.
func PostSteering(p project.Project, steering string) error {
	s, err := journal.ReadState(p)
	if err != nil && !errors.Is(err, journal.ErrUnreadable) {
		return err
	}
	if s.Continues(false) {
		return post(p, Note{Run: s.Run, Text: steering})
	}

	if s != nil && !hasPendingItems(p, s) {
		return errors.New("the run is complete, so there is nothing to steer; " +
			"to have an item reworked, use `leopold revise N \"what to change\"`")
	}
	return post(p, Note{Text: steering})
}

func hasPendingItems(p project.Project, s *journal.State) bool {
	current, err := journal.ReadPlan(p, s)
	if err != nil {
		return false
	}
	isPending := func(standing plan.Standing) bool { return standing.State.Pending() }
	return slices.ContainsFunc(current.Standings(&s.Flow), isPending)
}

// PostRevision leaves feedback on a finished item, which the run adds to its plan.
func PostRevision(p project.Project, id plan.ID, feedback string) error {
	return post(p, Note{Revises: id, Text: feedback})
}

// CheckText says why words cannot be a note, if they cannot.
func CheckText(words string) error {
	if strings.TrimSpace(text.Plain(words)) == "" {
		return errors.New("the text is empty")
	}
	if len(strings.TrimSpace(words)) > noteLimit {
		return fmt.Errorf("the text is over %d KiB; put it in a file in the project and name that file", noteLimit>>10)
	}
	return nil
}

// post writes a note to its File, or else to a new one.
func post(p project.Project, note Note) error {
	if err := CheckText(note.Text); err != nil {
		return err
	}
	note.Text = strings.TrimSpace(note.Text)

	data, err := json.Marshal(note)
	if err != nil {
		return fmt.Errorf("encode the note: %w", err)
	}
	if err := journal.IgnoreRuntimeFiles(p); err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid())
	return disk.Replace(cmp.Or(note.File, filepath.Join(p.Path(project.Inbox), name)), data, 0o600)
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

// Answer returns the note that answers an item's question, if one does.
func Answer(notes []Note, id plan.ID) (Note, bool) {
	i := slices.IndexFunc(notes, func(note Note) bool { return note.Answers == id })
	if i < 0 {
		return Note{}, false
	}
	return notes[i], true
}
