package brief

import (
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// An Amendment is a rule proposed for the charter.
type Amendment struct {
	Rule     string `json:"rule"`
	Evidence string `json:"evidence"`
	Why      string `json:"why"`
}

const (
	amendmentsHeader = `# Charter amendments (proposed by Leopold)

> These rules come from your decisions, corrections and git history. None is in force.
> Copy the ones that you agree with into CHARTER.md, and delete the rest.
`
	evidenceLabel = "- **Evidence:** "
	whyLabel      = "- **Why it survived review:** "
)

// ReadAmendments returns the proposals that the person has not dealt with.
func ReadAmendments(p project.Project) ([]Amendment, error) {
	source, err := disk.Read(p.Path(project.Amendments))
	return parseAmendments(source), err
}

func parseAmendments(source []byte) []Amendment {
	var amendments []Amendment
	for _, line := range logLines(source) {
		last := len(amendments) - 1
		if rule, ok := strings.CutPrefix(line, "## "); ok {
			amendments = append(amendments, Amendment{Rule: strings.TrimSpace(rule)})
		} else if evidence, ok := strings.CutPrefix(line, evidenceLabel); ok && last >= 0 {
			amendments[last].Evidence = evidence
		} else if why, ok := strings.CutPrefix(line, whyLabel); ok && last >= 0 {
			amendments[last].Why = why
		}
	}
	return amendments
}

// ProposeAmendments adds the rules that are not proposed yet. It keeps what is there, and with nothing to add writes nothing.
func ProposeAmendments(p project.Project, proposals []Amendment) (added int, err error) {
	logs.Lock()
	defer logs.Unlock()
	source, err := disk.Read(p.Path(project.Amendments))
	if err != nil {
		return 0, err
	}
	gist := func(rule string) string { return strings.ToLower(undecorated(entryValue(rule))) }
	known := map[string]bool{"": true}
	for _, amendment := range parseAmendments(source) {
		known[gist(amendment.Rule)] = true
	}
	for _, a := range proposals {
		if !known[gist(a.Rule)] {
			known[gist(a.Rule)] = true
			entry := []string{"## " + entryValue(a.Rule), "", evidenceLabel + entryValue(a.Evidence), whyLabel + entryValue(a.Why)}
			source, added = withEntry(source, amendmentsHeader, entry), added+1
		}
	}
	if added == 0 {
		return 0, nil
	}
	if err := disk.Replace(p.Path(project.Amendments), source, 0o644); err != nil {
		return 0, err
	}
	return added, nil
}
