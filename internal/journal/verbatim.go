package journal

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/text"
)

// The state is masked like the rest of the journal, yet a worker must hear the person's own words as they were said,
// also after a restart. So those that masking would change wait in the git directory, readable by the person alone.
const verbatimDir = "said"

// KeepVerbatim stores words of the person's for Unmask.
func (j *Journal) KeepVerbatim(words string) error {
	if text.Mask(words) == words {
		return nil
	}
	return disk.Replace(j.project.Private(verbatimDir, fmt.Sprintf("%x", sha256.Sum256([]byte(text.Mask(words))))), []byte(words), 0o600)
}

// Unmask restores the person's words in what s has yet to tell a worker, and forgets those that it no longer holds.
func (j *Journal) Unmask(s *State) {
	var unheard []*string
	for i := range s.Steering {
		unheard = append(unheard, &s.Steering[i])
	}
	for _, progress := range s.Items {
		if progress.Attempt != nil {
			unheard = append(unheard, &progress.Attempt.Next)
		}
	}
	entries, _ := os.ReadDir(j.project.Private(verbatimDir)) // Most runs have none.
	for _, entry := range entries {
		path := filepath.Join(j.project.Private(verbatimDir), entry.Name())
		words, err := os.ReadFile(path)
		masked, needed := text.Mask(string(words)), false
		for _, message := range unheard {
			if err == nil && strings.Contains(*message, masked) {
				*message, needed = strings.ReplaceAll(*message, masked, string(words)), true
			}
		}
		if !needed {
			_ = os.Remove(path) // The next launch tries again.
		}
	}
}

// ForgetVerbatim removes all that KeepVerbatim stored.
func (j *Journal) ForgetVerbatim() error { return os.RemoveAll(j.project.Private(verbatimDir)) }
