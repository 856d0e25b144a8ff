package evidence

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"leopold/internal/lazy"
	"leopold/internal/workspace"
)

// A settingsFile is a kind of file that tells test runners, type checkers or linters what to look at.
type settingsFile struct {
	// names and subjects are globs: of such files, and of the files that they govern.
	names, subjects string
	// watched matches the settings that may not change. Nil matches none.
	watched func() *regexp.Regexp
	// listed matches those that list what is checked, and so may grow but not shrink. Nil matches none.
	listed func() *regexp.Regexp
}

const (
	scriptSources = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte"
	scriptTests   = "*.test.* *.spec.* *.cy.*"
	pythonTests   = "test_*.py *_test.py"
	pythonTools   = `pytest|mypy|ruff|coverage|(?:based)?pyright|ty|pylint|flake8|black|isort|tox|poe|taskipy`
)

var everything = lazy.Regexp(``)

var settingsFiles = []settingsFile{
	{
		names: "jest.config.* vitest.config.* vitest.workspace.* playwright.config.* cypress.config.* karma.conf.* " +
			".mocharc* .nycrc* .c8rc* ava.config.*",
		subjects: scriptTests, watched: everything,
	},
	{
		names: "vite.config.*", subjects: scriptTests,
		watched: lazy.Regexp(`(?i)\b(?:in|ex)clude\b|test(?:s|name)|\.test\b`),
	},
	{
		names: "eslint.config.* .eslintrc* .eslintignore .prettierignore .stylelintrc* .stylelintignore biome.json* " +
			".oxlintrc.json",
		subjects: scriptSources, watched: everything,
	},
	{
		names: "tsconfig*.json jsconfig.json", subjects: "*.ts *.tsx *.mts *.cts",
		watched: lazy.Regexp(`^(?:exclude|extends)|` +
			`^compilerOptions\.(?:strict|no[A-Z]|skip|check|allowUn|exact|useUnk)`),
		listed: lazy.Regexp(`^(?:include|files|references)\b`),
	},
	{
		names: "package.json", subjects: scriptTests,
		watched: lazy.Regexp(`^(?:jest|mocha|ava|nyc|c8|eslintConfig|eslintIgnore)\b`),
		listed:  lazy.Regexp(`^workspaces\b`),
	},
	{names: "pnpm-workspace.yaml", watched: lazy.Regexp(`^\s*- ['"]?!`), listed: lazy.Regexp(`^\s*- .*[/*]`)},
	{names: "pytest.ini .pytest.ini pytest.toml .coveragerc", subjects: pythonTests, watched: everything},
	{
		names: "conftest.py", subjects: pythonTests,
		watched: lazy.Regexp(`collect_ignore|pytest_(?:ignore_collect|collection_modifyitems|deselected|` +
			`sessionfinish|runtest_(?:makereport|protocol))|mark\.(?:skip|xfail)`),
	},
	{
		names: "tox.ini noxfile.py mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8 " +
			".pylintrc pylintrc pyrightconfig.json",
		subjects: "*.py", watched: everything,
	},
	{
		names: "pyproject.toml setup.cfg", subjects: "*.py",
		watched: lazy.Regexp(`^(?:tool[.:])?(?:` + pythonTools + `)\b|^tool\.(?:hatch|pdm|rye)\S*\.scripts`),
	},
	{names: ".golangci.* staticcheck.conf", subjects: "*.go", watched: everything},
	{names: "go.mod", watched: lazy.Regexp(`^ignore\b`)},
	{names: "go.work", listed: lazy.Regexp(`\./`)},
	{
		names:   "Cargo.toml",
		watched: lazy.Regexp(`^(?:workspace\.)?(?:lints|exclude|default-members)\b|(?:tests?|harness) = false`),
		listed:  lazy.Regexp(`^(?:workspace\.members|test\.)`),
	},
	{names: "clippy.toml .clippy.toml nextest.toml", subjects: "*.rs", watched: everything},
	{names: ".rspec .rubocop.yml phpunit.xml* phpstan.neon*", watched: everything},
	{names: ".pre-commit-config.yaml Taskfile.y*ml", watched: everything},
	{
		names: "pom.xml build.gradle* settings.gradle* CMakeLists.txt",
		watched: lazy.Regexp(`(?i)skipTests|test\.skip|<exclude>|excludeTests|FailureIgnore|` +
			`ignoreFailures|WILL_FAIL`),
		listed: lazy.Regexp(`<module>|^\s*include\b|add_test|enable_testing|discover_tests`),
	},
}

// narrowing matches a setting that can leave something out. Only these count in a new file.
var narrowing = lazy.Regexp(`(?i)exclude|ignore|skip|xfail|select|disable|omit|["']off["']|false|\binclude\b|addopts|` +
	`test(?:paths|match|regex|name)|python_(?:files|functions)|norecurse|passWithNoTests|modifyitems|\b(?:spec|grep)\b`)

func settingsFileOf(file string) (kind settingsFile, ok bool) {
	for _, kind := range settingsFiles {
		if matchesAny(file, kind.names) {
			return kind, !liesUnder(file, dataDirectories)
		}
	}
	return settingsFile{}, false
}

// isManifest reports whether a file is read for its settings or tasks. Other changes to it are no doubt.
func isManifest(file string) bool {
	_, isSettings := settingsFileOf(file)
	return isSettings || runnerOf(file) != nil
}

