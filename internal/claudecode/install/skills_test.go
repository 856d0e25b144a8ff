package install

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
)

func TestCodexGetsOnlyTheSkillsThatItCanFollow(t *testing.T) {
	skills, err := shippedSkills(false)
	require.NoError(t, err)
	want := []string{"leopold-brief", "leopold-learn", "leopold-status", "leopold-stop", "leopold-watch"}
	assert.Equal(t, want, slices.Sorted(maps.Keys(skills)))

	for name, content := range skills {
		_, body, _ := strings.Cut(string(content), "\n---\n")
		assert.NotRegexp(t, "ARGUMENTS|/leopold-|AskUserQuestion|TaskStop|Bash tool|!`", body, name)
	}
}

func TestTheBriefSkillsExampleIsReadAsItIsMeant(t *testing.T) {
	skill, err := shipped.ReadFile("skills/brief.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(skill), "```markdown\n")
	example, _, _ = strings.Cut(example, "```")

	p := plan.Parse("PLAN.md", []byte(example))
	assert.Empty(t, p.Diagnostics)
	require.Len(t, p.Items, 3)
	assert.Len(t, p.Items[0].Scenarios, 1)
	assert.Equal(t, []plan.ID{p.Items[0].ID}, p.Items[1].After)
	assert.Equal(t, "make test-integration", p.Items[2].Command)
}
