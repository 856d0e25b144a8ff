package journal

import (
	"slices"
	"strings"

	"leopold/internal/text"
)

// A CheckResult is how one check came out.
type CheckResult struct {
	Command string  `json:"command"`
	Outcome Outcome `json:"outcome"`
	Output  string  `json:"output,omitempty"`
}

// CheckResults are those of several checks, in the brief's order.
type CheckResults []CheckResult

// Having returns the results with one of the outcomes.
func (c CheckResults) Having(outcomes ...Outcome) CheckResults {
	return slices.DeleteFunc(slices.Clone(c), func(r CheckResult) bool { return !slices.Contains(outcomes, r.Outcome) })
}

// AnyRed reports whether a check is red that nothing excuses.
func (c CheckResults) AnyRed() bool { return len(c.Having(Red)) > 0 }

// AllGreen reports whether every check passed at the first go.
func (c CheckResults) AllGreen() bool { return len(c.Having(Green)) == len(c) }

// Commands returns the checks themselves.
func (c CheckResults) Commands() []string {
	var commands []string
	for _, result := range c {
		commands = append(commands, result.Command)
	}
	return commands
}

// WithoutOutput returns the commands and outcomes alone.
func (c CheckResults) WithoutOutput() CheckResults {
	var bare CheckResults
	for _, result := range c {
		bare = append(bare, CheckResult{Command: result.Command, Outcome: result.Outcome})
	}
	return bare
}

// KeepGreen marks as green the checks that have passed in later. Once green, a check must stay green.
func (c CheckResults) KeepGreen(later CheckResults) {
	passed := later.Having(Green, Flaky).Commands()
	for i, result := range c {
		if slices.Contains(passed, result.Command) {
			c[i] = CheckResult{Command: result.Command, Outcome: Green}
		}
	}
}

// Describe shows each check with the gist of its output, for the person.
func (c CheckResults) Describe() string {
	var parts []string
	for _, result := range c {
		parts = append(parts, "`"+result.Command+"`\n"+text.MaskAndClip(strings.TrimSpace(result.Output), 1500))
	}
	return strings.Join(parts, "\n")
}
