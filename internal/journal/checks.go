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
	// Failures tell apart the ways in which it failed. NewFailures are those that a StillRed check did not show before.
	Failures    []string `json:"failures,omitempty"`
	NewFailures []string `json:"new_failures,omitempty"`
}

// CheckResults are those of several checks, in the brief's order.
type CheckResults []CheckResult

// Having returns the results with one of the outcomes.
func (c CheckResults) Having(outcomes ...Outcome) CheckResults {
	return slices.DeleteFunc(slices.Clone(c), func(r CheckResult) bool { return !slices.Contains(outcomes, r.Outcome) })
}

// AnyRed reports whether a check is red that nothing excuses.
func (c CheckResults) AnyRed() bool { return len(c.Having(Red)) > 0 }

// Commands returns the checks themselves.
func (c CheckResults) Commands() []string {
	var commands []string
	for _, result := range c {
		commands = append(commands, result.Command)
	}
	return commands
}

// WithoutOutput returns the commands and how they came out.
func (c CheckResults) WithoutOutput() CheckResults {
	var bare CheckResults
	for _, result := range c {
		result.Output = ""
		result.Failures = nil
		bare = append(bare, result)
	}
	return bare
}

// AsBaseline returns the results as later work is judged against them: Green, or StillRed with what failed.
func (c CheckResults) AsBaseline() CheckResults {
	var baseline CheckResults
	for _, result := range c {
		standing := CheckResult{Command: result.Command, Outcome: Green}
		if result.Outcome == Red || result.Outcome == StillRed {
			standing.Outcome = StillRed
			standing.Output = result.Output
			standing.Failures = result.Failures
		}
		baseline = append(baseline, standing)
	}
	return baseline
}

// With returns c with the later results in place of any for the same checks.
func (c CheckResults) With(later CheckResults) CheckResults {
	renewed := later.Commands()
	kept := slices.DeleteFunc(slices.Clone(c), func(r CheckResult) bool { return slices.Contains(renewed, r.Command) })
	return append(kept, later...)
}

// Describe shows each check with the gist of its output, for the person.
func (c CheckResults) Describe() string {
	var parts []string
	for _, result := range c {
		parts = append(parts, "`"+result.Command+"`\n"+text.MaskAndClip(strings.TrimSpace(result.Output), 1500))
	}
	return strings.Join(parts, "\n")
}
