package conduct

import (
	"context"

	"leopold/internal/plan"
	"leopold/internal/role"
)

// revisedDiffLimit bounds the change of a revised item in its reviser's opening message.
const revisedDiffLimit = 48 << 10

// revised returns what is known of the item that this one reworks, or nil if nothing is.
func (it *item) revised(inForce *plan.Plan) *role.Revised {
	known := it.run.books.memory.accountOf(it.Revises)
	if planned := inForce.Item(it.Revises); planned != nil {
		return &role.Revised{Number: planned.Number, Text: planned.Text, Scenarios: planned.Scenarios, Summary: known.summary}
	}
	if known.title == "" {
		return nil
	}
	return &role.Revised{Text: known.title, Summary: known.summary}
}

// attachRevisedDiff adds that item's change, unless git has pruned its checkpoints. The worker has the files anyway.
func (it *item) attachRevisedDiff(ctx context.Context, revised *role.Revised) {
	known := it.run.books.memory.accountOf(it.Revises)
	if revised == nil || known.before == known.after {
		return
	}
	if diff, err := it.run.config.Repo.Diff(ctx, known.before, known.after, revisedDiffLimit); err == nil {
		revised.Diff = diff
	}
}
