package settings

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"leopold/internal/disk"
)

const (
	blanksFile = "leopold-settings-blanks.json"
	wholeFile  = "/"
)

// blanks remembers the empty places that hooks were added to. When the last hook leaves a list, the settings
// themselves cannot tell whether the list was made for it or had been there, empty, all along.
// Most settings have no such place, and then nothing is recorded.
type blanks struct {
	NoFile bool `json:"no_file,omitempty"`
	// Texts holds each place's own text, such as "[]", by its path in the settings.
	Texts map[string]string `json:"texts,omitempty"`
}

func loadBlanks(configDir string) (blanks, error) {
	b := blanks{Texts: map[string]string{}}
	if err := disk.ReadJSON(filepath.Join(configDir, blanksFile), &b); err != nil {
		return b, fmt.Errorf("%w; it is safe to delete", err)
	}
	return b, nil
}

// noteFile records a file that has no settings, or with nil that there is no file.
func (b *blanks) noteFile(content []byte) {
	b.NoFile = content == nil
	if content != nil {
		b.Texts[wholeFile] = string(content)
	}
}

func (b *blanks) save(configDir string) error {
	path := filepath.Join(configDir, blanksFile)
	if !b.NoFile && len(b.Texts) == 0 {
		return disk.Remove(path)
	}

	data, err := json.Marshal(b)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return disk.Replace(path, append(data, '\n'), 0o644)
}
