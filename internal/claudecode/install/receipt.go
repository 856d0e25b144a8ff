package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"leopold/internal/disk"
)

// A receipt records what Install wrote, which is how a person's edits are told from an older version.
type receipt struct {
	Version string `json:"version"`
	Binary  string `json:"binary"`
	// Skills holds a digest of each skill as it was installed, by name.
	Skills map[string]string `json:"skills"`
	// MadeConfigDir and MadeSkillsDir say that a directory was made for Leopold, and may go with it.
	MadeConfigDir bool `json:"made_config_dir,omitempty"`
	MadeSkillsDir bool `json:"made_skills_dir,omitempty"`
}

func readReceipt(path string) (receipt, error) {
	var r receipt
	if err := disk.ReadJSON(path, &r); err != nil {
		return r, fmt.Errorf("%w; delete it and try again", err)
	}
	return r, nil
}

func (r receipt) write(path string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return disk.Replace(path, append(data, '\n'), 0o644)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
