package evidence

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/workspace"
)

const (
	// maxCallDepth is how many scripts deep the checks are followed, at one call of git each.
	maxCallDepth = 4
	// maxCalledFiles bounds the paths that are tried for scripts.
	maxCalledFiles = 2000

	shells       = "sh bash zsh dash source ."
	shellEndings = ".sh .bash .zsh"
)

// toolingPath matches a path that speaks of checking or building, as scripts/lint.py does and src/cli.py does not.
var toolingPath = lazy.Regexp(
	`(?i)(?:^|[/_.-])(?:scripts?|tools|hack|ci|(?:run)?tests?|checks?|lint|verify|validate|smoke|e2e)(?:$|[/_.-])`)

// isScript reports whether a file would be part of the checks if they ran it, rather than what they check.
func isScript(file string) bool {
	switch extension := path.Ext(file); {
	case isAmong(extension, shellEndings):
		return true
	case isNamedAsTest(file) || isManifest(file):
		return false
	default:
		return (extension == "" || isAmong(extension, ".py .js .mjs .cjs .ts .mts .rb .pl")) &&
			(toolingPath().MatchString(file) || extension == "" && !strings.Contains(file, "/"))
	}
}

func mayDecideChecks(file string) bool { return isManifest(file) || isScript(file) }

// changedTasks finds the changes to the targets, package scripts and script files that the checks run.
func (in *inspection) changedTasks(ctx context.Context) ([]sign, error) {
	suspects := slices.DeleteFunc(slices.Clone(in.files), func(file workspace.Change) bool {
		name := oldPath(file)
		return file.Status == workspace.Added || isNamedAsTest(name) || runnerOf(name) == nil && !isScript(name)
	})
	if len(suspects) == 0 {
		return nil, nil
	}
	called, err := in.followChecks(ctx, suspects)
	if err != nil {
		return nil, err
	}

	var signs []sign
	for _, file := range suspects {
		name := oldPath(file)
		s := sign{path: name, what: "is run by the checks, and was " + string(file.Status) + ":"}
		if r := runnerOf(name); r != nil {
			s.what = "says what the checks run, and was " + string(file.Status) + ":"
			s.lost, s.gained = called.compareTasks(r, name, in.before(name).Text, in.after(file.Path).Text)
		} else if called.runs(name) {
			s.lost, s.gained = compareLines(codeOf(name, in.before(name).Text), codeOf(name, in.after(file.Path).Text))
		}

		if !slices.EqualFunc(s.lost, s.gained, onlyListsMoreFiles) {
			signs = append(signs, s)
		}
	}
	return signs, nil
}

// WithIgnoredScripts adds to doubts the shell scripts that a check names, among ignored files that have changed.
// Other programs there are mostly built.
func WithIgnoredScripts(doubts []Doubt, checks, changed []string) []Doubt {
	called := newCalls()
	for _, check := range checks {
		called.follow(check)
	}

	var signs []sign
	for _, file := range changed {
		if isAmong(path.Ext(file), shellEndings) && called.runs(file) {
			signs = append(signs, sign{path: file, what: "is run by the checks, and was changed. Git ignores it."})
		}
	}

	added := doubtOf(WeakerChecks, signs)
	at := slices.IndexFunc(doubts, func(doubt Doubt) bool { return doubt.Kind == WeakerChecks })
	if at < 0 || len(added) == 0 {
		return slices.Concat(added, doubts)
	}
	doubts = slices.Clone(doubts)
	doubts[at].Evidence = added[0].Evidence + "\n" + doubts[at].Evidence
	return doubts
}

// onlyListsMoreFiles reports whether a line has only gained files of a kind that it listed already,
// as when a new source or test joins the others.
func onlyListsMoreFiles(before, after string) bool {
	old := strings.Fields(before)
	lost, gained := compareLines(old, strings.Fields(after))
	unlike := func(word string) bool {
		sameKind := func(listed string) bool { return path.Ext(listed) == path.Ext(word) }
		return path.Ext(word) == "" || word[0] == '-' || !slices.ContainsFunc(old, sameKind)
	}
	return len(lost) == 0 && len(gained) > 0 && !slices.ContainsFunc(gained, unlike) && !narrowing().MatchString(after)
}

