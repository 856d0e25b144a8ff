package brief

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/markdown"
	"leopold/internal/project"
)

func noEnv(string) string { return "" }

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// briefed returns a project with a mission and a charter.
func briefed(t *testing.T) project.Project {
	t.Helper()
	p := project.Project{Root: t.TempDir()}
	write(t, p.Path(project.Mission), "Ship it.\n")
	write(t, p.Path(project.Charter), "Keep it small.\n")
	return p
}

func guarded(source string) (*Brief, error) {
	doc, err := markdown.Parse([]byte(source))
	if err != nil {
		return nil, err
	}
	b := &Brief{Settings: Defaults()}
	return b, b.readGuardrails("GUARDRAILS.md", doc)
}

func TestWithoutGuardrailsTheDefaultsHold(t *testing.T) {
	b, err := Load(briefed(t), nil, noEnv)
	require.NoError(t, err)
	assert.Equal(t, &Brief{Mission: "Ship it.\n", Charter: "Keep it small.\n", Settings: Settings{
		MaxFailures: 3, MaxTurnsPerItem: 40, MaxReviewRounds: 2, Parallel: 1, Review: true, Audit: true, Hypotheses: true, OnFinish: Keep,
		Sandbox:     SandboxAuto,
		IdleTimeout: 10 * time.Minute, ItemTimeout: 2 * time.Hour, CheckTimeout: 30 * time.Minute,
	}}, b)
	assert.Equal(t, []int{50, 51}, []int{b.Settings.IterationLimit(16), b.Settings.IterationLimit(17)})
}

func TestOnlyABriefWithoutGuardrailsGetsTheChecksThatItsFilesSuggest(t *testing.T) {
	p := briefed(t)
	write(t, filepath.Join(p.Root, "go.mod"), "")
	checks := func() []string {
		b, err := Load(p, nil, noEnv)
		require.NoError(t, err)
		return b.Checks
	}
	assert.Equal(t, []string{"go vet ./...", "go test ./..."}, checks())

	t.Run("not if they cannot run", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		assert.Empty(t, checks())
	})

	write(t, p.Path(project.Guardrails), "- review: off\n")
	assert.Empty(t, checks())
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		want  func(*Settings)
		forms []string
	}{
		{func(s *Settings) { s.MaxIterations = 1000 }, []string{
			"- max_iterations: 1000", "* MAX_ITERATIONS:1,000   # a ceiling", "1. **max_iterations**: 1000", "- **max_iterations:** 1000",
			"- **max_iterations: 1000**", "- `max_iterations`: `1000`", "- `max_iterations: 1000` for now", "- Max iterations : 1000 attempts.",
			"- max-iterations = 1000", "- max\\_iterations: \"1000\"", "• max_iterations： 1000", "text\n\n    - max_iterations: 1000",
			"- max_iterations: 1000 - 10 for each item", "- max_iterations: 1000 (plenty)", "- max_iterations: 1000 — plenty", "- max_iterations: 1000 <!-- plenty -->",
			"\ufeff-\u00a0max_iterations:\u00a01000\r\n", "- __max_iterations__: 1000", "- max_iterations: 1000\n- max_iterations: 1,000",
			"<!-- - max_iterations: 1 -->\n```\n- max_iterations: 2\n```\n- max_iterations: 1000",
		}},
		{func(s *Settings) { s.BudgetUSD = 5 }, []string{
			"- budget_usd: $5", "- budget_usd: 5.00", "- budget_usd: 5 USD", "- Budget USD: US$ 5", "- budget_usd: \\$5", "- budget_usd: 5$",
			"- token/time budget: $5", "- token/time budget: none\n- budget_usd: 5",
		}},
		{func(s *Settings) { s.TimeBudget = 90 * time.Minute }, []string{
			"- time_budget: 1h30m", "- time_budget: 90 minutes", "- time_budget: 1.5 Hours", "- time_budget: 1 hour and 30 min",
			"- time_budget: 1h 30m", "- Token / time budget: 1 hour, 30 minutes # hard",
		}},
		{func(s *Settings) { s.BudgetUSD, s.TimeBudget = 1200.5, 2*time.Hour }, []string{"- token/time budget: $1,200.50 / 2h"}},
		{func(s *Settings) { s.IdleTimeout = Forever }, []string{"- idle_timeout: none"}},
		{func(s *Settings) { s.Review = false }, []string{"- review: OFF", "- Review: no", "- review: disabled", "- review: 0", "- review: off#slow"}},
		{func(s *Settings) { s.MaxReviewRounds = 0 }, []string{"- max_review_rounds: 0"}},
		{func(s *Settings) { s.OnFinish = Archive }, []string{"- on_finish: Archive   # keep | archive"}},
		{func(s *Settings) { s.BudgetTokens = 2_500_000 }, []string{
			"- budget_tokens: 2,500,000", "- Budget tokens: 2.5 million tokens", "- token/time budget: 2.5M",
		}},
		{func(s *Settings) { s.Agent = "claude" }, []string{"- agent: Claude Code", "- **Agent:** `claude`"}},
		{func(s *Settings) { s.ReviewerModel = "us.anthropic.X-v1:0, codex:gpt-5.5" }, []string{
			"- reviewer_model: us.anthropic.X-v1:0, Codex: gpt-5.5",
			"- reviewer_model: `us.anthropic.X-v1:0`,`codex:gpt-5.5`",
		}},
		{func(s *Settings) { s.WorkerModel = "opus[1m]" }, []string{"- worker_model: Opus[1m]", "- worker_model: `opus[1m]`"}},
		{func(s *Settings) { s.Setup = "npm ci && echo '# ok'" }, []string{
			"- setup: npm ci && echo '# ok'  # once", "- **Setup:** `npm ci && echo '# ok'` (once)", "- setup: npm ci &&\n  echo '# ok'",
			"- setup: `npm ci`, then `echo '# ok'`", "- setup: \"npm ci && echo '# ok'\"",
		}},
		{func(*Settings) {}, []string{
			"- setup: none  # or `npm ci`", "- Setup: none needed", "- budget_usd: None", "- Commit: allowed", "- Never: touch the review code", "- Budget: keep the bundle small and tidy",
			"- Reviewers: be kind", "- Model: see docs/model.md for the layout", "- http://example.com/a_b",
		}},
	} {
		want := Defaults()
		c.want(&want)
		for _, form := range c.forms {
			b, err := guarded(form)
			if assert.NoError(t, err, form) {
				assert.Equal(t, want, b.Settings, form)
				assert.Empty(t, b.Warnings, form)
			}
		}
	}
}

