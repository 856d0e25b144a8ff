package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// ReadProposed is Read for the first run of a brief that is not in place yet, and lies in staged.
// While that has no plan, the launch serves only to ask roles.
func ReadProposed(p, staged project.Project, options Options) (*Launch, error) {
	l := &Launch{Terms: Terms{Project: p}, Options: options}

	var briefErr, planErr error
	l.Brief, briefErr = brief.Load(staged, options.Settings, os.Getenv)
	if disk.Exists(staged.Path(project.Plan)) {
		l.plan, planErr = brief.LoadPlan(staged)
	}
	if err := errors.Join(briefErr, planErr); err != nil {
		return nil, err
	}

	l.Tokens = tokensAfterLastRun(p)
	l.chooseAgent()
	return l, cmp.Or(l.checkBudget(), l.checkCommands())
}

// tokensAfterLastRun returns the tokens that the person has granted, and no crashed run has left.
func tokensAfterLastRun(p project.Project) guard.Tokens {
	last := &Launch{Terms: Terms{Project: p}}
	last.State, _ = journal.ReadState(p) // A state that does not read tells of no crash.
	return last.grantedTokens()
}

// PutAwayCrash ends the processes and removes the tokens that a crashed run has left. The next launch would, but it
// goes by the state, so this comes before that is archived. The caller has the run lock.
func PutAwayCrash(p project.Project, state *journal.State) error {
	if state == nil || !state.Active {
		return nil
	}

	proc.Sweep(state.Mark)
	if _, err := guard.RemoveTokens(p, tokensAfterLastRun(p)); err != nil {
		return fmt.Errorf("clear away what the last run left: %w", err)
	}
	return nil
}
