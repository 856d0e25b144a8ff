package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// The state is written twice. All of it goes, unmasked, to a file in git's directory that only the person can read,
// and a run resumes from that. Its public part then goes, masked, to state.json, for other programs.
const resumeFile = "resume.json"

// ErrUnreadable reports a state that is damaged or is not this Leopold's.
var ErrUnreadable = errors.New("state.json is not a state that this Leopold wrote")

// A Snapshot is a state as it was at one moment, ready to be written.
type Snapshot struct {
	Public Public
	// Whole is the State as JSON.
	Whole []byte
	// migrated says that this is the first snapshot of a state of format 1.
	migrated bool
}

// Snapshot stamps s with the time, and returns it in a form that later changes do not touch.
func (s *State) Snapshot() (Snapshot, error) {
	migrated := s.Version == 1
	s.Version = Version
	s.UpdatedAt = time.Now().UTC()

	whole, err := json.Marshal(s)
	if err != nil {
		return Snapshot{}, fmt.Errorf("encode the state: %w", err)
	}
	return Snapshot{Public: s.Public, Whole: whole, migrated: migrated}, nil
}

// Save writes a state. It is on disk when Save returns, so a counter is saved before it is spent.
func (j *Journal) Save(snapshot Snapshot) error {
	view, err := encode(snapshot.Public, "  ")
	if err != nil {
		return err
	}
	if err := disk.Replace(j.project.Private(resumeFile), snapshot.Whole, 0o600); err != nil {
		return err
	}
	if snapshot.migrated {
		if err := os.RemoveAll(j.project.Private(format1Words)); err != nil {
			return err
		}
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.restoreDeleted(); err != nil {
		return err
	}
	j.view = view
	return disk.ReplaceUnsynced(j.project.Path(project.State), view, 0o644)
}

// ReadState returns the project's state for showing, with credentials masked. It is nil if there has been no run.
func ReadState(p project.Project) (*State, error) { return readState(p, maskStrings) }

// ReadState returns the project's state as it was saved, for the holder of the run lock to go on from.
func (j *Journal) ReadState() (*State, error) {
	s, err := readState(j.project, verbatim)
	if s != nil && s.Version == 1 {
		err = restoreWordsOfFormat1(j.project, s)
	}
	return s, err
}

func verbatim(data []byte) []byte { return data }

// readState finds the run that state.json names. Deleting that file is how a person forgets a run.
func readState(p project.Project, filter func([]byte) []byte) (*State, error) {
	view, viewErr := decodeState(p.Path(project.State), verbatim)
	if view == nil && !errors.Is(viewErr, ErrUnreadable) {
		return nil, viewErr
	}

	whole, err := decodeState(p.Private(resumeFile), filter)
	switch {
	case view == nil && whole == nil:
		return nil, ErrUnreadable
	case view == nil:
		return whole, nil // state.json is only a view, and the next save mends it.
	case view.Version == 1 && (whole == nil || view.UpdatedAt.After(whole.UpdatedAt)):
		return fromFormat1(p, view)
	case err != nil:
		return nil, err
	case whole == nil || whole.Run != view.Run:
		return view, nil // .leopold came from elsewhere, so its counters are all that there is to go on.
	default:
		return whole, nil
	}
}

// decodeState returns nil if there is no file at path.
func decodeState(path string, filter func([]byte) []byte) (*State, error) {
	data, err := disk.Read(path)
	if data == nil || err != nil {
		return nil, err
	}
	if !json.Valid(data) {
		return nil, ErrUnreadable
	}

	var s State
	err = json.Unmarshal(filter(data), &s)
	if s.Version > Version {
		return nil, fmt.Errorf("%s was written by a newer Leopold (format %d); upgrade Leopold", path, s.Version)
	}
	if err != nil || s.Run == "" || slices.Contains(slices.Collect(maps.Values(s.Items)), nil) {
		return nil, ErrUnreadable
	}
	return &s, nil
}

// SetAside renames the state.json of an unreadable state, and returns its new path.
func (j *Journal) SetAside() (string, error) {
	path := j.project.Path(project.State)
	aside := path + ".unreadable-" + stamp(time.Now())
	return aside, os.Rename(path, aside)
}

func stamp(t time.Time) string { return t.UTC().Format("20060102T150405Z") }
