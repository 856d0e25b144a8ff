package brief

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
	"leopold/internal/project"
)

func TestTemplatesAreRefusedUntilFilledIn(t *testing.T) {
	p := project.Project{Root: t.TempDir()}
	_, err := Init(p, nil, []string{"cargo test"})
	require.NoError(t, err)

	_, err = Load(p, nil, noEnv)
	require.ErrorContains(t, err, "MISSION.md:10: this is still the template")
	require.ErrorContains(t, err, "CHARTER.md:11: this is still the template")
	_, err = LoadPlan(p)
	require.ErrorContains(t, err, "PLAN.md:13: item 1 (...) is still the template's")

	for _, file := range []project.File{project.Mission, project.Charter, project.Plan} {
		write(t, p.Path(file), strings.Replace(content(t, p.Path(file)), " ...\n", " My own words\n", 1))
	}
	b, err := Load(p, nil, noEnv)
	require.NoError(t, err)
	want := Defaults()
	want.Sandbox = SandboxAuto
	assert.Equal(t, want, b.Settings)
	assert.Equal(t, []string{"cargo test"}, b.Checks)
	assert.Empty(t, b.Warnings)
	assert.Empty(t, b.Guardrails)
	filled, err := LoadPlan(p)
	require.NoError(t, err)
	assert.Empty(t, filled.Diagnostics)
}

func TestTheOriginalsBlanksAreKnownToo(t *testing.T) {
	const unfilled = "# Charter\n\n> Guidance.\n\n## A\n> More.\n1. ...\n- [ ] ...\n- Prefer: ...\n- Case: ... -> I would: ... because ...\n"
	p := briefed(t)
	write(t, p.Path(project.Charter), unfilled)
	_, err := Load(p, nil, noEnv)
	require.ErrorContains(t, err, "CHARTER.md:7: this is still the template")

	for _, filled := range []string{unfilled + "- Avoid: ORMs\n", strings.Replace(unfilled, "More.\n", "More.\nMine.\n", 1), "> All in a quote.\n"} {
		write(t, p.Path(project.Charter), filled)
		_, err = Load(p, nil, noEnv)
		require.NoError(t, err, filled)
	}

	const samples = "- [ ] First item\n- [ ] Second item\n- [ ] Third item\n"
	for source, refused := range map[string]bool{
		"# Plan\n\n> Guidance.\n\n" + samples:           true,
		"- [ ] a\n- [ ] b — when: <observable check>\n": true,
		samples: false,
	} {
		assert.Equal(t, refused, CheckFilledIn(plan.Parse("PLAN.md", []byte(source))) != nil, source)
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	p := briefed(t)
	own := plan.Parse("tasks.md", []byte("\ufeff* [ ] Mine\r\n"))
	_, err := Init(p, own, nil)
	require.NoError(t, err)
	assert.Equal(t, "Ship it.\n", content(t, p.Path(project.Mission)))

	_, err = Init(p, nil, nil)
	require.ErrorIs(t, err, ErrExists)
	_, err = Init(p, plan.Parse("other.md", []byte("- [ ] Other\n")), nil)
	require.ErrorIs(t, err, ErrExists)
	assert.Equal(t, string(own.Source()), content(t, p.Path(project.Plan)))
}
