package dashboard

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// seenFile has the key of each finish that the person has looked at, one a line.
// It is the project's and not a browser's, so that a review begun at the desk can be ended elsewhere.
const seenFile = "seen"

func readSeen(p project.Project) []string {
	keys, _ := disk.Read(p.Private(seenFile)) // If it cannot be read, all is shown as not looked at, which is safe.
	return strings.Fields(string(keys))
}

func addSeen(p project.Project, key string) error {
	keys := readSeen(p)
	if slices.Contains(keys, key) {
		return nil
	}

	if err := os.MkdirAll(p.Private(), 0o700); err != nil {
		return fmt.Errorf("note that you have looked at the item: %w", err)
	}
	return disk.Replace(p.Private(seenFile), []byte(strings.Join(append(keys, key), "\n")+"\n"), 0o600)
}
