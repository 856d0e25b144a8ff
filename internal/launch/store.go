package launch

import (
	"errors"
	"os"

	"leopold/internal/brief"
	"leopold/internal/custody"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/markdown"
	"leopold/internal/project"
)

// store is a conduct.Store on the project's own files.
type store struct {
	*journal.Journal
	project project.Project
	keeper  *custody.Keeper
	show    func(journal.Event)
}

func (l *Launch) store(show func(journal.Event)) *store {
	return &store{Journal: l.journal, project: l.Project, keeper: l.keeper(show), show: show}
}

// Record shows an event even if it could not be written, as it may be the one that says so.
func (s *store) Record(e journal.Event) error {
	if e.Name == journal.Stop {
		e.Text = s.project.Worktree.Advise(e.Text)
	}
	e, err := s.Journal.Record(e)
	s.show(e)
	return err
}

// mend puts back what a command has deleted or reworded, even one that is still running.
func (s *store) mend() error { return errors.Join(s.RestoreDeleted(), s.keeper.GuardBrief()) }

func (s *store) AddDecision(d brief.Decision) (brief.Decision, error) {
	if err := s.mend(); err != nil {
		return d, err
	}
	d, err := brief.AppendDecision(s.project, d)
	if err != nil {
		return d, err
	}
	return d, errors.Join(s.RenewSpare(project.Decisions), s.keeper.GuardBrief())
}

func (s *store) ReadPlan() ([]byte, error) {
	if err := s.mend(); err != nil {
		return nil, err
	}
	return markdown.ReadFile(s.project.Path(project.Plan))
}

func (s *store) WritePlan(was, source []byte) error {
	return disk.ReplaceIfUnchanged(s.project.Path(project.Plan), was, source)
}

func (s *store) StopRequested() bool { return inbox.StopRequested(s.project) }

func (s *store) Inbox() []inbox.Note { return inbox.Read(s.project) }

func (*store) Discard(note inbox.Note) error { return disk.Remove(note.File) }

func (s *store) Tidy() error {
	return errors.Join(disk.Remove(s.project.Path(project.Stop)), os.RemoveAll(s.project.Private(reviewDiffs)))
}

func (s *store) LatestEvents() []journal.Event {
	events, _ := journal.LastEvents(s.project, 1<<20) // A log that cannot be read is an empty one.
	return events
}
