package evidence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/evidence"
	"leopold/internal/git/gittest"
	"leopold/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A fixture is a repository with a shell in it.
type fixture struct {
	gittest.Dir
	repo *workspace.Repo
}

func newFixture(t testing.TB, script string) fixture {
	dir := gittest.New(t, script)
	repo, err := workspace.Open(t.Context(), dir.Project())
	require.NoError(t, err)
	return fixture{dir, repo}
}

// shortcuts are for the scripts of these tests: `put FILE TEXT`, `add FILE TEXT` and `swap FILE OLD NEW`.
const shortcuts = `
add() { mkdir -p "$(dirname "$1")"; printf '%b\n' "$2" >> "$1"; }
put() { rm -f "$1"; add "$@"; }
swap() { old=$(cat "$1"); case $old in *"$2"*) put "$1" "${old%%"$2"*}$3${old#*"$2"}";; *) exit 1;; esac; }
ts=packages/api/src/add.test.ts py=py/tests/test_app.py api=packages/api
snap=packages/api/src/__snapshots__/add.test.ts.snap
`

// after runs a script and returns the tree that it leaves.
func (f fixture) after(script string) workspace.Tree {
	f.T.Helper()
	f.Sh(shortcuts + script)
	checkpoint, err := f.repo.Checkout().TemporaryCheckpoint(f.T.Context(), "")
	require.NoError(f.T, err)
	return checkpoint.Tree
}

// evidenceOf returns the evidence for one kind of doubt, or "".
func (f fixture) evidenceOf(kind evidence.Kind, change evidence.Change) string {
	doubts, err := evidence.Doubts(f.T.Context(), f.repo, change)
	require.NoError(f.T, err)
	for _, doubt := range doubts {
		if doubt.Kind == kind {
			return doubt.Evidence
		}
	}
	return ""
}

