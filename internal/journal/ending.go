package journal

// An Audit is how the mission's criteria came out when they were last tried. Those that it does not name were met.
type Audit struct {
	Unmet   []Gap `json:"unmet,omitempty"`
	Untried []Gap `json:"untried,omitempty"`
	// Missing says why there was no trial at all, if there was none.
	Missing string `json:"missing,omitempty"`
}

// A Gap is a criterion of the mission that was not seen to hold.
type Gap struct {
	Criterion string `json:"criterion"`
	// Evidence is what was seen, or why it could not be tried.
	Evidence string `json:"evidence"`
	// Item is the repair that the auditor proposed.
	Item string `json:"item,omitempty"`
}

func (g Gap) String() string { return "Criterion: " + g.Criterion + "\n" + g.Evidence }

// A Repair is an item that the end of a run adds to the plan.
type Repair struct {
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
}
