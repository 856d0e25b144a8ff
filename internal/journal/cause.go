package journal

import (
	"strings"

	"leopold/internal/text"
)

// A Cause is why an attempt failed or a run stopped.
type Cause struct {
	// Why is in Leopold's words, and Output is what a tool or a model wrote that bears them out.
	Why    string `json:"why"`
	Output string `json:"output,omitempty"`
}

func (c Cause) String() string { return strings.TrimSpace(c.Why + "\n" + c.Output) }

// Clip returns c masked, with at most about limit bytes in each part.
func (c Cause) Clip(limit int) Cause {
	return Cause{Why: text.MaskAndClip(c.Why, limit), Output: text.MaskAndClip(c.Output, limit)}
}
