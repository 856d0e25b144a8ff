package claude

import (
	"fmt"
	"strconv"
	"strings"
)

// Claude Code shows the model only the start of a hook's answer that has over 10,000 characters, and the name of a file
// with the rest. So what is said after a compaction goes in parts, each the answer to a hook of its own.
const (
	partSize = 9_900
	maxParts = 8
)

// compactionHooks returns the hooks that Claude Code calls after a compaction. Each is named by its part's index.
func compactionHooks() hookMatcher {
	hooks := hookMatcher{Matcher: "compact"}
	for i := range maxParts {
		hooks.CallbackIDs = append(hooks.CallbackIDs, strconv.Itoa(i))
	}
	return hooks
}

// afterCompaction answers one of the compactionHooks. A subagent has a task of its own, and is told nothing.
func (t *turn) afterCompaction(callbackID string, in hookInput) answer {
	parts := splitIntoParts(t.message.AfterCompaction)
	i, err := strconv.Atoi(callbackID)
	if err != nil || i >= len(parts) || in.AgentID != "" {
		return answer{}
	}

	if len(parts) == 1 {
		return answer{Output: addContext(sessionStart, parts[0])}
	}
	// The answers reach the model in the order in which they are given.
	return answer{Output: addContext(sessionStart, fmt.Sprintf("Part %d of %d:\n%s", i+1, len(parts), parts[i]))}
}

// splitIntoParts splits text between its lines. A longer line stays whole, and the last part takes all that is left.
func splitIntoParts(text string) []string {
	var parts []string
	var part strings.Builder
	for line := range strings.Lines(text) {
		if part.Len() > 0 && part.Len()+len(line) > partSize && len(parts) < maxParts-1 {
			parts = append(parts, part.String())
			part.Reset()
		}
		part.WriteString(line)
	}

	if part.Len() > 0 {
		parts = append(parts, part.String())
	}
	return parts
}
