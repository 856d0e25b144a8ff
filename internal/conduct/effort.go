package conduct

import (
	"context"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/risk"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// rating returns how risky the item is: by its words, by the router's look, and by the files that it changed.
func (it *item) rating(changed []workspace.Change) risk.Rating {
	rating := it.run.rate(it.Text)
	if it.progress.Effort != "" {
		rating.Effort = it.progress.Effort
		rating.Critical = it.progress.Critical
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

// chooseEffort has the router look at how far the item reaches, once. If it fails, the item's words decide.
func (it *item) chooseEffort(ctx context.Context) error {
	if !it.run.settings.SmartRouting || it.progress.Effort != "" {
		return nil
	}

	it.setPhase(journal.Preparing)
	answer, err := panel.Ask(ctx, it.panel, role.Gauge(it.recollect()))
	if err != nil {
		return err
	}

	reach := answer.Reply
	rating := it.rating(nil)
	if answer.Missing != "" {
		reach.Why = answer.Missing + " The item's words set its effort."
	} else {
		rating = reach.Revise(rating)
	}
	files := reach.Files[:min(len(reach.Files), 10)]
	for i, file := range files {
		files[i] = text.Line(file, 200)
	}

	it.record(event.EffortChosen(rating.Effort, files, reach.Why))
	return it.save(func(p *journal.Progress) {
		p.Effort = rating.Effort
		p.Critical = rating.Critical
		p.Files = files
	})
}