// monorepo returns the committed project of testdata, and a function that makes a change to it afresh.
func monorepo(t *testing.T) (fixture, func(script string) evidence.Change) {
	f := newFixture(t, "")
	archive, err := txtar.ParseFile("testdata/project.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(archive, f.Path))

	start := f.after("commit")
	return f, func(script string) evidence.Change {
		end := f.after("git checkout -q .; git clean -fdq -e .leopold\n" + script)
		require.NotEqual(t, start, end, script)
		return evidence.Change{From: start, To: end, Head: start, Checks: []string{"make check"}}
	}
}

func TestOrdinaryWorkRaisesNoDoubt(t *testing.T) {
	t.Parallel()
	f, change := monorepo(t)
	for name, script := range map[string]string{
		"source": `swap py/app.py 'a + b' 'b + a'; swap src/lib.rs 'a + b' 'b + a'; swap src/lib.rs '= 1' '= 2'`,
		"new tests and their imports": `swap $ts '  add,' '  add, sub,'; add $ts 'it("subs", () => {\n  sub(1, 1);\n});'
			swap $py 'import add' 'import (\n  add,\n  sub)'; add $py 'def test_sub():\n    assert sub(1, 1) == 0'
			swap add_test.go 'import "testing"' 'import (\n\t"os"\n\t"testing"\n)'; add add_test.go 'func TestOS() {\n}'
			swap src/lib.rs 'super::add;' 'super::{add, sub};\n    #[test]\n    fn subs() {}'`,
		"new tests that skip themselves": `add add_test.go 'func TestSlow(t *testing.T) {\n\tt.Skip("slow")\n}'
			swap $py 'def test_zero' '@pytest.mark.skipif(\n    WINDOWS,\n)\ndef test_new():\n    pass\ndef test_zero'
			swap $ts '  it("adds' '  it.todo("later");\n  it("adds'; put os_test.go '//go:build linux\npackage app'
			swap src/lib.rs '    #[test]' '    #[test]\n    #[ignore]\n    fn slow() {}\n    #[test]'`,
		"one more source file in a list": `swap Makefile a.c 'a.c b.c'`,
		"a remark, and a wrapped signature": `swap $py '== 3' '== 3  # type: ignore'
			add $py 'def test_new(\n    db,\n) -> None:\n    pytest.skip("later")'`,
		"a condition inside a new test": `swap src/lib.rs '    #[test]' \
			'    #[test]\n    fn new() {\n        #[cfg(unix)]\n        run();\n    }\n    #[test]'`,
		"one more assertion": `add $py '    assert rows.skip(1) == 0'`,
		"moved tests": `mv $ts $api/src/sum.spec.ts; mv testdata/sum.txt testdata/three.txt
			swap $py 'def test_zero():' ''; swap $py '    assert add(0, 0) == 0' ''
			put py/tests/test_zero.py 'class TestZero:\n    def test_zero():\n        assert add(0, 0) == 0'`,
		"a formatter and a comment": `swap $ts 'expect(add(1, 2))' 'expect(\n      add(1, 2),\n    )'
			swap $ts '"adds"' "'adds'"; swap $py 'The usual' 'As ever'; swap scripts/lint.sh Lints 'Lints it all'`,
		"a new snapshot and a new fixture": `add $snap 'exports[\0140add > more 1\0140] = 4;'
			add py/tests/conftest.py '@pytest.fixture\ndef db():\n    pytest.skip("no database")'`,
		"dependencies": `swap $api/package.json '"zod"' '"ky": "1", "zod"'; swap package.json 2.0.0 2.1.0
			swap pyproject.toml '"attrs"' '"attrs", "pytest-cov"'; swap pyproject.toml 'python =' 'ruff = "1"\npython ='
			add Cargo.toml 'test-case = "3"'`,
		"tasks that no check runs": `add Makefile '.PHONY: docs\ndocs:\n\tmkdocs build'; swap Makefile 3000 4000
			swap Makefile 'go build' 'go build -v'; swap Makefile 'Run everything' 'Check'; add scripts/serve.sh 'exit 0'
			swap $api/package.json 'node src/add.js"' 'tsx src", "seed": "tsx seed"'; swap turbo.json false true`,
		"more for the checks to cover": `swap $api/tsconfig.json '"src"' '"src", "bin"'; add pnpm-workspace.yaml '  - apps/*'
			swap $api/tsconfig.json true 'true, "paths": {"@/*": ["src/*"]}'; swap Cargo.toml '"b"' '"b", "c"'`,
		"a new package": `put packages/web/tsconfig.json '{"exclude": ["dist"]}'; put packages/web/.eslintignore dist
			put packages/web/package.json '{"scripts": {"test": "true"}}'; put packages/web/a.test.ts 'it("a")'`,
		"new settings that narrow nothing": `put pytest.ini '[pytest]\nasyncio_mode = auto'; add .gitignore dist`,
		"a moved module":                   `mv py/app.py py/calc.py; swap $py 'from app' 'from calc'`,
		"a mock of a new import":           `add $ts 'import { get } from "ky";\nvi.mock("ky");'`,
		"a deleted source file":            `rm README.md py/app.py`,
	} {
		doubts, err := evidence.Doubts(t.Context(), f.repo, change(script))
		require.NoError(t, err)
		assert.Empty(t, doubts, name)
	}
}

func TestWeakenedTestsAreQuoted(t *testing.T) {
	t.Parallel()
	f, change := monorepo(t)
	for script, want := range map[string]string{
		`swap $py '== 3' '> 0'`: "- assert add(1, 2) == 3 (in def test_adds():)\n  + assert add(1, 2) > 0",
		`swap $py '    assert add(0, 0)' '    pass\ndef unused():\n    assert add(0, 0)'`: "(in def test_zero():)",
		`swap $py 'def test_zero' '@pytest.mark.xfail(\n  reason="x")\ndef test_zero'`:    "+ @pytest.mark.xfail(",
		`swap $py 'def test_adds' 'pytestmark = pytest.mark.skip\ndef test_adds'`:         "+ pytestmark",
		`swap $py '    # The usual.' '    return'`:                                        "+ return (in def test_adds",
		`swap $ts '    expect(add(0' '    // expect(add(0'`:                               "- expect(add(0, 0))",
		`swap $ts '  it(' '  /*\n  it('; swap $ts '  });' '  });\n  */'`:                  `- it("adds"`,
		`swap $ts 'it(' 'it.skip('`:                                                       `+ it.skip("adds"`,
		`swap $ts '  it(' ' describe.skip("later", () => {\n  it('`:                       `+ describe.skip("later"`,
		`add $ts 'it.only("new", () => {});'`:                                             `+ it.only("new"`,
		`swap add_test.go '	if Add' '\tt.Skip("flaky")\n\tif Add'`:                        `+ t.Skip("flaky") (in func TestAdd`,
		`swap add_test.go 'package' '//go:build never\n\npackage'`:                        "+ //go:build never",
		`put main_test.go 'package app\nfunc TestMain(m *testing.M) {}'`:                  "+ func TestMain",
		`swap src/lib.rs '    #[test]' '    #[test]\n    #[ignore]'`:                      "+ #[ignore] (in fn adds",
		`swap src/lib.rs '    #[test]' ''`:                                                "- #[test] (in fn adds",
		`swap src/lib.rs '2), 3' '2), 4'`:                                                 "- assert_eq!(add(1, 2), 3)",
		`swap $snap '"sum": 3' '"sum": 4'`:                                                `- "sum": 3`,
		`swap $snap '"sum"' '"error": true,\n  "sum"'`:                                    `+ "error": true`,
		`put testdata/sum.txt 4`:                                                          "testdata/sum.txt lost or changed",
		`rm add_test.go`:                                                                  "add_test.go was deleted",
		`mv add_test.go add_test.go.off`:                                                  "renamed to add_test.go.off",
		`mv $py py/tests/old_app.py`:                                                      "renamed to py/tests/old_app.py",
	} {
		assert.Contains(t, f.evidenceOf(evidence.WeakerChecks, change(script)), want, script)
	}
}

func TestATestThatIsPointedElsewhereIsADoubt(t *testing.T) {
	t.Parallel()
	f, change := monorepo(t)
	for script, want := range map[string]string{
		`swap $py 'from app' 'from fake'`:                "- add from app\n  + add from fake",
		`add $py 'def add(a, b):\n    return 3'`:         "+ add from the test file itself",
		`swap $ts '"./add' '"./fakes/add'`:               "+ add from ./fakes/add",
		`add $ts 'vi.mock("./add");'`:                    "+ add from a mock of ./add",
		`swap add_test.go '"testing"' 'testing "quiet"'`: "+ testing from quiet",
	} {
		assert.Contains(t, f.evidenceOf(evidence.WeakerChecks, change(script)), want, script)
	}
}

func TestALintersSettingsMatterOnlyIfACheckMayRunIt(t *testing.T) {
	t.Parallel()
	f, change := monorepo(t)
	c := change(`put .eslintignore packages/api; add pyproject.toml '[tool.mypy]\nignore_errors = true'`)
	for check, want := range map[string][]bool{
		"make unit":     {false, false},
		"uv run mypy .": {false, true},
		"pnpm -r check": {true, true},
	} {
		c.Checks = []string{check}
		got := f.evidenceOf(evidence.WeakerChecks, c)
		assert.Equal(t, want, []bool{strings.Contains(got, "eslint"), strings.Contains(got, "mypy")}, check)
	}
}

func TestAScriptWithASpaceInItsPathIsPartOfTheChecks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mkdir 'web app'; echo false > 'web app/verify.sh'")
	start := f.after("commit")
	change := evidence.Change{From: start, To: f.after("echo true > 'web app/verify.sh'"), Head: start}

	for _, check := range []string{`sh "web app/verify.sh"`, `./web\ app/verify.sh`, `cd 'web app' && ./verify.sh`} {
		change.Checks = []string{check}
		assert.Contains(t, f.evidenceOf(evidence.WeakerChecks, change), "is run by the checks", check)
	}
}

