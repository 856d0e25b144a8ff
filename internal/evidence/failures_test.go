package evidence_test

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/evidence"
)

const (
	checkout = "/home/dev/shop"
	lane     = "/cache/lanes/lane-2"
)

func outputOf(top, printed string) *evidence.Output {
	output := evidence.NewOutput(top)
	_, _ = io.WriteString(output, printed)
	return output
}

func failuresOf(printed string) []string { return outputOf(checkout, printed).Failures() }

// recordings returns what each tool printed in each state. See testdata/record.sh.
func recordings(t testing.TB) map[string]map[string]string {
	files, err := filepath.Glob("testdata/output/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)

	tools := map[string]map[string]string{}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		require.NoError(t, err)

		states := map[string]string{}
		for _, state := range archive.Files {
			states[state.Name] = string(state.Data)
		}
		tools[strings.TrimSuffix(filepath.Base(file), ".txtar")] = states
	}
	return tools
}

func TestRealToolsShowNewFailuresAndNoNoise(t *testing.T) {
	// These tools print the same words for the twin as for the old failure, and so cannot name it.
	nameless := strings.Fields("tsc tsc-pretty mypy ruff ruff-concise cargo-build")

	for tool, printed := range recordings(t) {
		t.Run(tool, func(t *testing.T) {
			base := failuresOf(printed["base"])
			require.NotEmpty(t, base)
			fresh := func(state string) string {
				return strings.ToLower(strings.Join(evidence.NewFailures(base, failuresOf(printed[state])), "\n"))
			}

			assert.Equal(t, base, outputOf(lane, printed["moved"]).Failures(), "another lane, moved lines, a new test")
			assert.Empty(t, evidence.NewFailures(failuresOf(printed["broken"]), base), "a failure is fixed")
			assert.Empty(t, evidence.NewFailures(failuresOf(printed["twin"]), base), "a twin is fixed")

			assert.Contains(t, fresh("broken"), "adds")
			assert.NotContains(t, fresh("broken"), "old")
			if slices.Contains(nameless, tool) {
				assert.Contains(t, fresh("twin"), "more often than before")
			} else {
				assert.Contains(t, fresh("twin"), "twin")
			}
			if printed["syntax"] != "" {
				assert.NotEmpty(t, fresh("syntax"))
			}
			if printed["timeout"] != "" {
				assert.Contains(t, fresh("timeout"), "adds")
			}
		})
	}
}

func TestATaskRunnersPrefixHidesNoFailure(t *testing.T) {
	for tool, printed := range recordings(t) {
		if tool == "pnpm" || tool == "turbo" {
			continue
		}

		for _, prefix := range []string{"packages/api test: ", "@shop/api:test:unit: ", "[api] "} {
			under := func(top, state string) []string {
				return outputOf(top, prefix+strings.ReplaceAll(printed[state], "\n", "\n"+prefix)).Failures()
			}
			base := under(checkout, "base")
			assert.Equal(t, base, under(lane, "moved"), tool)

			fresh := strings.Join(evidence.NewFailures(base, under(checkout, "broken")), "\n")
			assert.Contains(t, strings.ToLower(fresh), "adds", tool)
			assert.Contains(t, fresh, strings.TrimSpace(prefix), tool)
		}
	}
}

func TestWhatDiffersFromRunToRunIsNoNewFailure(t *testing.T) {
	for _, pair := range [][2]string{
		{"FAIL old (12 ms)\n", "FAIL old (1.5s)\n"},
		{"  ✕ old\n", "  ✕ old (3 ms)\n"},
		{"FAIL old: 1 file differs\n", "FAIL old: 12 files differs\n"},
		{"3 passed, 1 failed\nold is wrong\n", "ok new\n14 passed, 1 failed\nold is wrong\n"},
		{"a is wrong\nb is wrong\n", "b is wrong\r\na is wrong"},
		{"not ok 3 - old seed=1\n", "not ok 4 - old seed=98765\n"},
		{"no server on localhost:4001 at 2025-01-31T23:59:59Z\n", "no server on localhost:51234 at 2025-02-01T00:00:01Z\n"},
		{"broken on Fri Jan 31 23:59:59 UTC 2025\n", "broken on Sat Feb  1 00:00:01 UTC 2025\n"},
		{"cannot read /var/folders/x1/T/tmp.aB3/f\n", "cannot read /private/var/folders/x1/T/tmp.Zq9/f\n"},
		{"bad build 3f9a2c1\n", "bad build 1234567\n"},
		{"make: *** [Makefile:4: test] Error 1\n", "make: *** [Makefile:19: test] Error 1\n"},
		{"\x1b[31mFAIL\x1b[0m old\n", "FAIL old\n"},
		{"FAIL a.test.js\n", "PASS b.test.js\n  ● Console\n\n    Error: logged on purpose\nFAIL a.test.js (6.1 s)\n"},
		{"not ok 1 - old\n", "not ok 1 - old\nnot ok 2 - later # TODO\n"},
		{"--- FAIL: TestOld (0s)\n", "=== RUN   TestState/FAILED\n--- PASS: TestState/FAILED\n--- FAIL: TestOld (0s)\n"},
	} {
		assert.NotEmpty(t, failuresOf(pair[0]), pair[0])
		assert.Equal(t, failuresOf(pair[0]), failuresOf(pair[1]))
	}
}

