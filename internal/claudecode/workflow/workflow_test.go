package workflow_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/brief"
	"leopold/internal/claudecode/workflow"
	"leopold/internal/plan"
)

func compile(source string, settings brief.Settings) (workflow.Args, error) {
	return workflow.Compile(&brief.Brief{Mission: "M", Charter: "C", Settings: settings}, plan.Parse("PLAN.md", []byte(source)))
}

func TestOpenItemsAreCompiledInWaves(t *testing.T) {
	args, err := compile("- [x] @human Agree\n- [ ] (after: 1) Fix a typo\n- [ ] (after: 2) Add billing\n  @scenario a -> b\n", brief.Defaults())
	require.NoError(t, err)
	var encoded strings.Builder
	require.NoError(t, args.Encode(&encoded))
	assert.JSONEq(t, `{"mission": "M", "charter": "C", "maxReviewRounds": 2, "waves": [
		[{"id": "i2", "text": "Fix a typo", "effort": "low", "critical": false, "sensitive": false, "after": [], "lenses": ["correctness"]}],
		[{"id": "i3", "text": "Add billing", "effort": "max", "critical": true, "sensitive": true, "scenarios": ["a -> b"],
		  "after": ["i2"], "lenses": ["correctness", "security", "does-it-work", "conformance"]}]]}`, encoded.String())
}

func TestAnOrderedListIsAChain(t *testing.T) {
	args, err := compile("- [ ] a\n- [x] b\n- [ ] c\n", brief.Settings{})
	require.NoError(t, err)
	require.Len(t, args.Waves, 2)
	assert.Equal(t, []string{"i1"}, args.Waves[1][0].After)
	assert.Empty(t, args.Waves[1][0].Lenses, "review is off")
}

func TestWhatTheScriptCannotHonourIsRefusedByName(t *testing.T) {
	for source, want := range map[string]string{
		"- [ ] a\n- [ ] @human Approve\n":           "PLAN.md:2: item 2 (Approve) uses @human",
		"- [ ] @tool make\n":                        "uses @tool",
		"- [x] a\n  @on ok -> 2\n- [ ] b\n":         "uses @on",
		"- [x] a\n  @emit k\n- [ ] b\n  @needs k\n": "item 2 (b) uses @needs",
		"- [x] a\n":                      "nothing to compile",
		strings.Repeat("- [ ] a\n", 501): "more than the 1000 agents",
	} {
		_, err := compile(source, brief.Defaults())
		assert.ErrorContains(t, err, want)
	}
}

func TestLimitsThatAWorkflowIgnoresAreNamed(t *testing.T) {
	assert.Empty(t, workflow.UnenforcedLimits(brief.Defaults()))
	limited := brief.Settings{BudgetUSD: 5, Sandbox: brief.SandboxOn}
	assert.Contains(t, workflow.UnenforcedLimits(limited)[0], "budget_usd or sandbox")
}
