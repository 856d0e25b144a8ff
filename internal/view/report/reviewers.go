package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Proposal is work that is put to reviewers, as in a pull request.
type Proposal struct {
	// Goal says what it is for, and Items are the finished items that it holds.
	Goal  string
	Items []journal.Finished
	// Unchecked names the files in which it differs from what the last checks ran on.
	Unchecked []string
}

// ForReviewers is the report for people other than the one who ran it. It leaves out that person's answers,
// steering and spending, the warnings, what the lock denied, and what to type.
type ForReviewers struct {
	report   *Report
	proposal Proposal
}

// ReadForReviewers gathers the report on a proposal.
func ReadForReviewers(p project.Project, proposal Proposal) (*ForReviewers, error) {
	o, err := ReadOverview(p)
	if err != nil {
		return nil, err
	}
	decisions, err := ReadDecisions(p, time.Time{})
	if err != nil {
		return nil, err
	}

	proposed := map[plan.ID]bool{}
	items := slices.Clone(proposal.Items)
	for i, f := range items {
		proposed[f.ID] = true
		if f.Attempts == 0 {
			items[i].Summary = "" // With no attempt it was the person's to do, and this is their answer.
		}
	}
	decisions = slices.DeleteFunc(decisions, func(d Decision) bool { return d.By.IsPerson() || !proposed[d.Item] })
	mission := &Mission{Overview: o, finished: items, Decisions: decisions}
	return &ForReviewers{&Report{Mission: mission}, proposal}, nil
}

// Complete reports whether the mission has been seen through.
func (v *ForReviewers) Complete() bool {
	return v.report.Condition == Complete && v.report.Plan.Progress.Open == 0
}

// Markdown returns the whole report.
func (v *ForReviewers) Markdown() string {
	return v.render(func(p page) {
		for _, f := range v.report.finished {
			account := v.report.Account(f)
			writeSummary(p, f, account)
			facts := append(filesAndChecks(f, account), describeDoubts(account)...)
			for _, note := range account.Notes {
				facts = append(facts, describeNote(note))
			}
			p.list("", facts, len(facts), "")
		}
		p.list("## Decisions, riskiest first", v.report.describeDecisions(), len(v.report.Decisions), "")
	})
}

// Outline returns the report with one line for each item, which together have about so many characters.
func (v *ForReviewers) Outline(room int) string {
	return v.render(func(p page) {
		p.part("The whole report is too long to show here. Each commit's message describes its item.")

		var entries []string
		width := max(room/max(len(v.report.finished), 1), 60)
		for _, f := range v.report.finished {
			entry := fmt.Sprintf("Item %d: %s. %s", f.Number, f.Title, f.Summary)
			entries = append(entries, prose(text.Line(entry, width)))
		}
		p.list("", entries, len(entries), "")
	})
}

func (v *ForReviewers) render(writeItems func(page)) string {
	var out strings.Builder
	p := page{bufio.NewWriter(&out)}
	if v.proposal.Goal != "" {
		p.part("%s", prose(v.proposal.Goal))
	}
	p.part("Written by coding agents under Leopold: **%s**.", v.report.Plan.Progress)
	if met := v.report.metAudit(); met != "" {
		p.part("%s", met)
	}
	p.list("## Before you merge", v.cautions(), maxListed, "leopold report")

	if len(v.report.finished) > 0 {
		p.part("## What was done")
		writeItems(p)
	}
	_ = p.Flush() // A strings.Builder never fails.
	return strings.TrimSpace(out.String())
}

func (v *ForReviewers) cautions() []string {
	r := v.report

	var cautions []string
	if files := v.proposal.Unchecked; len(files) > 0 {
		cautions = append(cautions, "**No check has run on exactly this branch.** "+
			"The last checks saw other versions of "+codeList(files, len(files))+".")
	}
	for _, check := range r.State.Baseline.Having(journal.StillRed, journal.Red) {
		cautions = append(cautions, "**A check is red:** "+code(check.Command))
	}
	if !v.Complete() {
		cautions = append(cautions, "**The work is not complete.**"+v.whatIsLeft())
	}
	return slices.Concat(cautions, describeNeeds(r.cautions()))
}

func (v *ForReviewers) whatIsLeft() string {
	var left []string
	for _, standing := range v.report.Plan.Standings {
		if standing.State.Pending() && len(left) < maxListed {
			left = append(left, subEntry(fmt.Sprintf("Item %d is open", standing.Item.Number), standing.Item.Title))
		}
	}
	if len(left) == 0 {
		return " " + prose(v.report.Verdict().Headline) + "."
	}
	return strings.Join(left, "")
}
