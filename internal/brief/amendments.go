package brief

import (
	"fmt"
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
	if err != nil {
		return nil, fmt.Errorf("read the proposed amendments: %w", err)
	}
	return parseAmendments(source), nil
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

// ProposeAmendments adds the rules that are not proposed yet.
// It keeps what is there, and with nothing to add writes nothing.
func ProposeAmendments(p project.Project, proposals []Amendment) (added int, err error) {
	logs.Lock()
	defer logs.Unlock()

	path := p.Path(project.Amendments)
	source, err := disk.Read(path)
	if err != nil {
		return 0, fmt.Errorf("read the proposed amendments: %w", err)
	}

	known := map[string]bool{"": true} // An empty rule is never added.
	for _, amendment := range parseAmendments(source) {
		known[amendment.key()] = true
	}
	for _, proposal := range proposals {
		if !known[proposal.key()] {
			known[proposal.key()] = true
			source = withEntry(source, amendmentsHeader, proposal.block())
			added++
		}
	}
	if added == 0 {
		return 0, nil
	}

	if err := disk.Replace(path, source, 0o644); err != nil {
		return 0, fmt.Errorf("save the proposed amendments: %w", err)
	}
	return added, nil
}

// key is the same for two rules that differ only in case, spacing or decoration.
func (a Amendment) key() string { return strings.ToLower(undecorated(entryValue(a.Rule))) }

// block returns the lines that stand for a in the file.
func (a Amendment) block() []string {
	return []string{
		"## " + entryValue(a.Rule),
		"",
		evidenceLabel + entryValue(a.Evidence),
		whyLabel + entryValue(a.Why),
	}
}