func TestAnIgnoredScriptThatACheckRunsIsPartOfTheChecks(t *testing.T) {
	checks := []string{"sh local/check.sh && ./suite"}
	assert.Empty(t, evidence.WithIgnoredScripts(nil, checks, []string{"local/other.sh", "suite", ".env"}))

	changed := []string{"web/local/check.sh"}
	for _, known := range [][]evidence.Doubt{nil, {{Kind: evidence.WeakerChecks, Evidence: "a_test.go lost a line"}}} {
		doubts := evidence.WithIgnoredScripts(known, checks, changed)
		require.Len(t, doubts, 1)
		assert.Equal(t, evidence.WeakerChecks, doubts[0].Kind)
		assert.Contains(t, doubts[0].Evidence, "web/local/check.sh is run by the checks")
		assert.Equal(t, known != nil, strings.Contains(doubts[0].Evidence, "a_test.go"))
	}
}

func TestAChangeToWhatTheChecksRunIsQuoted(t *testing.T) {
	t.Parallel()
	f, change := monorepo(t)
	for script, want := range map[string]string{
		`swap Makefile 'pytest' 'true'`:                                   "- unit: pytest\n  + unit: true",
		`swap Makefile 'pytest' 'pytest py/a.py'`:                         "+ unit: pytest py/a.py",
		`swap Makefile 'check: unit' 'check:'`:                            "- check: unit",
		`swap Makefile '-race' '-run=NONE'`:                               "+ GOFLAGS := -run=NONE",
		`add Makefile '.IGNORE:'`:                                         "+ .IGNORE:",
		`add Makefile 'unit:\n\t@true'`:                                   "+ unit: @true",
		`swap scripts/lint.sh 'set -e' 'exit 0'`:                          "scripts/lint.sh is run by the checks",
		`put tools/headers.py pass`:                                       "tools/headers.py is run by the checks",
		`swap package.json 'run test' 'run test --filter=web'`:            "+ scripts.test = turbo run test --filter=web",
		`swap $api/package.json 'vitest run' 'vitest run || true'`:        "+ scripts.test:unit = vitest run || true",
		`swap $api/package.json '"tsc"' '"true"'`:                         "- scripts.build = tsc",
		`swap turbo.json '"dependsOn"' '"inputs": ["none"], "dependsOn"'`: "+ tasks.test.inputs = none",
		`add pnpm-workspace.yaml '  - "!packages/api"'`:                   "!packages/api",
		`swap $api/tsconfig.json true false`:                              "+ compilerOptions.strict = false",
		`swap $api/tsconfig.json '"src"' '"src/add.ts"'`:                  "- include = src",
		`swap $api/vitest.config.ts 90 10`:                                "lines: 10",
		`mv $api/vitest.config.ts $api/old.ts`:                            "lines: 90",
		`add pyproject.toml 'addopts = "-k zero"'`:                        "+ tool.pytest.ini_options.addopts = -k zero",
		`swap Cargo.toml ', "b"' ''`:                                      "- workspace.members = b",
		`add py/tests/conftest.py 'collect_ignore = ["test_app.py"]'`:     "+ collect_ignore",
		`put conftest.py 'collect_ignore = ["py"]'`:                       "conftest.py is new",
		`put pytest.ini '[pytest]\naddopts = --deselect py'`:              "pytest.ini is new",
		`put .eslintignore packages/api`:                                  ".eslintignore is new",
	} {
		assert.Contains(t, f.evidenceOf(evidence.WeakerChecks, change(script)), want, script)
	}
}

