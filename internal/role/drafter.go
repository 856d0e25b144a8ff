package role

import "leopold/internal/agent"

// Drafter is the role that turns what a person wants into a brief.
const Drafter Name = "drafter"

// A Draft is the drafter's reply.
type Draft struct {
	Goal      string      `json:"goal"`
	DoneMeans []string    `json:"done_means"`
	Items     []DraftItem `json:"items"`
	Checks    []string    `json:"checks"`
	Questions []string    `json:"questions"`
}

// A DraftItem is one piece of work. After has the positions, from 1, of the items that it needs.
type DraftItem struct {
	Text      string   `json:"text"`
	Scenarios []string `json:"scenarios"`
	After     []int    `json:"after"`
}

// Whether a draft can run shows only once it is written out as a brief.
func (Draft) check() error { return nil }

// A Commission is all that the drafter is told.
type Commission struct {
	// These say what is wanted. A sentence may come with the issue that it names.
	Sentence        string
	Document, Issue *Source

	// Root is the project's directory, and Within the one under it in which the person stands, if they do.
	Root, Within string
	// Files are some of the project's FileCount files.
	Files     []string
	FileCount int
	// Checks are those that the project has already, and Detected those that its files suggest.
	Checks, Detected []string

	// MayAsk says that the person is there to answer questions.
	MayAsk bool
	// Said is what the person has answered and asked to have changed, oldest first.
	Said []Remark
	// Previous is the draft to improve on, and Problem why Leopold could not use it.
	Previous, Problem string
}

// A Remark is something that the person said of a draft.
type Remark struct {
	// Question is the drafter's, if Words answer one.
	Question string
	Words    string
}

// Propose asks for a draft.
func Propose(c Commission) Question[Draft] {
	seat := Seat{Role: Drafter, Access: agent.ReadOnly, Effort: agent.High, Calls: 30}
	return Question[Draft]{seat, render("commission", c)}
}
