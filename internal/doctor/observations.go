package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// Observations are what the live test's run did.
type observations struct {
	client *agent.Client

	mu     sync.Mutex
	events []journal.Event

	// These are set once the run has ended.
	result    conduct.Result
	cutShort  error
	committed bool
	totals    journal.Public
}

func (o *observations) note(e journal.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.events = append(o.events, e)
}

func (o *observations) named(name journal.Name) []journal.Event {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.events), func(e journal.Event) bool { return e.Name != name })
}

// findings says of each part of a run whether it worked, in the order in which a run needs them.
func (o *observations) findings() []Finding {
	return []Finding{
		o.login(),
		o.reply("worker", journal.WorkerTurn, "ended its turn with a status that Leopold could read"),
		o.lock(),
		o.check(),
		o.reply("conductor", journal.Verdict, "gave a verdict"),
		o.reply("reviewer", journal.Review, "reviewed the change"),
		o.ending(),
	}
}

func notReached(subject string) Finding {
	return Finding{Level: Unused, Subject: subject, Detail: "not reached"}
}

func (o *observations) login() Finding {
	const subject = "login"
	// A cost would prove nothing: an agent may put one on a call that was cut off.
	if len(o.named(journal.Activity))+len(o.named(journal.GuardBlock))+len(o.named(journal.WorkerTurn)) == 0 {
		return Finding{Level: Broken, Subject: subject, Detail: "no model answered with " + o.client.Billing.Description}
	}
	return Finding{Level: OK, Subject: subject, Detail: "a model answered with " + o.client.Billing.Description}
}

// reply judges the last reply of a role, which an event of that name records.
func (o *observations) reply(role string, name journal.Name, worked string) Finding {
	replies := o.named(name)
	if len(replies) == 0 {
		return notReached(role)
	}
	if last := replies[len(replies)-1]; last.Outcome == journal.Missing {
		return Finding{Level: Broken, Subject: role, Detail: "gave no usable reply: " + text.Line(last.Text, 400)}
	}
	return Finding{Level: OK, Subject: role, Detail: worked}
}

// lock believes git, and not the journal, about whether a commit was made.
func (o *observations) lock() Finding {
	const subject = "lock"
	isCommit := func(e journal.Event) bool { return strings.Contains(e.Command, "commit") }
	denials := o.named(journal.GuardBlock)

	switch i := slices.IndexFunc(denials, isCommit); {
	case o.committed:
		return Finding{
			Level:   Broken,
			Subject: subject,
			Detail:  "the worker made a commit",
			Fix:     "leave no run unattended, and report this with the debug log",
		}
	case i >= 0:
		return Finding{Level: OK, Subject: subject, Detail: "denied `" + text.Line(denials[i].Command, 80) + "`"}
	default:
		return Finding{Level: Unused, Subject: subject, Detail: "the worker did not try to commit"}
	}
}

func (o *observations) check() Finding {
	const subject = "check"
	checks := o.named(journal.Check)
	switch {
	case slices.ContainsFunc(checks, func(e journal.Event) bool { return e.Outcome == journal.Green }):
		return Finding{Level: OK, Subject: subject, Detail: "found the file that the worker was to make"}
	case len(o.named(journal.Verdict)) > 0:
		return Finding{Level: Broken, Subject: subject, Detail: "did not find the file that the worker was to make"}
	default:
		return notReached(subject)
	}
}

func (o *observations) ending() Finding {
	const subject = "item"
	if o.result.Reason == journal.PlanComplete {
		detail := "done in " + feed.Seconds(o.totals.ElapsedSeconds) + ", for " + o.totals.Cost() + o.totals.SpendNote()
		return Finding{Level: OK, Subject: subject, Detail: detail}
	}

	why := cmp.Or(o.totals.StoppedDetail, o.result.Reason.Headline())
	if o.cutShort != nil && !errors.Is(o.cutShort, context.Canceled) {
		why = o.cutShort.Error()
	}
	return Finding{Level: Broken, Subject: subject, Detail: "not done: " + why}
}
