package conduct

import (
	"fmt"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/text"
)

const (
	// revivals is how often in a row a stalled or dead session is taken up again.
	revivals = 1
	// rejectedItems is how many items may be held up by rejections before the cause is taken to lie in none of them.
	rejectedItems = 3
)

// Setbacks count what has gone wrong with a worker's sessions on the way to one report.
type setbacks struct {
	// revived starts again whenever the model answers.
	revived    int
	rejections crew.Rejections
}

// recoverWorker readies the worker for another turn after a failed one, unless the attempt is over.
func (it *item) recoverWorker(failure *agent.Failure, sofar *setbacks) result {
	attempt := it.progress.Attempt
	gotSomewhere := it.now.Tree != attempt.From

	switch failure.Kind {
	case agent.Refused:
		return haltOn(journal.Error.Because(failure.Detail))
	case agent.OutOfTurns:
		why := "It used its " + text.Count(it.run.settings.MaxTurnsPerItem, "model turn") + "."
		if attempt.Next != "" {
			why += " It had yet to hear its last message."
		}
		return result{kind: fails, why: why, output: attempt.Next, outgrown: gotSomewhere}
	case agent.Overlong:
		const why = "Its replies kept running into the model's limit on output. A long file must be written in pieces."
		return result{kind: fails, why: why, outgrown: gotSomewhere}
	case agent.ContextFull:
		return result{kind: fails, why: "Its conversation outgrew the model's context.", outgrown: true}
	case agent.Forgotten:
		if attempt.Briefed {
			it.noteTried("A worker was interrupted, and its session could not be resumed.")
		}
		return haltOn(it.replaceWorker())
	case agent.UsageLimit:
		it.closeWorker() // The next is started on the agent that takes over.
		return proceed()
	case agent.Rejected:
		return it.replaceRejectedWorker(failure, &sofar.rejections)
	default:
		if sofar.revived++; sofar.revived > revivals {
			return fail("Its session failed: " + failure.Detail)
		}
		it.warn("The worker's session is being resumed: %s", failure.Detail)
		it.closeWorker()
		return proceed()
	}
}

// replaceRejectedWorker forgets the session even if no other is to follow, so that no later launch resumes it.
func (it *item) replaceRejectedWorker(failure *agent.Failure, rejections *crew.Rejections) result {
	if rejections.None() { // Saying it again would only crowd out how earlier attempts went.
		it.noteTried("A worker's session ended early, since " + failure.Detail)
	}
	if err := it.replaceWorker(); err != nil {
		return haltOn(err)
	}
	if err := rejections.Add(role.Worker, failure); err != nil {
		return haltOn(err)
	}

	it.warn("A fresh worker takes over, since %s", failure.Detail)
	return proceed()
}

// handOverTo gives the attempt to an agent. A session belongs to the agent that began it, so another starts afresh.
func (it *item) handOverTo(next agent.Profile) error {
	attempt := it.progress.Attempt
	if attempt.Session != "" && attempt.SessionAgent() != next.Name {
		if attempt.Briefed {
			it.noteTried("Another agent began this attempt, and was stopped through no fault of its work.")
		}
		if err := it.replaceWorker(); err != nil {
			return err
		}
	}

	it.update(func(*journal.Progress) { attempt.Agent = next.Name }) // It is saved with the session's name.
	return nil
}

// noteTried leaves word for the workers to come of how one has fared.
func (it *item) noteTried(how string) {
	it.update(func(p *journal.Progress) { p.Tried = latest(attemptsRecalled, p.Tried, text.Mask(how)) })
}

// replaceWorker has a fresh worker go on with the same attempt, and with what the last one had been told to do.
func (it *item) replaceWorker() error {
	it.closeWorker()
	return it.save(func(p *journal.Progress) {
		p.Attempt.Session = ""
		p.Attempt.Briefed = false
		p.Attempt.Next = paragraphs(p.Attempt.Heard, p.Attempt.Next)
		p.Attempt.Heard = ""
	})
}

// parkRejected holds up an item with which fresh sessions fare no better, so that the others go on.
func (it *item) parkRejected(rejected crew.RejectedError) result {
	stop := rejected.Reason.Because(fmt.Sprintf("Item %d: %s\n%s", it.number(), it.Title, rejected.Detail))

	held := 1
	it.run.scheduler.look(func(b *board) {
		for _, other := range b.parked {
			if other.Reason == stop.Reason {
				held++
			}
		}
	})
	if held >= rejectedItems {
		return haltOn(stop)
	}
	return park(stop)
}
