package conduct

import (
	"context"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// An offer is green work, still in review, for dependents to start on.
type offer struct {
	from, to workspace.Tree
}

// makeOffer lets dependents start. An item that routes decides who they are, so it makes none.
func (it *item) makeOffer() {
	if it.progress.Lane > 0 && len(it.Routes) == 0 {
		it.update(func(p *journal.Progress) {
			it.offer = &offer{p.Start.Tree, it.now.Tree}
			it.run.announceChange()
		})
	}
}

// startingTree returns the checkout as it is now, with the work of any predecessor that is still in review.
// If that work does not fit together, it waits for the predecessors to land.
func (it *item) startingTree(ctx context.Context) (workspace.Tree, error) {
	for {
		tree, ok, err := it.stackOffers(ctx)
		if ok || err != nil {
			return tree, err
		}
		if err := it.awaitPredecessors(ctx); err != nil {
			return "", err
		}
	}
}

func (it *item) stackOffers(ctx context.Context) (tree workspace.Tree, ok bool, err error) {
	r := it.run
	var offers []*offer
	latest, err := r.trunkNow(ctx, func() {
		it.update(func(p *journal.Progress) {
			offers, ok = r.offersUnder(it.ID)
			p.Ahead = len(offers) > 0
		})
	})
	if !ok || err != nil {
		return "", false, err
	}
	tree = latest.Tree
	for _, offer := range offers {
		merged, err := r.Repo.Merge(ctx, offer.from, tree, offer.to)
		if err != nil || len(merged.Conflicts) > 0 {
			return "", false, err
		}
		tree = merged.Tree
	}
	return tree, true, nil
}

// catchUp keeps a worker from being blamed for a red check that lies in the unlanded work it was started on.
// It waits for that work to land, and if it landed changed, takes it in and checks again.
func (it *item) catchUp(ctx context.Context, complain complaint) (moved bool, objection string, err error) {
	r := it.run
	if !it.progress.Ahead {
		return false, "", nil
	}
	if err := it.awaitPredecessors(ctx); err != nil {
		return false, "", err
	}
	latest, err := r.trunkNow(ctx, nil)
	if err != nil {
		return false, "", err
	}
	if latest.Tree == it.progress.Start.Tree {
		it.update(func(p *journal.Progress) { p.Ahead = false })
		return false, "", nil
	}
	objection, err = it.rebase(ctx, latest.Tree, complain)
	return true, objection, err
}

// offersUnder returns the offers of all that an item waits for, directly or not, earliest first.
// It reports false if one of them has none. The caller holds r.mu.
func (r *Run) offersUnder(id plan.ID) (offers []*offer, ok bool) {
	standings := r.board().standings
	seen := map[plan.ID]bool{}
	var gather func(plan.ID) bool
	gather = func(id plan.ID) bool {
		waitsFor, _ := waiting(standings, id)
		for _, predecessor := range waitsFor {
			if seen[predecessor] {
				continue
			}
			seen[predecessor] = true
			it := r.running[predecessor]
			if it == nil || it.offer == nil || !gather(predecessor) {
				return false
			}
			offers = append(offers, it.offer)
		}
		return true
	}
	ok = gather(id)
	return offers, ok
}

// waiting reports whether an item waits, and for which items.
func waiting(standings []plan.Standing, id plan.ID) ([]plan.ID, bool) {
	i := slices.IndexFunc(standings, func(s plan.Standing) bool { return s.Item.ID == id })
	if i < 0 || standings[i].State != plan.Waiting {
		return nil, false
	}
	return standings[i].WaitsFor, true
}

// awaitPredecessors returns once all that the item comes after has landed, or errHeld if some of it has stopped short.
func (it *item) awaitPredecessors(ctx context.Context) error {
	r := it.run
	for {
		r.mu.Lock()
		waitsFor, waits := waiting(r.board().standings, it.ID)
		hopeless := len(waitsFor) == 0 || slices.ContainsFunc(waitsFor, func(id plan.ID) bool { return r.running[id] == nil })
		changed := r.changed
		r.mu.Unlock()
		if !waits {
			return nil
		}
		if hopeless {
			return errHeld
		}
		it.enter(journal.Held)
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
