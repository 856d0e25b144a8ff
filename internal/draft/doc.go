// Package draft makes a brief from a sentence, a file or an issue, and puts it in the place of the last mission's.
//
// A checklist is taken as it is. Anything else goes to the drafter, whose reply is a model's text: it becomes plain
// work items and checks that pass the whole lock, or nothing. Until the person accepts it, a brief is a Proposal in a
// scratch directory, so whatever goes wrong before then leaves the project as it was.
package draft
