package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSkillsNameOnlyCommandsAndFlagsThatExist(t *testing.T) {
	skills, err := filepath.Glob("../claudecode/install/skills/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, skills)
	mention := regexp.MustCompile("(?m)(?:^|[`(])leopold ([^`)\n]+)")
	for _, skill := range skills {
		content, err := os.ReadFile(skill)
		require.NoError(t, err)
		for _, found := range mention.FindAllStringSubmatch(string(content), -1) {
			cmd, rest, err := newRootCmd().Find(strings.Fields(found[1]))
			require.NoError(t, err, "%s: %s", skill, found[0])
			assert.False(t, cmd.HasSubCommands(), "%s: %s", skill, found[0])
			cmd.InitDefaultHelpFlag()
			assert.NoError(t, cmd.ParseFlags(rest), "%s: %s", skill, found[0])
		}
	}
}