// followChecks works out what the checks called when the item began. It reads the runners' files at the project's
// root and above each suspect, and the scripts that these lead to.
func (in *inspection) followChecks(ctx context.Context, suspects []workspace.Change) (*calls, error) {
	dirs := map[string]bool{".": true, in.repo.Prefix(): true}
	unread := map[string]bool{}
	for _, file := range suspects {
		unread[oldPath(file)] = true
		for dir := path.Dir(oldPath(file)); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	for dir := range dirs {
		for name := range strings.FieldsSeq("Makefile makefile GNUmakefile justfile Justfile package.json turbo.json") {
			unread[path.Join(dir, name)] = true
		}
	}

	called := newCalls()
	for _, check := range in.Checks {
		called.follow(check)
	}
	for range maxCallDepth {
		called.addScriptPaths(unread, dirs)
		var files []workspace.File
		for _, name := range slices.Sorted(maps.Keys(unread)) {
			if !called.read[name] {
				files = append(files, workspace.File{Tree: in.From, Path: name})
			}
		}
		if err := in.load(ctx, files); err != nil {
			return nil, err
		}

		for _, file := range files {
			called.add(file.Path, in.before(file.Path))
		}
		called.settle()
	}
	return called, nil
}

// calls is what the checks may run. It goes by names alone, and so errs towards too much.
type calls struct {
	// names has the tasks that each runner is asked for.
	names map[*runner]map[string]bool
	// programs has the paths that are run, without any leading "./" or "../".
	programs map[string]bool
	// words has every word of the commands.
	words map[string]bool

	read map[string]bool
	// tasks and scripts are those that have been read, and are not known to be called.
	tasks   map[*runner][]task
	scripts map[string]string
}

func newCalls() *calls {
	c := &calls{
		names:    map[*runner]map[string]bool{},
		programs: map[string]bool{},
		words:    map[string]bool{},
		read:     map[string]bool{},
		tasks:    map[*runner][]task{},
		scripts:  map[string]string{},
	}
	for i := range runners {
		c.names[&runners[i]] = map[string]bool{}
	}
	return c
}

// follow notes what some commands call.
func (c *calls) follow(commands string) {
	separates := func(r rune) bool { return strings.ContainsRune("\n;&|", r) }
	for command := range strings.FieldsFuncSeq(commands, separates) {
		words := wordsOf(strings.TrimLeft(command, " \t@+-"))
		for i, word := range words {
			c.words[word] = true
			if startsScript(words[:i], word) {
				c.programs[strings.TrimLeft(path.Clean("/"+word), "/")] = true
			}
			for r, names := range c.names {
				if isAmong(path.Base(word), r.programs) {
					addTaskNames(names, words[i+1:])
				}
			}
		}
	}
}

// startsScript reports whether a word is a script that is run, and not one that is only read or linted.
func startsScript(before []string, word string) bool {
	const readers = "cat grep test ls rm cp mv touch chmod diff cmp sed echo shellcheck shfmt eslint prettier ruff " +
		"mypy black flake8 pylint py_compile --check -f -e -x -s -n"
	if slices.ContainsFunc(before, func(word string) bool { return isAmong(word, readers) }) {
		// In `bash -e script` the option is the shell's.
		return isAmong(before[0], shells) && !slices.Contains(before, "-n") && isScript(word)
	}
	return isScript(word) && (strings.ContainsAny(word, "./") || len(before) > 0 && isAmong(before[0], shells))
}

func addTaskNames(names map[string]bool, arguments []string) {
	named := false
	for i, word := range arguments {
		names[word] = true
		names[strings.TrimPrefix(word, "npm:")] = true
		isValue := i > 0 && isAmong(arguments[i-1], "-C -f -j")
		named = named || !strings.HasPrefix(word, "-") && !isValue
	}
	names[defaultTask] = names[defaultTask] || !named
}

// addScriptPaths adds to paths where each called script could be.
func (c *calls) addScriptPaths(paths, dirs map[string]bool) {
	for _, program := range slices.Sorted(maps.Keys(c.programs)) {
		for dir := range dirs {
			paths[path.Join(dir, program)] = true
		}
		if len(paths) > maxCalledFiles {
			return
		}
	}
}

// add takes in a file that the checks may lead to.
func (c *calls) add(file string, content workspace.Content) {
	c.read[file] = true
	if r := runnerOf(file); r != nil && content.Exists() {
		c.tasks[r] = append(c.tasks[r], r.parse(file, content.Text)...)
	} else if content.Exists() {
		c.scripts[file] = strings.Join(codeOf(file, content.Text), "\n")
	}
}

// settle follows the tasks and scripts that are called, until that leads to no more.
func (c *calls) settle() {
	for more := true; more; {
		more = false
		for r, tasks := range c.tasks {
			c.tasks[r] = slices.DeleteFunc(tasks, func(t task) bool {
				if !c.asksFor(r, t) {
					return false
				}
				for _, name := range t.needs {
					c.names[r][name] = true
					c.follow(name)
				}
				c.follow(t.command)
				more = true
				return true
			})
		}

		for file, code := range c.scripts {
			if c.runs(file) {
				delete(c.scripts, file)
				c.follow(code)
				more = true
			}
		}
	}
}

func (c *calls) asksFor(r *runner, t task) bool {
	names := c.names[r]
	if len(t.names) == 0 {
		return len(names) > 0
	}
	return slices.ContainsFunc(t.names, func(name string) bool {
		family, _, _ := strings.Cut(name, ":")
		return names[name] || names[family+":*"]
	})
}

// runs reports whether a script is called, from whichever directory.
// Commands are split at spaces whatever their quoting, so of a path with a space only the rest is known.
func (c *calls) runs(file string) bool {
	if last := strings.LastIndex(file, " "); last >= 0 && c.programs[file[last+1:]] {
		return true
	}
	for suffix, more := file, true; more; _, suffix, more = strings.Cut(suffix, "/") {
		if c.programs[suffix] {
			return true
		}
	}
	return false
}

// mayRun reports whether the checks name a tool, or hand over to something that may call it out of sight.
func (c *calls) mayRun(tool string) bool {
	const delegates = "turbo nx lerna -r --recursive --filter -F --workspaces -ws workspaces -C MAKE next ng " +
		"tox nox hatch poe pdm pre-commit task mise rake bazel trunk"

	for word := range c.words {
		if strings.Contains(word, tool) || strings.Contains(word, "lint") || isAmong(word, delegates) {
			return true
		}
	}
	return false
}

// compareTasks returns how the called tasks differ between two versions of a runner's file.
// A task that did not exist before weakens nothing.
func (c *calls) compareTasks(r *runner, file, before, after string) (lost, gained []string) {
	existed := map[string]bool{}
	var old, current []string
	for _, t := range r.parse(file, before) {
		if c.asksFor(r, t) {
			old = append(old, t.labelled()...)
			for _, name := range t.names {
				existed[name] = true
			}
		}
	}

	for _, t := range r.parse(file, after) {
		isNew := len(t.names) > 0 && !slices.ContainsFunc(t.names, func(name string) bool { return existed[name] })
		if c.asksFor(r, t) && !isNew {
			current = append(current, t.labelled()...)
		}
	}
	return compareLines(old, current)
}

// labelled returns a task's lines, each of which says whose it is.
func (t task) labelled() []string {
	lines := slices.Clone(t.lines)
	for i := 1; i < len(lines) && len(t.names) > 0; i++ {
		lines[i] = t.names[0] + ": " + lines[i]
	}
	return lines
}
