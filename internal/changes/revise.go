package changes

import (
	"errors"
	"fmt"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// A Revision is an item that reworks a finished one.
type Revision struct {
	// Item is the new item. If Live, it is as the run will add it, though perhaps under a later number.
	Item *plan.Item
	// Live says that a run is going on, and will take it up.
	Live bool
}

// Revise appends an item that reworks the finished item n as feedback asks, which may have many lines.
// It works during a run. The same feedback given twice is one item, until that is done.
func Revise(p project.Project, n int, feedback string) (_ Revision, err error) {
	if err := inbox.CheckText(feedback); err != nil {
		return Revision{}, Refusal{err}
	}
	j, err := journal.Open(p)
	live := errors.Is(err, journal.ErrLive)
	if err != nil && !live {
		return Revision{}, err
	}
	if !live {
		defer func() { err = errors.Join(err, j.Close()) }()
	}

	state, err := journal.ReadState(p)
	if err != nil && !errors.Is(err, journal.ErrUnreadable) {
		return Revision{}, err
	}
	added, err := draftRevision(p, state, n, feedback)
	if err != nil {
		return Revision{}, err
	}

	// A run in a session holds the lock only while one of its hooks runs.
	if live || state.Live() {
		return Revision{Item: added, Live: true}, inbox.PostRevision(p, added.Revises, feedback)
	}
	added, err = appendRevision(p, j, state, added.Revises, feedback)
	return Revision{Item: added}, err
}

// draftRevision returns the item that feedback on item n makes, or refuses.
func draftRevision(p project.Project, state *journal.State, n int, feedback string) (*plan.Item, error) {
	current, err := journal.ReadPlan(p, state)
	if err == nil {
		err = current.Err()
	}
	if err != nil {
		return nil, Refusal{err}
	}

	revised := current.Numbered(n)
	if revised == nil {
		return nil, refuseUnknownItem(n)
	}
	if !revised.Done {
		return nil, refusef("%s is not finished, so there is nothing to revise yet; "+
			"reword it in %s, or direct the run with `leopold steer`", revised, project.Plan.Name())
	}

	next, err := current.AppendRevision(revised.ID, feedback)
	if err != nil {
		return nil, Refusal{err}
	}
	return lastItem(next), nil
}

// appendRevision edits PLAN.md as the person might, so the next launch takes the item in like any other edit.
func appendRevision(
	p project.Project, j *journal.Journal, state *journal.State, id plan.ID, feedback string,
) (*plan.Item, error) {
	path := p.Path(project.Plan)
	saved, err := markdown.ReadFile(path)
	if err != nil {
		return nil, refusef("read the plan: %v", err)
	}
	file := plan.Parse(path, saved)
	if state.Continues(false) {
		file = state.Bind(file)
	}
	next, err := file.AppendRevision(id, feedback)
	if err != nil {
		return nil, Refusal{err}
	}

	added := lastItem(next)
	isTwin := func(item *plan.Item) bool { return !item.Done && item.Revises == id && item.Text == added.Text }
	if i := slices.IndexFunc(file.Items, isTwin); i >= 0 {
		return file.Items[i], nil
	}
	if err := disk.ReplaceIfUnchanged(path, saved, next.Source()); err != nil {
		return nil, fmt.Errorf("add the revision to %s: %w", project.Plan.Name(), err)
	}

	if state == nil {
		return added, nil
	}
	e := event.RevisionAdded(added)
	e.Run = state.Run
	_, err = j.Record(e)
	return added, err
}

func lastItem(p *plan.Plan) *plan.Item { return p.Items[len(p.Items)-1] }
