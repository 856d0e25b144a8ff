package conduct

import (
	"slices"
	"time"

	"leopold/internal/conduct/checker"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/lock"
	"leopold/internal/lock/guard"
)

// This file tells the lock what is particular to an item, and hears what it denies there.

// permit gives a worker's post what the person has allowed in the item.
func (it *item) permit(post *crew.Post) {
	it.update(func(p *journal.Progress) { post.Site.Granted = slices.Clone(p.Permits.Granted) })

	post.Site.ItemSince = func() (since time.Time) {
		it.update(func(p *journal.Progress) { since = p.Permits.OwnSince })
		return since
	}
	post.Denied = func(command string) {
		// A failure has halted the run.
		_ = it.save(func(p *journal.Progress) { p.Permits.NoteDenied(command, it.run.config.Inspector.Redact) })
	}
}

// noteOwnFiles begins anew the time in which new files are the item's own, whenever others' work has come in.
func (it *item) noteOwnFiles() {
	it.update(func(p *journal.Progress) {
		if p.Permits.OwnSince.IsZero() || p.Permits.OwnFrom != p.Start.Tree {
			p.Permits.OwnSince = time.Now().UTC()
			p.Permits.OwnFrom = p.Start.Tree
		}
	})
}

// personsSite returns a site for the commands that the person wrote into the brief.
func (r *Run) personsSite(w Workspace) lock.Site {
	site := r.site(w)
	site.Author = guard.Person
	return site
}

// toolJob returns the job of a @tool item. One that appeared during the run may be a worker's doing.
func (it *item) toolJob() checker.Job {
	job := it.job(it.space)
	it.run.books.update(func(s *journal.State) {
		if s.PersonsTools[it.Command] {
			job = it.run.untried(job)
		} else {
			job.Site.Author = guard.Model
		}
	})
	return job
}
