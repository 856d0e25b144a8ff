package evidence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/evidence"
)

// withPrograms returns a new directory that holds some programs.
func withPrograms(t testing.TB, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	return dir
}

func TestACheckThatIsSureToCallAMissingProgram(t *testing.T) {
	t.Setenv("PATH", withPrograms(t, "here", "env", "timeout"))
	t.Setenv("BASH_ENV", "")

	for _, check := range []string{
		"gone -q", "cd web && gone", "CI=1 gone", "here && gone", "here; gone", "gone | here", "(cd web; gone)",
		"! gone", `test -z "$(gone -l .)"`, "env CI=1 timeout 60 gone", "time gone", "set -e\nhere\ngone",
		"gone || exit 1", "gone || { echo no; false; }", "for d in a b; do gone $d; done", "export CI=1; gone",
		"gone install && here", "if here; then here; fi; gone", "here || true; gone",
	} {
		failing, program := evidence.MissingProgram(t.TempDir(), []string{"here", check})
		assert.Equal(t, "gone", program, check)
		assert.Equal(t, check, failing)
	}

	for _, check := range []string{
		"here gone", "./gone", "bin/gone", "~/gone", "$TOOL", `"$HOME"/gone`, "cd x && [ -e y ] && [[ -e z ]] && :",
		"gone() { here; }; gone", "source .venv/bin/activate && gone", ". ./env.sh; gone", `eval "$(here env)"; gone`,
		"PATH=bin:$PATH gone", "export PATH=bin; gone", "env PATH=bin gone", `export "PATH=bin"; gone`,
		"command -v gone || echo skipped", "command -v gone >/dev/null && gone", "which gone && gone",
		"! command -v gone || gone", "gone || here", "here || gone", "if [ -e x ]; then gone; fi",
		"[ -e x ] && gone", "[ -e x ] || exit 0; gone", "[ -e v ] && . v/activate; gone", "here install x && gone",
		"timeout -s KILL 5 here",
	} {
		_, program := evidence.MissingProgram(t.TempDir(), []string{check})
		assert.Empty(t, program, check)
	}

	_, program := evidence.MissingProgram(t.TempDir(), []string{"here install x", "gone"})
	assert.Empty(t, program, "an earlier check may install it")
}

func TestARelativeEntryOfPATHStartsAtTheProject(t *testing.T) {
	t.Setenv("PATH", ".")
	t.Setenv("BASH_ENV", "")

	_, program := evidence.MissingProgram(withPrograms(t, "here"), []string{"here", "cd web && there", "gone"})
	assert.Equal(t, "gone", program)
}

func FuzzMissingProgram(f *testing.F) {
	f.Add(`f() { a; }; cd x && V=1 env W=2 timeout 5 b "$(c)" || { d; exit 1; }; [[ -e y ]] && e`)

	f.Fuzz(func(t *testing.T, check string) {
		_, program := evidence.MissingProgram("/", []string{check[:min(len(check), 2000)]})
		require.NotContains(t, program, "/")
	})
}

func TestAProgramThatARunnerCannotFindIsNamed(t *testing.T) {
	for output, want := range map[string]string{
		"> vitest run\n\nsh: 1: vitest: not found\n ELIFECYCLE  Test failed.":                 "vitest",
		"error: Failed to spawn: mypy\n  cause: No such file or directory":                    "mypy",
		"sh: vitest: command not found":                                                       "vitest",
		"make: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127":     "pytest",
		"error: Failed to spawn: `ruff`\n  Caused by: No such file or directory (os error 2)": "ruff",
		"/usr/bin/python3: No module named pytest":                                            "pytest",

		"sh: 1: ./check.sh: not found":                    "",
		"/usr/bin/python3: No module named shop":          "",
		"--- FAIL: TestRun (0s)\n sh: 1: shop: not found": "",
	} {
		assert.Equal(t, want, evidence.NotInstalled(output), output)
	}
}
