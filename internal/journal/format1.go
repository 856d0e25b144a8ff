package journal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/evidence"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// In format 1, state.json held the whole state, masked. The first save after opening one writes format 2.

// format1Words is the directory in which format 1 kept those of the person's words that masking would change.
const format1Words = "said"

// fromFormat1 completes a state that was decoded from format 1.
func fromFormat1(p project.Project, s *State) (*State, error) {
	var stored struct {
		Items map[plan.ID]struct {
			Attempt struct {
				Opened bool `json:"opened"`
			} `json:"attempt"`
		} `json:"items"`
	}
	if err := disk.ReadJSON(p.Path(project.State), &stored); err != nil {
		return nil, err
	}

	// Format 1 kept only what a red check printed.
	for i, check := range s.Baseline {
		if check.Outcome == StillRed {
			output := evidence.NewOutput(p.Top)
			_, _ = io.WriteString(output, check.Output) // It never fails.
			s.Baseline[i].Failures = output.Failures()
		}
	}

	// Format 1 named a session before there was one.
	for id, progress := range s.Items {
		if progress.Attempt != nil && !stored.Items[id].Attempt.Opened {
			progress.Attempt.Session = ""
		}
	}
	return s, nil
}

// restoreWordsOfFormat1 unmasks the person's words in what s has yet to tell a worker.
func restoreWordsOfFormat1(p project.Project, s *State) error {
	entries, _ := os.ReadDir(p.Private(format1Words)) // Most runs have none.
	for _, entry := range entries {
		words, err := os.ReadFile(p.Private(format1Words, entry.Name()))
		if err != nil {
			return fmt.Errorf("read what you told the run: %w", err)
		}

		unmask := strings.NewReplacer(text.Mask(string(words)), string(words)).Replace
		for i, steering := range s.Steering {
			s.Steering[i] = unmask(steering)
		}
		for _, progress := range s.Items {
			if progress.Attempt != nil {
				progress.Attempt.Next = unmask(progress.Attempt.Next)
			}
		}
	}
	return nil
}
