package launch

import (
	"fmt"
	"os"

	"leopold/internal/brief"
	"leopold/internal/custody"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
)

// keeper returns the launch's keeper. Each event that it journals goes to the show of the first call.
func (l *Launch) keeper(show func(journal.Event)) *custody.Keeper {
	if l.custody == nil {
		l.custody = l.newKeeper(show)
	}
	return l.custody
}

func (l *Launch) newKeeper(show func(journal.Event)) *custody.Keeper {
	return custody.New(custody.Config{
		Project: l.Project,
		Repo:    l.repo,
		Terms:   custody.Terms{WorkersMoveGit: l.Tokens.Has(guard.AllowGit), Lanes: l.Brief.Settings.Parallel > 1},
		Record: func(e journal.Event) {
			e, _ = l.journal.Record(e) // If the journal cannot be written, the run's next event halts it.
			show(e)
		},
	})
}

// recoverBrief takes back what a command had reworded in the brief when the last run was killed, and reads it anew.
func (l *Launch) recoverBrief(show func(journal.Event)) error {
	reworded, err := l.keeper(show).RecoverBrief()
	if err != nil || !reworded {
		return err
	}

	recovered, err := brief.Load(l.Project, l.Settings, os.Getenv)
	if err != nil {
		return fmt.Errorf("read the brief as it was put back: %w", err)
	}
	recovered.Settings = l.Brief.Settings // The flags and the budgets have been worked into these.
	l.Brief = recovered
	return l.readPlan()
}
