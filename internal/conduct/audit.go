package conduct

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
)

// gapsKept bounds each list of an audit.
const gapsKept = 20

// audit has the mission's criteria tried as a user would try them, and returns those that are not met.
func (r *Run) audit(ctx context.Context) ([]journal.Gap, error) {
	if !r.config.Brief.Audited() || r.alreadyComplete {
		return nil, nil
	}

	r.books.Record(event.AuditBegins())
	answer, err := r.askAuditor(ctx)
	if err != nil {
		return nil, err
	}

	audit := auditOf(answer)
	r.books.Record(event.Audit(audit))
	return audit.Unmet, r.books.save(func(s *journal.State) { s.Audit = &audit })
}

// askAuditor gives the auditor a lane, so that nothing which it runs can change the project.
func (r *Run) askAuditor(ctx context.Context) (panel.Answer[role.AuditReport], error) {
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if err != nil {
		return panel.Answer[role.AuditReport]{}, fmt.Errorf("begin the audit: %w", err)
	}
	space, err := r.spareLane(ctx, now.Tree)
	if ctx.Err() != nil {
		return panel.Answer[role.AuditReport]{}, context.Cause(ctx)
	}
	if err != nil {
		err = fmt.Errorf("no copy of the project could be made: %w", err)
		return panel.Missing[role.AuditReport](role.Auditor, err), nil
	}

	post := r.post(space)
	post.Mark = r.mark.Sub("audit")
	defer r.config.Lock.Sweep(post.Mark)

	dossier := role.Dossier{Finished: r.books.memory.summaries(nil, nil), Decisions: r.books.memory.decisionLines()}
	r.books.update(func(s *journal.State) { dossier.Steering = slices.Clone(s.Steering) })
	return panel.Ask(ctx, panel.New(r.crew, post), role.Audit(r.config.Brief.DoneMeans, dossier))
}

// auditOf bounds what the auditor said.
func auditOf(answer panel.Answer[role.AuditReport]) journal.Audit {
	audit := journal.Audit{Missing: answer.Missing}
	for _, unmet := range latest(gapsKept, answer.Reply.Unmet) {
		audit.Unmet = append(audit.Unmet, journal.Gap{
			Criterion: text.Line(text.Mask(unmet.Criterion), 500),
			Evidence:  text.MaskAndClip(unmet.Evidence, 4<<10),
			Item:      text.Line(text.Mask(unmet.Item), 300),
		})
	}
	for _, untried := range latest(gapsKept, answer.Reply.Untried) {
		audit.Untried = append(audit.Untried, journal.Gap{
			Criterion: text.Line(text.Mask(untried.Criterion), 500),
			Evidence:  text.MaskAndClip(untried.Why, 1<<10),
		})
	}
	return audit
}

func describeGaps(gaps []journal.Gap) string {
	var described []string
	for _, gap := range gaps {
		described = append(described, gap.String())
	}
	return paragraphs(described...)
}
