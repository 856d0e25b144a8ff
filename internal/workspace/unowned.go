package workspace

import "context"

// Work returns what has changed in a lane since it was last reset.
func (w *Workspace) Work(ctx context.Context) (from, to Tree, err error) {
	state, err := w.laneState()
	if err != nil || state.Start == "" {
		return "", "", err
	}
	now, err := w.Checkpoint(ctx)
	return state.Start, now.Tree, err
}