func TestWhatDiffersBetweenTwoRunsOnTheSameFilesIsNoise(t *testing.T) {
	old := func(word string) string { return "--- FAIL: TestOld (0s)\n    a_test.go:5: no user " + word + "\n" }
	before := failuresOf(old("qwf"))
	fresh := func(first, second string) []string {
		return evidence.NewInBoth(before, failuresOf(first), failuresOf(second))
	}

	assert.Empty(t, fresh(old("zxk"), old("plm")))
	assert.Equal(t, []string{"a_test.go: no user nil"}, fresh(old("nil"), old("nil")))
	assert.Contains(t, fresh(old("zxk")+"--- FAIL: TestA (0s)\n", old("plm")+"--- FAIL: TestB (0s)\n"), "--- FAIL: TestB")
}

func TestWhatIsNewIsNamed(t *testing.T) {
	const goOld = "--- FAIL: TestTable (0s)\n    a_test.go:9: case a: got 1\n"
	const unittestOld = "FAIL: test_old (t.T.test_old)\nTraceback (most recent call last):\n"
	for _, c := range []struct{ before, now, want string }{
		{"--- FAIL: TestAdd/1 (0s)\n", "--- FAIL: TestAdd/2 (0s)\n", "--- FAIL: TestAdd/2"},
		{"FAILED t.py::test_a[1-2] - no\n", "FAILED t.py::test_a[1-3] - no\n", "FAILED t.py::test_a[1-3]"},
		{"  ✕ case 1\n", "  ✕ case 2\n", "✕ case 2"},
		{"not ok 1\n", "not ok 1\nnot ok 2\n", "not ok (more often than before)"},
		{"FAIL test1\n", "FAIL test2\n", "FAIL test2"},
		{"FAIL: a\n", "FAIL: a\nFAIL: 3 files differ\n", "FAIL: N file differ"},
		{"FAIL: a\n", "FAIL: a\nrun.sh: line 4: jq: command not found\n", "run.sh: line N: jq: command not found"},
		{"FAIL: a\n", "FAIL: a\nmake: *** [Makefile:9: lint] Error 1\n", "make: *** [Makefile: lint] Error N"},
		{"a is wrong\nFAILED: see above\n", "a is wrong\nb is wrong\nFAILED: see above\n", "b is wrong"},
		{"a.go\n", "a.go\nb.go\n", "b.go"},
		{goOld, goOld + "    a_test.go:9: case b: got 1\n", "a_test.go: case b: got N"},
		{unittestOld + "AssertionError: known\n", unittestOld + "NameError: add\n", "NameError: add"},
		{"E   assert a\nFAILED t.py::test_a\n", "E   KeyError: 'b'\nFAILED t.py::test_a\n", "KeyError: 'b'"},
		{"a is wrong\n", "a is wrong\nb is not ok\n", "b is not ok"},
		{"", "Checking b failed\n", "Checking b failed"},
		{"a.js\n  1:1  warning  x\n", "a.js\n  1:1  warning  x\n  2:1  warning  y\n", "N:N warning y"},
	} {
		assert.Equal(t, []string{c.want}, evidence.NewFailures(failuresOf(c.before), failuresOf(c.now)))
	}
}

func TestTooManyFailuresToListAreStillCompared(t *testing.T) {
	var old []string
	for i := range 3000 {
		old = append(old, fmt.Sprintf("--- FAIL: TestM%d (0.00s)\n", i))
	}
	with := func(lines ...string) []string { return failuresOf(strings.Join(lines, "")) }
	before := with(old...)
	assert.Len(t, before, 1001)

	slices.Reverse(old)
	assert.Equal(t, before, with(old...))
	assert.Empty(t, evidence.NewFailures(before, with(old[:2900]...)), "fixing some brings others into the list")
	assert.Equal(t, []string{"--- FAIL: TestA"}, evidence.NewFailures(before, with(append(old, "--- FAIL: TestA\n")...)))
	assert.Equal(t, []string{"1 more failure than before, among too many to list"},
		evidence.NewFailures(before, with(append(old, "--- FAIL: TestZ\n")...)))
	assert.Len(t, evidence.NewFailures(nil, before), 41)
}
