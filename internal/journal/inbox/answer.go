package inbox

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
)

// ErrNotAsking reports an answer that came after its question was closed.
var ErrNotAsking = errors.New("that question is no longer open")

// PostReply leaves note as the answer to its item's question, from a person who has seen the waiting answer that says
// seen, or with "" none. It does not replace one that they have not seen.
func PostReply(p project.Project, note Note, seen string) error {
	return postOnlyAnswer(p, note, func(earlier Note) bool { return text.Safe(earlier.Text) == seen })
}

func anyEarlier(Note) bool { return true }

// postOnlyAnswer sees to it that a question has one answer, so that none which was accepted is dropped later.
func postOnlyAnswer(p project.Project, note Note, mayReplace func(earlier Note) bool) error {
	if err := os.MkdirAll(p.Private(), 0o700); err != nil {
		return fmt.Errorf("prepare the lock on answers: %w", err)
	}
	lock := flock.New(p.Private("answers.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("take the lock on answers: %w", err)
	}
	defer lock.Close()

	// The inbox is read before the state, since a run closes a question before it discards the answer.
	earlier, waits := Answer(Read(p), note.Answers)
	if waits {
		refusal := fmt.Errorf("that question has just been answered: %q", text.Line(text.Safe(earlier.Text), 200))
		if !mayReplace(earlier) {
			return refusal
		}

		// Only the run lock shows that no run is acting on the earlier answer.
		j, err := journal.Open(p)
		if errors.Is(err, journal.ErrLive) {
			return fmt.Errorf("%w; the run has that answer, so correct it with `leopold steer`", refusal)
		}
		if err != nil {
			return err
		}
		defer j.Close()
	}

	state, err := journal.ReadState(p)
	if err != nil {
		return err
	}
	if !slices.Contains(state.Asking(), note.Answers) || state.Items[note.Answers].Closing != nil {
		return ErrNotAsking
	}

	note.File = earlier.File
	return post(p, note)
}