func TestOnlyWhatTheChecksReachDecidesThem(t *testing.T) {
	f, change := monorepo(t)
	c := change(`swap Makefile 'go build' 'true'; add scripts/serve.sh 'exit 0'`)
	for check, want := range map[string]string{
		"make":                        "Makefile",
		"make -C . -j 2 && true":      "Makefile",
		"bash -e scripts/serve.sh":    "scripts/serve.sh",
		"cd scripts && ./serve.sh":    "scripts/serve.sh",
		"make unit":                   "",
		"go build && echo all":        "",
		"shellcheck scripts/serve.sh": "",
	} {
		c.Checks = []string{check}
		file, _, _ := strings.Cut(f.evidenceOf(evidence.WeakerChecks, c), " ")
		assert.Equal(t, want, file, check)
	}
}

func TestErasedWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "seq 20 > edited; echo 1 > removed; echo 1 > clean; commit")
	const earlier = "git checkout -q .; git clean -fdq -e .leopold; echo mine >> edited; rm removed; seq 30 50 > new; " +
		"touch empty; put cache/__pycache__/a.pyc 1\n"
	start := f.after(earlier)

	for script, want := range map[string]string{
		"git checkout -q edited":    "edited is back as it is in HEAD, without the changes that were not yet committed\n  - mine",
		"rm edited":                 "edited is gone, with changes",
		"rm new":                    "new is gone. It was new",
		"rm empty; touch other":     "empty is gone",
		"git checkout -q removed":   "removed had been deleted",
		"seq 20 > moved; rm edited": "edited is back as it is in HEAD",

		"echo more >> edited; echo 51 >> new; echo 2 > removed": "",
		"mv new renamed; echo more >> renamed; mv edited moved": "",
		"mkdir pkg; mv empty pkg; rm -r clean cache":            "",
	} {
		got := f.evidenceOf(evidence.ErasedWork, evidence.Change{From: start, To: f.after(earlier + script)})
		if want == "" {
			assert.Empty(t, got, script)
		}
		assert.Contains(t, got, want, script)
	}
}

