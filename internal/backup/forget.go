package backup

import (
	"fmt"
	"os"

	"leopold/internal/project"
)

// Forget removes every copy that is kept for a project which is itself being removed.
func Forget(p project.Project) error {
	if err := os.RemoveAll(dirOf(p)); err != nil {
		return fmt.Errorf("remove the copies of the ignored files of %s: %w", p.Root, err)
	}
	return nil
}
