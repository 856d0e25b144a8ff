package brief

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/project"
)

func TestACheckWhoseProgramIsMissingIsNamedWithItsLine(t *testing.T) {
	t.Setenv("BASH_ENV", "")
	for guardrails, want := range map[string]string{
		"## Verification commands\n- `./later.sh`\n- `not-installed -q`\n":    "GUARDRAILS.md:3: the check `not-installed -q`",
		"# Rules\n\n## Final checks\n- ```\n  true\n  not-installed\n  ```\n": "GUARDRAILS.md:4: ",
	} {
		p := briefed(t)
		require.NoError(t, os.WriteFile(p.Path(project.Guardrails), []byte(guardrails), 0o600))
		b, err := Load(p, nil, noEnv)
		require.NoError(t, err)

		require.ErrorContains(t, b.CheckPrograms(p.Root), want)
		require.ErrorContains(t, b.CheckPrograms(p.Root), "calls not-installed, which is not on PATH")
	}
}
