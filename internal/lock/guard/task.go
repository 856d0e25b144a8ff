package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
)

// This file judges by its words alone what no table can know: a project's own task or script, and a tool that has no row.
// What a task runs is not read, so `make test` may reset its database.

const (
	stores      = "migrate migration migrations db database schema prisma supabase"
	wipingVerbs = "drop reset wipe fresh truncate flush nuke recreate destroy"
	// trials are the words that say that a task changes nothing, or has data of its own.
	trials = "test tests e2e check lint validate verify dry plan diff status logs docs help local"
)

// namedRule returns the rule against a task, a script or a tool whose words say that it destroys data,
// deploys or publishes; or nil.
func namedRule(c shell.Call) *Rule {
	tasks, runsTasks := tasksOf(c)
	switch {
	case slices.ContainsFunc(tasks, func(task string) bool { return isRelease(c, task) }):
		return release
	case onlyShows(c.Args):
		return nil
	case !runsTasks:
		return cmp.Or(scriptNameRule(c), unknownToolRule(c))
	}

	for _, task := range tasks {
		// Any other is a file to make, or a variable.
		if rule := taskRule(wordsOfName(task), c.Args); rule != nil && !strings.ContainsAny(task, "/.=") {
			return rule
		}
	}
	return nil
}

func taskRule(name toolName, args []string) *Rule {
	if len(name) == 0 || name.has(trials) {
		return nil
	}
	return cmp.Or(storeRule(name, args), ruleIf(name[0] == "deploy" && !name.has(stores), deploy))
}

// isRelease reports whether a task's name says that it publishes. Its runner may put the project's own tools before
// the shims. To make and its kin a release is as often a kind of build, so theirs is left to the shims.
func isRelease(c shell.Call, task string) bool {
	verbs := "publish release"
	if shell.Among(c.Name, "make gmake just task mage turbo") {
		verbs = "publish"
	}

	name := wordsOfName(task)
	if len(name) > 1 && shell.Among(name[0], "ci changeset semantic") {
		name = name[1:]
	}
	if len(name) == 0 || !shell.Among(name[0], verbs) || strings.ContainsAny(task, "/.=") {
		return false
	}

	onlyPrepares := name.has(trials) || name.has("build pack prepare preview notes changelog version")
	isOwnVerb := slices.ContainsFunc(formsOf()[c.Name], func(f splitForm) bool { return fits(f.words, c.Args) })
	// Nothing says that a script heeds --dry-run.
	return !onlyPrepares && !isOwnVerb && (c.Name != "nx" || !onlyShows(c.Args))
}

// scriptNameRule judges a script by its name and its directory's, as a task is judged.
func scriptNameRule(c shell.Call) *Rule {
	via := c.Via()
	script := via[len(via)-1][0]
	i, isInterpreter := interpreterOf(c.Name)
	switch {
	case shell.IsShell(c.Name):
		script = scriptOf(c)
	case isInterpreter:
		script = i.script(c.Args)
	case !strings.Contains(script, "/") && filepath.Ext(script) != ".sh":
		return nil
	}

	file := filepath.Base(script)
	name := wordsOfName(strings.TrimSuffix(file, filepath.Ext(file)))
	if toolName(append(words(c.Args, true), filepath.Base(filepath.Dir(script)))).has(trials) {
		return nil
	}
	return cmp.Or(taskRule(name, c.Args), ruleIf(file == "publish.sh", release))
}

func wordsOfName(name string) toolName {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(name), isSeparator)
}

// storeRule returns the rule against a command whose words wipe a store or take back migrations, or nil.
func storeRule(command toolName, args []string) *Rule {
	isMany := func(arg string) bool { return fitsAny(strings.Split("--all|all|0|zero|base|"+severalSteps, "|"), arg) }
	for i := 1; i < len(command); i++ {
		switch first, second := command[i-1], command[i]; {
		case shell.Among(first, stores) && shell.Among(second, wipingVerbs),
			shell.Among(first, wipingVerbs) && shell.Among(second, "db database"):
			return destroy
		case !shell.Among(first, stores) || !shell.Among(second, "rollback down downgrade backwards revert undo"):
		case command.has("all") || slices.ContainsFunc(args, isMany):
			return destroy
		case second != "down" || strings.HasPrefix(first, "migrat"): // db:down mostly stops a server.
			return rollback
		}
	}
	return nil
}

