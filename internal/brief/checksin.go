package brief

import "leopold/internal/markdown"

// ChecksIn returns the checks that a GUARDRAILS.md with this text would have, or none if it would be refused.
func ChecksIn(guardrails string) []string {
	b := &Brief{Settings: Defaults()}
	doc, err := markdown.Parse([]byte(guardrails))
	if err != nil || b.readGuardrails("", doc) != nil {
		return nil
	}
	return b.Checks
}
