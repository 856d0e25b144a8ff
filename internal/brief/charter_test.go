package brief

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/project"
)

func TestOnlyThePlanIsRequired(t *testing.T) {
	b, err := Load(project.Project{Root: t.TempDir()}, nil, noEnv)
	require.NoError(t, err)
	want := Defaults()
	want.Sandbox = SandboxAuto
	assert.Equal(t, &Brief{Settings: want}, b)
}

func TestTheProjectsCharterOutranksThePersons(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, ".config/leopold/CHARTER.md"), "Use tabs.\n")
	write(t, filepath.Join(home, "xdg/leopold/CHARTER.md"), "Use spaces.\n")
	charter := func(p project.Project, xdg string) string {
		env := map[string]string{"HOME": home, "XDG_CONFIG_HOME": xdg}
		b, err := Load(p, nil, func(name string) string { return env[name] })
		require.NoError(t, err)
		return b.Charter
	}

	bare := project.Project{Root: t.TempDir()}
	assert.Equal(t, "Use tabs.\n", charter(bare, ""))
	assert.Equal(t, "Use tabs.\n", charter(bare, "xdg"), "a relative path does not count")
	assert.Equal(t, "Use spaces.\n", charter(bare, filepath.Join(home, "xdg")))
	assert.Regexp(t, `(?s)^Keep it small.*the project's wins.*Use tabs`, charter(briefed(t), ""))
}

func TestTheProjectsGuardrailsOutrankTheMissions(t *testing.T) {
	p := briefed(t)
	write(t, p.Path(project.Guardrails), "Keep out of db.\n\n- budget_usd: none\n"+checksSection+"- `a`\n")
	write(t, p.Path(project.MissionGuardrails), "- budget_usd: 20\n- parallel: 3\n"+checksSection+"- `b`\n- `a`\n")

	b, err := Load(p, nil, noEnv)
	require.NoError(t, err)
	assert.Zero(t, b.Settings.BudgetUSD)
	assert.Equal(t, 3, b.Settings.Parallel)
	assert.ElementsMatch(t, []string{"a", "b"}, b.Checks)
	assert.Equal(t, "Keep out of db.", b.Guardrails)
	assert.Empty(t, b.Warnings)
}
