package pullrequest

import (
	"slices"

	"leopold/internal/draft"
	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/view/report"
)

// A mission is one whose items the branch has. Each has its own goal, issue, decisions and item numbers.
type mission struct {
	report.Proposal
	// project is as the mission left it.
	project project.Project
}

// missionsOf divides the items among their missions, the earliest first, and returns at least one.
// A mission that has only been planned since is not what is proposed.
func missionsOf(p project.Project, items []journal.Finished) []mission {
	var missions []mission
	archives := p.EarlierMissions()

	for len(items) > 0 {
		last := items[len(items)-1]
		first := slices.IndexFunc(items, func(f journal.Finished) bool { return f.Mission == last.Mission })
		m := mission{Proposal: report.Proposal{Items: items[first:]}, project: p}
		items = items[:first]

		i := slices.IndexFunc(archives, func(there project.Project) bool { return last.Archived && planned(there, last) })
		switch {
		case i >= 0:
			m.project = archives[i]
			archives = archives[i+1:]
		case len(missions) > 0:
			// Its archive has been deleted, so its items are all that there is to tell.
			missions[0].Items = slices.Concat(m.Items, missions[0].Items)
			continue
		}
		missions = slices.Insert(missions, 0, m)
	}

	if len(missions) == 0 {
		return []mission{{project: p}}
	}
	return missions
}

func planned(p project.Project, item journal.Finished) bool {
	plan, err := journal.ReadPlan(p, nil)
	return err == nil && plan.Item(item.ID) != nil
}

// describe returns the report on the mission, in about so many bytes.
func (m mission) describe(origin draft.Origin, scrub func(string) string, limit int) (string, error) {
	m.Goal = origin.Goal
	view, err := report.ReadForReviewers(m.project, m.Proposal)
	if err != nil {
		return "", err
	}

	body := defuse(scrub(view.Markdown()))
	if len(body) > limit {
		body = cutAtLine(defuse(scrub(view.Outline(limit*2/3))), limit)
	}

	// Only the issue that the person named is closed, and only by complete work.
	switch {
	case origin.Issue == "":
		return body, nil
	case view.Complete():
		return "Closes " + origin.Issue + "\n\n" + body, nil
	default:
		return "Part of " + origin.Issue + "\n\n" + body, nil
	}
}
