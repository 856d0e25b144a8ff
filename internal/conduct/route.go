package conduct

import (
	"context"
	"errors"

	"leopold/internal/journal"
	"leopold/internal/risk"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// rating returns how risky the item is: by its words, by the router's look, and by the files that it changed.
func (it *item) rating(changed []workspace.Change) risk.Rating {
	rating := it.wording
	if it.progress.Effort != "" {
		rating.Effort, rating.Critical = it.progress.Effort, it.progress.Critical
	}
	rating.Sensitive = rating.Sensitive || risk.SensitivePaths(pathsOf(changed))
	return rating
}

func pathsOf(changes []workspace.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// route has the router look at how far the item reaches, once. If it fails, the item's words decide.
func (it *item) route(ctx context.Context) error {
	if !it.run.settings.SmartRouting || it.progress.Effort != "" {
		return nil
	}
	it.enter(journal.Preparing)
	rating := it.rating(nil)
	routing, err := ask(ctx, it.run, it, role.Route(it.recollect()))
	if _, silent := errors.AsType[*silence](err); silent {
		routing.Why = err.Error() + " The item's words set its effort."
	} else if err != nil {
		return err
	} else {
		rating = routing.Revise(rating)
	}
	files := routing.Files[:min(len(routing.Files), 10)]
	for i := range files {
		files[i] = text.Line(files[i], 200)
	}
	it.save(func(p *journal.Progress) { p.Effort, p.Critical, p.Files = rating.Effort, rating.Critical, files })
	it.record(journal.Event{Name: journal.Routed, Effort: string(rating.Effort), Files: files, Text: routing.Why})
	return nil
}