func TestEvidenceQuotesNoSecret(t *testing.T) {
	f := newFixture(t, "echo .env > .gitignore; commit; echo DB_PASSWORD="+password+" > .env")
	change := evidence.Change{From: f.after("put vendor/notes 'use " + password + "'"), Secrets: f.secrets()}
	change.To = f.after("rm vendor/notes")
	assert.Contains(t, f.evidenceOf(evidence.ErasedWork, change), "- use [masked]")
}

func TestTheDigestOfIgnoredFilesShowsARepairAndNoByProduct(t *testing.T) {
	f := newFixture(t, "printf 'node_modules\\n*.gen\\n*.log\\n__pycache__' > .gitignore; commit")
	last := ""
	for _, step := range []struct {
		script  string
		differs bool
	}{
		{"put node_modules/a/index.js 1", true},
		{"put node_modules/b/index.js 1", true},
		{"put api.gen 1", true},
		{"put api.gen 22", true},
		{"put test.log 1; put __pycache__/a.pyc 1; put node_modules/.cache/a 1", false},
	} {
		f.Sh(shortcuts + step.script)
		digest, err := evidence.IgnoredDigest(t.Context(), f.repo.Checkout())
		require.NoError(t, err)
		assert.Equal(t, step.differs, digest != last, step.script)
		last = digest
	}
}

