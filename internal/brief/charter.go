package brief

import (
	"errors"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// loadCharter reads the project's charter and the person's own, and makes one text of the two.
func (b *Brief) loadCharter(p project.Project, getenv func(string) string) error {
	own, ownErr := readProse(p, project.Charter)
	personal, personalErr := readPersonalCharter(getenv)

	switch {
	case strings.TrimSpace(personal) == "":
		b.Charter = own
	case strings.TrimSpace(own) == "":
		b.Charter = personal
	default:
		b.Charter = strings.TrimSpace(own) + "\n\n---\n\n" +
			"What follows is the person's charter for all their projects. " +
			"Where it differs from this project's, above, the project's wins.\n\n" + personal
	}
	return errors.Join(ownErr, personalErr)
}

func readPersonalCharter(getenv func(string) string) (string, error) {
	dir := project.ConfigDir(getenv)
	path := filepath.Join(dir, string(project.Charter))
	if dir == "" || !disk.Exists(path) {
		return "", nil
	}
	return readProseAt(path, path)
}