// tasksOf returns the names of the project's tasks that a program would run, and whether it is one that runs tasks.
func tasksOf(c shell.Call) (tasks []string, runsTasks bool) {
	const valued = "-C -F -f -j --cwd --dir --directory --file --filter --prefix --workspace"
	operands := func() []string { return shell.ParseOptions(c.Args, valued).Operands }

	switch c.Name {
	case "make", "gmake", "just", "task", "rake", "turbo", "mage", "invoke", "inv", "poe":
		isTrial := func(arg string) bool { return fitsAny([]string{"-[nT]", "--list", "--show", "--dry*"}, arg) }
		if slices.ContainsFunc(c.Args, isTrial) {
			return nil, true
		}
		return operands(), true
	case "nx": // nx TARGET PROJECT, nx run PROJECT:TARGET, or nx run-many -t TARGET
		tasks = optionValues(c.Args, "-t --target --targets")
		if o := operands(); len(o) > 1 && o[0] == "run" {
			_, target, _ := strings.Cut(o[1], ":")
			return append(tasks, target), true
		}
		return append(tasks, scriptName(operands(), false)...), true
	case "npm":
		return scriptName(shell.ParseOptions(c.Args, valued+" -w").Operands, true), true
	case "pnpm": // Its own deploy copies a package to a directory.
		return scriptName(operands(), slices.Index(operands(), "deploy") == 0), true
	case "yarn", "bun", "composer", "mise":
		return scriptName(operands(), false), true
	case "deno", "pdm", "hatch", "pipenv":
		return scriptName(operands(), true), true
	}
	return nil, false
}

// scriptName returns the one script that a package manager would run, if there is one.
func scriptName(operands []string, needsVerb bool) []string {
	if len(operands) > 2 && operands[0] == "workspace" {
		operands = operands[2:]
	}

	if len(operands) > 0 && shell.Among(operands[0], "run run-script task") {
		operands = operands[1:]
	} else if needsVerb {
		return nil
	}
	return operands[:min(1, len(operands))]
}

// takesNames are the programs whose operands name tests, packages or text, whatever those say.
const takesNames = readers + " git mkdir touch rm mv ag man jest vitest mocha ava pytest rspec phpunit pest " +
	"playwright cypress eslint prettier add remove why info view search"

// unknownToolRule judges the first words of a command, such as `db reset`, if its tool has no row for that rule.
func unknownToolRule(c shell.Call) *Rule {
	if len(c.Args) == 0 {
		return nil
	}

	tool, args, isProjects := toolOf(c)
	if isCloudTool(tool) || shell.Among(tool, takesNames) {
		return nil
	}
	hasRow := func(rule *Rule) bool {
		return tool == c.Name && slices.ContainsFunc(effectsOf()[tool], func(e effect) bool { return e.rule == rule })
	}

	const commandWords = 3
	first := words(args, false)
	if at := slices.IndexFunc(first, func(word string) bool { return strings.ContainsAny(word, "/._ ") }); at >= 0 {
		first = first[:at]
	}
	first = first[:min(commandWords, len(first))]

	// The tool's name may end in the store, as graphile-migrate does. An operand with a dash is mostly a name.
	command := wordsOfName(tool)
	command = command[max(len(command)-1, 0):]
	for _, word := range first {
		command = append(command, strings.Split(strings.Replace(word, "-all", ":all", 1), ":")...)
	}
	switch rule := storeRule(command, args); {
	case command.has(trials):
		return nil
	case rule != nil:
		return ruleIf(!hasRow(rule), rule)
	case !isProjects || hasRow(deploy): // Many a program takes a directory or a user that is called deploy.
		return nil
	}
	return ruleIf(slices.Index(first, "deploy") == 0 && !disk.Exists(c.Path("deploy")), deploy)
}

// toolOf returns the tool that a call runs and its arguments, and whether it is one of the project's: one that is run
// from its source, by its path or through a package manager.
func toolOf(c shell.Call) (tool string, args []string, isProjects bool) {
	switch separator := slices.Index(c.Args, "--"); {
	case c.Name == "go" && c.Args[0] == "run" && len(c.Args) > 1:
		return filepath.Base(c.Args[1]), c.Args[2:], true
	case c.Name == "cargo" && c.Args[0] == "run" && separator > 0:
		return c.Args[separator-1], c.Args[separator+1:], true // It is named by --bin or -p, if at all.
	}

	const managers = "npx pnpx bunx npm pnpm yarn bun uv uvx poetry pipenv pdm pipx bundle composer go python python3"
	via := c.Via()
	isManaged := len(via) > 1 && shell.Among(via[len(via)-2][0], managers)
	return c.Name, c.Args, isManaged || strings.Contains(via[len(via)-1][0], "/")
}