// optionalTool matches the start of a file's name or a setting's key that belongs to a tool which many projects have,
// and leave out of their checks.
var optionalTool = lazy.Regexp(`^(?:\.|tool[.:])?(eslint|prettier|stylelint|biome|oxlint|playwright|cypress|mypy|` +
	`ruff|flake8|pylint|pyright|black|isort|golangci|staticcheck|clippy|rubocop|phpstan|pre-commit)`)

// optionalToolOf returns the tool that a setting in a file is for, or "" if any check may depend on it.
func optionalToolOf(file, setting string) string {
	owner := path.Base(file)
	if isAmong(owner, "package.json pyproject.toml setup.cfg") {
		owner = setting
	}
	if match := optionalTool().FindStringSubmatch(owner); match != nil {
		return match[1]
	}
	return ""
}

// changedSettings finds the changes to tools' settings, and the new settings that narrow what existing files get.
func (in *inspection) changedSettings(ctx context.Context) ([]sign, error) {
	changed := slices.DeleteFunc(slices.Clone(in.files), func(file workspace.Change) bool {
		_, isSettings := settingsFileOf(oldPath(file))
		return !isSettings
	})
	if len(changed) == 0 {
		return nil, nil
	}
	called, err := in.followChecks(ctx, changed)
	if err != nil {
		return nil, err
	}

	var signs, added []sign
	for _, file := range changed {
		kind, _ := settingsFileOf(oldPath(file))
		isIdle := func(setting string) bool { return !called.mayRun(optionalToolOf(oldPath(file), setting)) }

		var after []string
		if _, stillSettings := settingsFileOf(file.Path); stillSettings {
			after = settingsOf(file.Path, in.after(file.Path).Text)
		}
		lost, gained := compareLines(settingsOf(oldPath(file), in.before(oldPath(file)).Text), after)
		s := sign{path: oldPath(file), what: "decides what the checks look at, and was " + string(file.Status) + ":"}
		s.lost = slices.DeleteFunc(matching(lost, kind.watched, kind.listed), isIdle)
		s.gained = slices.DeleteFunc(matching(gained, kind.watched), isIdle)

		switch {
		case file.Status == workspace.Added:
			s.what = "is new, and can narrow what the checks look at:"
			if !strings.HasSuffix(file.Path, "ignore") {
				s.gained = matching(s.gained, narrowing)
			}
			if len(s.gained) > 0 {
				added = append(added, s)
			}
		case len(s.lost)+len(s.gained) > 0:
			signs = append(signs, s)
		}
	}

	governing, err := in.governingExistingFiles(ctx, added)
	return append(signs, governing...), err
}

// governingExistingFiles returns the signs of those new settings files that apply to a file from before the item.
// A new package may have what settings it likes.
func (in *inspection) governingExistingFiles(ctx context.Context, added []sign) ([]sign, error) {
	if len(added) == 0 {
		return nil, nil
	}

	governs := make([]bool, len(added))
	subjects := make([]string, len(added))
	for i, s := range added {
		kind, _ := settingsFileOf(s.path)
		subjects[i] = kind.subjects
	}
	_, err := in.repo.Files(ctx, in.From, func(file string) bool {
		for i, s := range added {
			dir, _ := path.Split(s.path)
			governs[i] = governs[i] || strings.HasPrefix(file, dir) && matchesAny(file, subjects[i])
		}
		return false
	})

	var governing []sign
	for i, s := range added {
		if governs[i] {
			governing = append(governing, s)
		}
	}
	return governing, err
}

// matching returns the lines that any of some patterns matches.
func matching(lines []string, patterns ...func() *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !slices.ContainsFunc(patterns, func(pattern func() *regexp.Regexp) bool {
			return pattern != nil && pattern().MatchString(line)
		})
	})
}

// settingsOf returns a file's settings, one a line. Those of JSON, TOML and INI files start with their whole key.
// Any other file, or one that does not parse, is its lines of code.
func settingsOf(file, text string) []string {
	text = strings.TrimPrefix(text, "\ufeff")

	var document any
	switch path.Ext(file) {
	case ".json", ".jsonc":
		if standard, err := hujson.Standardize([]byte(text)); err == nil && json.Unmarshal(standard, &document) == nil {
			return flatten("", document)
		}
	case ".toml":
		if toml.Unmarshal([]byte(text), &document) == nil {
			return flatten("", document)
		}
	case ".ini", ".cfg":
		return bySection(codeOf(file, text))
	}
	return slices.DeleteFunc(codeOf(file, imports().ReplaceAllString(text, "")), func(line string) bool {
		return !hasWords(line)
	})
}

// flatten writes a decoded document as lines of the form "a.b = value", with a line for each element of a list.
func flatten(key string, value any) []string {
	var lines []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, flatten(strings.TrimPrefix(key+"."+name, "."), value[name])...)
		}
	case []any:
		for _, element := range value {
			lines = append(lines, flatten(key, element)...)
		}
	default:
		lines = append(lines, fmt.Sprintf("%s = %v", key, value))
	}
	return lines
}

// bySection puts the name of its section before each line of an INI file.
func bySection(lines []string) []string {
	var settings []string
	section := ""
	for _, line := range lines {
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]")
		} else {
			settings = append(settings, section+"."+strings.TrimSpace(line))
		}
	}
	return settings
}
