package brief

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDoneMeansIsFoundAsPeopleHeadIt(t *testing.T) {
	for mission, want := range map[string]string{
		"# Mission\n\n## Done means\n\n<!-- Advice. -->\n\n- It runs.\n\n## Out of scope\n\n- More.\n": "- It runs.",
		"Definition of Done\r\n---\r\nIt runs.\r\n":                                                    "It runs.",
		"### 3. **Done means:**\n\n```\ntool run\n```\n":                                               "```\ntool run\n```",
		"## What \"done\" means\n- a\n### For admins\n- b\n":                                           "- a\n### For admins\n- b",
		"## Done means\n\n<!-- Advice. -->\n\n## Goal\n\nShip it.\n":                                   "",
		"Ship it.\n\n**Done means:**\n- a\n\n## Later\n- b\n":                                          "- a",
		"Done means little here.\n\n- a\n":                                                             "",
		"## Done so far\n\n- It runs.\n":                                                               "",
		"```\n## Done means\n- no\n```\n":                                                              "",
	} {
		assert.Equal(t, want, doneMeans(mission), mission)
	}
}

func TestFinalChecksAreKeptApartFromTheOthers(t *testing.T) {
	for _, source := range []string{
		"## Final checks\n- `make e2e`\n\n## Verification commands\n- `make test`\n",
		"## Verification commands\n- `make test`\n\n## Final Checks (slow)\n- make e2e\n",
		"## Verification commands\n- `make test`\n\n### Final checks\n- `make e2e`\n",
	} {
		b, err := guarded(source)
		require.NoError(t, err)
		assert.Equal(t, []string{"make test"}, b.Checks, source)
		assert.Equal(t, []string{"make e2e"}, b.FinalChecks, source)
		assert.NotContains(t, b.Guardrails, "make", source)
	}
}
