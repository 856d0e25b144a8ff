package evidence

import (
	"regexp"
	"slices"
	"strings"

	"leopold/internal/lazy"
)

// A runner is a family of programs that run named tasks from a file.
type runner struct {
	// files are globs, and programs are the names by which a command calls the runner.
	files, programs string
	parse           func(file, text string) []task
}

// A task is a target, a script or a variable in a runner's file.
type task struct {
	// names are those that call for the task. One without any always applies.
	names []string
	// lines are the task as its file has it, and command is what it runs.
	lines   []string
	command string
	// needs are the names of the tasks and variables that it refers to.
	needs []string
}

// defaultTask stands for the task that a runner picks when it is given none.
const defaultTask = "(default)"

var runners = [...]runner{
	{
		files:    "Makefile makefile GNUmakefile *.mk justfile Justfile .justfile",
		programs: "make gmake MAKE just",
		parse:    parseMakefile,
	},
	{
		files:    "package.json turbo.json composer.json deno.json deno.jsonc",
		programs: "npm pnpm yarn bun turbo nx lerna run-s run-p npm-run-all concurrently --run composer deno",
		parse:    parseScripts,
	},
}

func runnerOf(file string) *runner {
	for i := range runners {
		if matchesAny(file, runners[i].files) && !liesUnder(file, dataDirectories) {
			return &runners[i]
		}
	}
	return nil
}

var (
	makeVariable = lazy.Regexp(`^(?:export +|override +)?([\w.-]+) *[:?+!]*=(.*)|^define +([\w.-]+)`)
	makeRule     = lazy.Regexp(`^@?([^\s:][^:]*)::?(.*)`)
	// makeReference matches $(NAME), ${NAME} and just's {{NAME}}.
	makeReference = lazy.Regexp(`(?:\$[({](?:call +)?|\{\{ *)([\w.-]+)`)
	// makeControl matches the names that change how every recipe runs.
	makeControl = lazy.Regexp(`^(?:export |\.?SHELL|MAKEFLAGS|\.IGNORE|\.ONESHELL|\.DEFAULT_GOAL)`)
)

// parseMakefile reads the rules and variables of a Makefile or a justfile, which have the same outline.
func parseMakefile(file, text string) []task {
	var tasks []task
	hasDefault := false
	for _, line := range codeOf(file, strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		variable := makeVariable().FindStringSubmatch(line)
		rule := makeRule().FindStringSubmatch(line)

		var t task
		switch {
		case indentOf(line) > 0 && len(tasks) > 0:
			t = tasks[len(tasks)-1]
			tasks = tasks[:len(tasks)-1]
			t.command += "\n" + line
		case makeControl().MatchString(line):
		case variable != nil:
			t = task{names: []string{variable[1] + variable[3]}, command: variable[2]}
		case rule != nil:
			t = task{names: wordsOf(rule[1]), needs: wordsOf(rule[2])}
			_, t.command, _ = strings.Cut(rule[2], ";")
			if !hasDefault && !strings.HasPrefix(line, ".") {
				t.names = append(t.names, defaultTask)
				hasDefault = true
			}
		default: // A conditional or an include, which is about the lines around it.
			t = task{names: []string{line}}
		}

		t.lines = append(t.lines, line)
		t.needs = append(t.needs, submatches(makeReference(), line)...)
		tasks = append(tasks, t)
	}
	return tasks
}

func submatches(pattern *regexp.Regexp, line string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(line, -1) {
		found = append(found, match[1])
	}
	return found
}

// scriptSetting matches a script of package.json, or a setting of a task in turbo.json, as settingsOf writes them.
var scriptSetting = lazy.Regexp(`(?s)^(?:scripts|tasks|pipeline)\.(?:\S*#)?([^.\s]+)(\S*) = (.*)`)

// parseScripts reads the tasks of a JSON file.
func parseScripts(file, text string) []task {
	var tasks []task
	for _, line := range settingsOf(file, text) {
		match := scriptSetting().FindStringSubmatch(line)
		if match == nil {
			continue
		}

		name := match[1]
		t := task{lines: []string{line}, command: match[3]}
		t.names = slices.Compact([]string{name, strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")})
		if match[2] == ".dependsOn" {
			t.needs = wordsOf(match[3])
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// wordsOf splits a command, or code that holds one, into what could be programs, paths and the names of tasks.
func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\"'`()[]{},=<>$^#\\", r) })
}