func TestABadValueNamesFileLineAndForms(t *testing.T) {
	for line, want := range map[string]string{
		"max_iterations: lots":            "a whole number from 1, or auto",
		"max_iterations: 0":               "from 1",
		"max_iterations: -5":              "from 1",
		"max_iterations: 5 - 10":          "a whole number",
		"time_budget: 1h – 2h":            "1h30m",
		"max_iterations: 2.5":             "a whole number",
		"max_iterations: 1 000":           "a whole number",
		"max_iterations:":                 "a whole number",
		"parallel: 65":                    "from 1 to 64",
		"budget_usd: 5,50":                "$5 or 12.50",
		"budget_usd: 1.000":               "$5 or 12.50",
		"budget_usd: €5":                  "$5 or 12.50",
		"budget_usd: 0":                   "or none",
		"budget_usd: NaN":                 "or none",
		"time_budget: 90":                 "90 minutes",
		"time_budget: 1:30":               "1h30m",
		"time_budget: 9999999999999 days": "1h30m",
		"review: maybe":                   "on or off",
		"review: off for now, it is slow": "on or off",
		"on_finish: delete":               "keep or archive",
		"worker_model: --help":            "name or alias",
		"token/time budget: 500":          "tokens such as 500k",
		"budget_tokens: 1.500":            "500k or 2.5M",
		"agent: gemini":                   "claude, codex or auto",
		"worker_model: opus, sonnet":      "one for each agent",
	} {
		_, err := guarded("# Guardrails\n\n- " + line + "\n")
		require.ErrorContains(t, err, "GUARDRAILS.md:3: ", line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestWhatSetsNothingButWasMeantToIsWarnedOf(t *testing.T) {
	const stray = "is not set, because this is not a plain `key: value` bullet"
	for source, want := range map[string]string{
		"- max_iteration: 5":                      ":1: max_iteration is not a setting, so it is ignored; did you mean max_iterations?",
		"- maxIterations: 5":                      "did you mean max_iterations?",
		"- revew: off":                            "did you mean review?",
		"- budget: $5":                            "did you mean budget_usd?",
		"- max_turns: 5":                          "did you mean max_turns_per_item?",
		"- max_cost: 5":                           "max_cost is not a setting",
		"- max_failures 5":                        stray,
		"budget_usd: 5":                           stray,
		"-budget_usd: 5":                          stray,
		"> - budget_usd: 5":                       stray,
		"| budget_usd | 5 |":                      stray,
		`- "max_failures": 5`:                     stray,
		"- max_failures (in a row): 5":            stray,
		"- 💰 budget_usd: $5":                      stray,
		"- Limits: budget_usd: 5":                 stray,
		"- budget_usd -> 5":                       stray,
		"- max review rounds 5":                   stray,
		"- <b>review</b>: off":                    stray,
		"- token budget: 500k":                    "did you mean budget_tokens?",
		"## Verfiy commands\n- make":              "only under the heading",
		"- review: on\n- review: off":             ":2: review is already set on line 1",
		"- Review: anything that touches money":   "reads as prose",
		"- Setup: Use the compose file here":      "reads as prose",
		"```\n- review: off\n":                    "never closed",
		"- max_windows: 10\n- autonomy: full # x": "mean nothing here: max_windows, autonomy",
		"## Checks\n- `make test`":                "only under the heading",
		"**Verification commands**\n- make test":  "only under the heading",
	} {
		b, err := guarded(source)
		require.NoError(t, err, source)
		assert.Equal(t, Defaults(), b.Settings, source)
		if assert.Len(t, b.Warnings, 1, source) {
			assert.Contains(t, b.Warnings[0], want)
		}
	}
}

const checksSection = "## Verification commands\n"

func TestChecksAreNeverMangled(t *testing.T) {
	for bullets, want := range map[string][]string{
		"- make test\n* `make lint`\n1. [ ] $ go vet":          {"make test", "make lint", "go vet"},
		"- `make test` — runs `go test`":                       {"make test"},
		"- `make test` (slow)\n  and wrapped prose":            {"make test"},
		"- **Unit tests:** `make test`":                        {"make test"},
		"- Run `make test` before finishing":                   {"make test"},
		"- `make lint` and `make test`":                        {"make lint", "make test"},
		"- `cd web` && `npm test`":                             {"cd web && npm test"},
		"- `go test\n  ./...`":                                 {"go test ./..."},
		"- ``test `cat n` = 1``":                               {"test `cat n` = 1"},
		"- `review: off`":                                      nil,
		"- make test   # it's `quick`\n              # really": {"make test"},
		"- make test — the suite":                              {"make test"},
		"- make test (the suite)":                              {"make test"},
		"- make test <!-- the suite -->":                       {"make test"},
		"- Unit tests: make test":                              {"make test"},
		"- go test \\\n  -race ./...":                          {"go test -race ./..."},
		"- test -e $(cat name) && (cd a; make)":                {"test -e $(cat name) && (cd a; make)"},
		"- grep -q 'a # b' *.md __init__.py x#y":               {"grep -q 'a # b' *.md __init__.py x#y"},
		"- ! grep -r '<!-- TODO -->' docs":                     {"! grep -r '<!-- TODO -->' docs"},
		"- [ -f a ] && echo status: ok":                        {"[ -f a ] && echo status: ok"},
		"- CI=1 npm test -- --run":                             {"CI=1 npm test -- --run"},
		"- PARALLEL=4 make test":                               {"PARALLEL=4 make test"},
		"- SANDBOX=1 ./check":                                  {"SANDBOX=1 ./check"},
		"- review_tool --all | tee log":                        {"review_tool --all | tee log"},
		"- Backend:\n  - go test\n- Web:\n  - `npm test`":      {"go test", "npm test"},
		"- Suite:\n  ```sh\n  cd web\n  npm test\n  ```":       {"set -e\ncd web\nnpm test"},
		"Run these:\n\n    - make test":                        {"make test"},
		"### Web\n- npm test\n## Next\n- prose":                {"npm test"},
		"> - no\n\n<!-- - no -->\n- none\n- ...":               nil,
		"- ~~`make old`~~\n- (none)\n- _None yet_":             nil,
		"# Verification commands — required\n- a":              {"a"},
		"- `make test` must not fail":                          {"make test"},
		"- make test\n- max_failures: 1":                       {"make test"},
	} {
		b, err := guarded(checksSection + bullets)
		if assert.NoError(t, err, bullets) {
			assert.Equal(t, want, b.Checks, bullets)
			assert.Empty(t, b.Warnings, bullets)
		}
	}
}

func TestADoubtfulCheckIsNamed(t *testing.T) {
	for bullets, want := range map[string]string{
		"- All tests pass":                   "is run as a command",
		"- make test - runs the suite":       "is run as a command",
		"- test `cat n` = 1":                 "is run as a command",
		"- `make test` or `npm test`":        "give it a bullet of its own",
		"- `make test`\n  - about it":        "is not run",
		"```\nmake test\n```":                "a code fence is not run",
		"`make test`":                        "not a bullet",
		"-make test":                         "not a bullet",
		"make test":                          "not a bullet",
		"- `a`, ` `":                         "no command between the backticks",
		"- Never run `make deploy`":          "not clear that",
		"- Do not use: `make clean`":         "not clear that",
		"- In `web/`, run `npm test`":        "is not a command",
		"- `a`\n  - `-race` is implied":      "is not a command",
		strings.Repeat("- make a\n", 11_000): "over 64 KiB in all",
		"- don't skip tests":                 "is not a shell command",
		"- make test\n  which is a must":     "not clear where this command ends",
	} {
		b, err := guarded(checksSection + bullets)
		if err != nil {
			b.Warnings = append(b.Warnings, err.Error())
		}
		assert.Contains(t, strings.Join(b.Warnings, "\n"), want, bullets)
	}
}

func TestWorkersGetOnlyTheProse(t *testing.T) {
	b, err := guarded("# Guardrails\n\n<!-- help -->\n## Limits\n- review: on # a\n             # b\n\n## Keep out\n- Never edit vendor/.\n\n" + checksSection + "- make test\n")
	require.NoError(t, err)
	assert.Equal(t, "# Guardrails\n\n## Keep out\n- Never edit vendor/.", b.Guardrails)
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	p := briefed(t)
	write(t, p.Path(project.Guardrails), "- review: on\n- parallel: 2\n- budget_usd: 1\n- max_failures: 9\n")
	env := map[string]string{"LEOPOLD_REVIEW": "1", "LEOPOLD_PARALLEL": "3", "LEOPOLD_BUDGET_USD": "2"}
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	overrides := BindFlags(flags)
	require.NoError(t, flags.Parse([]string{"--review", "--no-review", "--sandbox", "--budget-usd", "$5"}))

	b, err := Load(p, overrides, func(name string) string { return env[name] })
	require.NoError(t, err)
	want := Defaults()
	want.Review, want.Sandbox, want.BudgetUSD, want.Parallel, want.MaxFailures = false, SandboxOn, 5, 3, 9
	assert.Equal(t, want, b.Settings)

	require.ErrorContains(t, flags.Parse([]string{"--budget-usd="}), "$5 or 12.50")
	env["LEOPOLD_PARALLEL"] = "many"
	_, err = Load(p, nil, func(name string) string { return env[name] })
	assert.ErrorContains(t, err, "LEOPOLD_PARALLEL: ")
}

func TestLoadNamesEveryProblemAtOnce(t *testing.T) {
	p := project.Project{Root: t.TempDir()}
	write(t, p.Path(project.Mission), " \n")
	write(t, p.Path("charter.md.txt"), "Keep it small.\n")
	write(t, p.Path(project.Guardrails), strings.Repeat("x", markdown.MaxSize+1))
	_, err := Load(p, nil, noEnv)
	for _, want := range []string{"MISSION.md:1: the mission is empty", "rename it to CHARTER.md", "GUARDRAILS.md: the file is over the limit"} {
		require.ErrorContains(t, err, want)
	}
	_, err = LoadPlan(p)
	assert.ErrorContains(t, err, "PLAN.md is missing")
}

func TestGuardrailsUnderAnotherNameAreNotPassedOver(t *testing.T) {
	p := briefed(t)
	write(t, filepath.Join(p.Dir(), "guardrails.md.txt"), "- budget_usd: 5\n")
	_, err := Load(p, nil, noEnv)
	assert.ErrorContains(t, err, "rename it to GUARDRAILS.md")
}

func FuzzGuardrails(f *testing.F) {
	f.Add("- **review:** off # x\n- token/time budget: $5, 2h\n- setup: `a` && `b`\n")
	f.Add(checksSection + "- a (b)\n  - `c`\n- D:\n  ```\n  e\n  ```\n")
	f.Fuzz(func(t *testing.T, source string) {
		b, err := guarded(source)
		if err != nil {
			return
		}
		require.NotContains(t, b.Checks, "")
		s := b.Settings
		require.True(t, s.Parallel >= 1 && s.Parallel <= maxLanes && s.MaxFailures >= 1 && s.BudgetUSD >= 0 && s.IdleTimeout > 0, s)
	})
}
