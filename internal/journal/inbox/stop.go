package inbox

import (
	"encoding/json"
	"fmt"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// RequestStop throws the kill switch. It names the live run's owner there, so that it cannot end a later run
// if that one dies without taking it.
func RequestStop(p project.Project) error {
	var content []byte
	if state, _ := journal.ReadState(p); state != nil {
		var err error
		if content, err = json.Marshal(state.Owner.Identity); err != nil {
			return fmt.Errorf("name the run to stop: %w", err)
		}
	}
	return disk.Replace(p.Path(project.Stop), content, 0o644)
}

// StopRequested reports whether the kill switch is thrown. A file that the person has made holds for any run.
func StopRequested(p project.Project) bool {
	return disk.Exists(p.Path(project.Stop)) && !stopIsStale(p)
}

// DropStaleStop removes a kill switch that was thrown for a run which has ended.
func DropStaleStop(p project.Project) error {
	if !stopIsStale(p) {
		return nil
	}
	return disk.Remove(p.Path(project.Stop))
}

func stopIsStale(p project.Project) bool {
	var owner proc.Identity
	return disk.ReadJSON(p.Path(project.Stop), &owner) == nil && owner.PID != 0 && !owner.Alive()
}
