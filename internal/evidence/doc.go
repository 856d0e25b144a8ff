// Package evidence measures what makes a green check less than proof.
//
// An [Output] reads what a check prints, so that two red results can be compared. [Doubts] reads a change for
// weakened checks and erased work. [Secrets] knows the values that must reach neither a commit nor a prompt.
// The package only measures: what follows from a finding is the run's to decide.
package evidence
