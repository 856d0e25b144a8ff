package journal

import (
	"fmt"

	"leopold/internal/plan"
)

// IgnoredChanges name what an item has done to ignored files that were there before it, which no diff shows.
// Each list has at most FilesListed.
type IgnoredChanges struct {
	Changed []string `json:"changed,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	// NoCopy are those of them that cannot be brought back.
	NoCopy []string `json:"no_copy,omitempty"`
}

// Key returns the key that the item's entry in the ledger will have.
func (p *Progress) Key(id plan.ID) string { return fmt.Sprintf("%s-%d", id, p.Began.UnixMilli()) }
