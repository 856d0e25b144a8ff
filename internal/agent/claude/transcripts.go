package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"leopold/internal/agent/child"
	"leopold/internal/disk"
)

// Typed implements agent.Adapter. Sessions that a program drove, such as Leopold's workers, are left out.
func (Adapter) Typed(root string, limit int) ([]string, error) {
	paths, err := transcripts(root)
	if err != nil {
		return nil, fmt.Errorf("list Claude Code's transcripts: %w", err)
	}
	return child.Typed(paths, limit, func(path string) ([]string, error) { return typedIn(path, root) })
}

// transcripts returns the files of the sessions begun at root, newest first.
func transcripts(root string) ([]string, error) {
	dir := filepath.Join(ConfigDir(), "projects", slug(root))
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	var paths []string
	modified := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".jsonl" {
			path := filepath.Join(dir, entry.Name())
			paths = append(paths, path)
			modified[path] = info.ModTime()
		}
	}

	slices.SortStableFunc(paths, func(a, b string) int { return modified[b].Compare(modified[a]) })
	return paths, nil
}

// slug returns the name under which Claude Code keeps a directory's sessions.
func slug(root string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '-'
		}
		return r
	}, root)
}

// An entry is a line of a transcript.
type entry struct {
	Type       string `json:"type"`
	Dir        string `json:"cwd"`
	Entrypoint string `json:"entrypoint"`
	Meta       bool   `json:"isMeta"`
	Subagent   bool   `json:"isSidechain"`
	Summary    bool   `json:"isCompactSummary"`
	Message    struct {
		Content json.RawMessage `json:"content"`
	} `json:"message"`
}

// typedIn returns what the person typed in one transcript, or nothing if a program drove that session.
func typedIn(path, root string) ([]string, error) {
	var said []string
	byProgram := false
	err := child.ReadTranscript(path, func(line []byte) {
		e := decode[entry](line)
		// Two directories can have one slug, so the entry's own directory decides.
		if e.Type != "user" || e.Meta || e.Subagent || e.Summary || e.Dir != "" && !disk.Within(root, e.Dir) {
			return
		}

		words := e.words()
		if strings.HasPrefix(e.Entrypoint, "sdk") || strings.Contains("\n"+words, "\nLeopold item ") {
			byProgram = true
		}
		// Claude Code writes its own notes as the user, in tags or brackets.
		if words != "" && !strings.HasPrefix(words, "<") && !strings.HasPrefix(words, "[Request interrupted") {
			said = append(said, words)
		}
	})

	if err != nil || byProgram {
		return nil, err
	}
	return said, nil
}

// words returns the text of a message, whose content is a string or a list of blocks.
func (e entry) words() string {
	parts := []string{decode[string](e.Message.Content)}
	for _, b := range decode[[]block](e.Message.Content) {
		parts = append(parts, b.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