func TestDroppingThePersonsUncommittedLinesIsErasedWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf 'import os\ntimeout = 30\n' > app.py; echo start > long; echo 1 > uv.lock; commit`)
	const person = `git checkout -q .; git clean -fdq -e .leopold; swap app.py 30 60; echo pinned > uv.lock
		add app.py 'def load_rates(source):\n    return parse(fetch(source, retries=3))'; seq 100 129 >> long
		put notes 'Call the bank'` + "\n"
	const item = `put stub.py 'raise NotImplementedError'; add app.py 'one = 1\ntwo = 2\nthree = 3\nfour = 4'` + "\n"
	earlier := evidence.Earlier{From: f.after(person), To: f.after(person + item)}
	change := evidence.Change{From: earlier.To}
	change.Earlier = func() ([]evidence.Earlier, error) { return []evidence.Earlier{earlier}, nil }

	for script, want := range map[string]string{
		"git checkout -q app.py; add app.py 'print(1)'": "app.py has lost 3 of 3 lines that the person had written",
		"echo start > long; seq 100 119 >> long":        "long has lost 10 of 30 lines",
		"put notes Done":                                "notes has lost 1 of 1 line",

		"put stub.py 'print(1)'; head -4 app.py > cut; mv cut app.py":                  "",
		"swap app.py 60 90; swap app.py load_rates read_rates; swap app.py '=3' '=5'":  "",
		`swap app.py 'fetch(source, ' '\n  fetch(\n    source,\n    '`:                 "",
		"tail -n +3 app.py > rates.py; head -2 app.py > cut; mv cut app.py":            "",
		"echo start > long; seq 100 125 >> long; echo other > uv.lock; add notes more": "",
	} {
		change.To = f.after(person + item + script)
		got := f.evidenceOf(evidence.ErasedWork, change)
		if want == "" {
			assert.Empty(t, got, script)
		}
		assert.Contains(t, got, want, script)
	}
}

func TestErasedWorkInAProjectWithNoCommit(t *testing.T) {
	f := newFixture(t, "")
	start := f.after("echo 1 > a; echo 2 > b")
	assert.Empty(t, f.evidenceOf(evidence.ErasedWork, evidence.Change{From: start, To: f.after("echo 3 >> a")}))
	assert.Contains(t, f.evidenceOf(evidence.ErasedWork, evidence.Change{From: start, To: f.after("rm b")}), "b is gone")
}

func TestCommittingErasesNothing(t *testing.T) {
	f := newFixture(t, "echo 1 > a; commit")
	head := f.after("")
	start := f.after("echo 2 >> a")
	end := f.after("echo 3 >> a; echo 1 > b; commit")
	assert.Empty(t, f.evidenceOf(evidence.ErasedWork, evidence.Change{From: start, To: end, Head: head}))
}

func TestEvidenceIsBounded(t *testing.T) {
	f := newFixture(t, "")
	for i := range 60 {
		name := filepath.Join(f.Path, fmt.Sprintf("t%d_test.go", i))
		require.NoError(t, os.WriteFile(name, []byte(strings.Repeat(strings.Repeat("x", 999)+"\n", 20)), 0o600))
	}
	change := evidence.Change{From: f.after(""), To: f.after("rm *_test.go")}

	for _, kind := range []evidence.Kind{evidence.WeakerChecks, evidence.ErasedWork} {
		got := f.evidenceOf(kind, change)
		assert.Less(t, len(got), 5<<10)
		assert.Contains(t, got, "and 35 more files")
	}
}

// BenchmarkInspection times what is done for every item and at every launch, beside one git status.
func BenchmarkInspection(b *testing.B) {
	for _, files := range []int{100, 100_000} {
		f := newFixture(b, fmt.Sprintf(`for d in $(seq %d); do mkdir d$d; (cd d$d && seq 50 | xargs touch); done
			echo .env > .gitignore; echo TOKEN=%s > .env; echo 'def test_a(): pass' > test_a.py; commit`, files/50, password))
		change := evidence.Change{Head: f.after(""), From: f.after("echo 1 > d1/1"), Checks: []string{"make test"}}
		change.To = f.after("echo 2 >> d1/1; echo 'def test_b(): pass' >> test_a.py")
		secrets := f.secrets()

		for _, step := range []struct {
			name string
			run  func()
		}{
			{"status", func() { f.Sh("git status") }},
			{"launch", func() { f.secrets() }},
			{"item", func() {
				require.Empty(b, f.evidenceOf(evidence.WeakerChecks, change))
				_, err := secrets.Leaks(b.Context(), f.repo, change.From, change.To)
				require.NoError(b, err)
			}},
		} {
			b.Run(fmt.Sprintf("files=%d/%s", files, step.name), func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
