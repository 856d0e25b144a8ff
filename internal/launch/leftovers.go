package launch

import (
	"context"
	"fmt"
	"os"
	"slices"

	"leopold/internal/changes"
	"leopold/internal/journal/inbox"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
)

// grantedTokens returns the tokens that the person has put there for this launch.
// A run that crashed could not remove its own, and those are older than its last save.
func (l *Launch) grantedTokens() guard.Tokens {
	tokens := guard.ReadTokens(l.Project)
	if l.State == nil || !l.State.Active {
		return tokens
	}

	return slices.DeleteFunc(tokens, func(token guard.Token) bool {
		info, err := os.Lstat(l.Project.Path(project.File(token)))
		return err != nil || info.ModTime().Before(l.State.UpdatedAt)
	})
}

// clearLeftovers puts away what the last run left and no state accounts for, and says what it did.
func (l *Launch) clearLeftovers(ctx context.Context) (warnings []string, err error) {
	if err := inbox.DropStaleStop(l.Project); err != nil {
		return nil, err
	}
	stale, err := guard.RemoveTokens(l.Project, l.Tokens)
	if err != nil {
		return nil, err
	}
	if len(stale) > 0 {
		warnings = append(warnings, stale.String()+" was left by a run that did not stop cleanly, and was removed. "+
			"To grant it: stop, add it, and run again.")
	}

	recovered, err := changes.Recover(ctx, l.Project)
	if err != nil {
		return nil, err
	}
	warnings = append(warnings, recovered...)

	if l.unreadable {
		aside, err := l.journal.SetAside()
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, "state.json could not be read. It is kept as "+aside+", and a new run starts from PLAN.md.")
	}

	// A state that has no origin is only the public part, and knows of no lane.
	if l.State != nil && l.State.Origin != "" {
		return warnings, nil
	}
	saved, err := l.saveStrayLanes(ctx)
	return append(warnings, saved...), err
}

func (l *Launch) saveStrayLanes(ctx context.Context) (warnings []string, err error) {
	for _, lane := range l.repo.Lanes() {
		from, to, err := lane.Work(ctx)
		if err != nil {
			return nil, err
		}
		if from == to {
			continue
		}

		path, err := l.repository().SaveUnlanded(ctx, fmt.Sprintf("lane-%d-%.8s", lane.Lane(), to), from, to)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, "A lane held work that no run knows of. It is saved as a patch for `git apply`: "+path)
	}
	return warnings, nil
}
