package guard

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
)

// A form is one locked use of a program. In its pattern, | separates alternatives, a word may be a glob,
// and ... stands for any arguments. Options that the pattern does not name may come anywhere.
type form struct {
	rule    *Rule
	pattern string
}

// forms is the table for both layers. Of the forms that fit a command, the first counts.
var forms = []form{
	{Publish, "npm publish|pub|unpublish|deprecate|undeprecate"},
	{Publish, "npm dist-tag|dist-tags add|set|rm"},
	{Publish, "pnpm|bun|deno|jsr|lerna|changeset|vsce|ovsx publish|unpublish"},
	{Publish, "pnpm|yarn recursive|npm|lerna|changeset|vsce publish"},
	{Publish, "yarn publish"},
	{Publish, "yarn workspace|workspaces ... publish"},
	{Publish, "semantic-release|release-it|np"},
	{Publish, "pnpm|yarn|bun semantic-release|release-it"},
	{Publish, "cargo publish|yank"},
	{Publish, "cargo release ... -x|--execute"},
	{Publish, "cargo workspaces|ws publish"},
	{Publish, "twine upload"},
	{Publish, "uv|poetry|hatch|pdm|flit|rye|maturin publish|upload"},
	{Publish, "python|python3 setup.py ... upload"},
	{Publish, "gem push|yank"},
	{Publish, "rake release"},
	{Publish, "docker|podman|nerdctl|buildah|docker-compose|podman-compose|crane|oras|helm push"},
	{Publish, "docker|podman|nerdctl image|manifest|compose|plugin push|publish"},
	{Publish, "docker|docker-compose|podman build|bake ... --push|*push=true*|--output=type=registry|type=registry"},
	{Publish, "docker buildx|builder|image|compose build|bake|b ... --push|*push=true*|--output=type=registry|type=registry"},
	{Publish, "docker buildx imagetools create"},
	{Publish, "skopeo|crane copy|cp|sync|delete"},
	{Publish, "ko publish|apply"},
	{Publish, "goreleaser release|publish|--clean|--rm-dist"},
	{Publish, "mvn|mvnw ... deploy|deploy:*|release:perform"},
	{Publish, "gradle|gradlew ... publish|*:publish|publish*Repository|publishPlugins|publishTo[SC]*|publishToMavenCentral|jib"},
	{Publish, "sbt ... publish|publishSigned"},
	{Publish, "dotnet nuget push|delete"},
	{Publish, "nuget push|delete"},
	{Publish, "dart|flutter pub publish"},
	{Publish, "mix hex.publish"},
	{Publish, "pod trunk|repo push"},
	{Publish, "cabal|stack|conan|anaconda upload"},

	{ForcePush, "gh pr merge|close ... -d|--delete-branch"},
	{ForcePush, "glab mr merge|accept ... -d|--remove-source-branch"},
	{ForcePush, "gh release delete ... --cleanup-tag"},
	{ForcePush, "gh repo sync ... --force"},
	{ForcePush, "gh|glab repo delete"},
	{Push, "gh|glab pr|mr create|new|merge|accept|update-branch|rebase|revert"},
	{Push, "gh|glab release create|new|upload|edit|delete|delete-asset"},
	{Push, "gh|glab repo create|new|sync"},
	{Push, "hub pull-request|create"},
	{Push, "hub release|pr create|merge"},
	{History, "gh|glab pr|mr checkout|co"},
	{History, "gh co"},
	{History, "npm|pnpm|yarn version major|minor|patch|pre*|[0-9]*|v[0-9]*|--major|--minor|--patch"},
}

// rehearsals returns the options with which a program's locked forms are harmless.
func rehearsals(rule *Rule, name string, args []string) string {
	switch {
	case rule == History:
		return "--help --no-git-tag-version --git-tag-version=false"
	case name == "gradle" || name == "gradlew":
		return "--help --dry-run -m --task"
	case name == "yarn" && !slices.Contains(args, "npm"), name == "changeset", slices.Contains(args, "changeset"):
		return "--help" // Yarn 1 and Changesets have no --dry-run: they would ignore it and publish.
	case name == "goreleaser":
		return "--help --snapshot --skip=publish"
	case name == "cargo":
		return "--help --dry-run -n"
	}
	return "--help --dry-run --dry-run=true"
}

// formsOf holds each program's forms, with their patterns split into words and alternatives.
var formsOf = sync.OnceValue(func() map[string][]splitForm {
	byProgram := map[string][]splitForm{}
	for _, f := range forms {
		words := splitPattern(f.pattern)
		for _, program := range words[0] {
			byProgram[program] = append(byProgram[program], splitForm{f.rule, words[1:]})
		}
	}
	return byProgram
})

type splitForm struct {
	rule  *Rule
	words [][]string
}

func splitPattern(pattern string) [][]string {
	var words [][]string
	for word := range strings.SplitSeq(pattern, " ") {
		words = append(words, strings.Split(word, "|"))
	}
	return words
}

// settingsRule returns the rule against a command that changes an agent's settings, or nil.
func (j *judgement) settingsRule(c shell.Call) *Rule {
	for _, profile := range j.site.Agents {
		for _, pattern := range profile.Settings.Commands {
			words := splitPattern(pattern)
			if slices.Contains(words[0], c.Name) && fits(words[1:], c.Args) && !isRehearsal(c.Args, "--help") {
				return settings
			}
		}
	}
	return nil
}

// programRule returns the rule that a program's arguments fall under, or nil.
func programRule(name string, args []string) *Rule {
	if shell.Among(name, "gh glab hub") && len(args) > 0 && args[0] == "api" {
		return apiRule(args[1:])
	}
	for _, f := range formsOf()[name] {
		if fits(f.words, args) && !isRehearsal(args, rehearsals(f.rule, name, args)) {
			return f.rule
		}
	}
	return nil
}

func isRehearsal(args []string, options string) bool {
	rehearses := len(args) > 0 && (args[len(args)-1] == "-h" || args[0] == "--version")
	for i, arg := range args {
		switch {
		case arg == "--":
			return rehearses
		case shell.Among(arg, "--no-dry-run --dry-run=false"), arg == "false" && i > 0 && args[i-1] == "--dry-run":
			rehearses = false
		case shell.Among(arg, options):
			rehearses = true
		}
	}
	return rehearses
}

// switches are options that take no value in any of the programs.
const switches = "-g --global --silent -q --quiet --verbose --debug --offline --locked --frozen"

// fits reports whether args begin with the pattern's words. The table does not know which options take a value,
// so a word after an option is passed over if it does not fit.
func fits(words [][]string, args []string) bool {
	anywhere, afterOption := false, false
	for _, arg := range args {
		if len(words) > 0 && words[0][0] == "..." {
			words, anywhere = words[1:], true
		}
		isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		switch {
		case len(words) == 0:
			return true
		case slices.ContainsFunc(words[0], func(word string) bool { return shell.Match(word, strings.ReplaceAll(arg, "/", "_")) }):
			words, anywhere = words[1:], false
		case !anywhere && !isOption && !afterOption:
			return false
		}
		afterOption = isOption && !strings.Contains(arg, "=") && !shell.Among(arg, switches)
	}
	return len(words) == 0
}

// apiRule judges `gh api` and `glab api` by method and endpoint.
func apiRule(args []string) *Rule {
	const fields = "-f -F --field --raw-field --input"
	o := shell.ParseOptions(args, "-X -H -q -t -p -R --method --header --jq --template --hostname --preview --cache "+fields)
	method, body := strings.ToUpper(o.Value("-X --method")), strings.Join(o.Values(fields), " ")
	endpoint, _, _ := strings.Cut(o.Operand(0), "?")
	has := func(names string) bool {
		return slices.ContainsFunc(strings.Split(endpoint, "/"), func(segment string) bool { return shell.Among(segment, names) })
	}
	mentions := func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.Contains(body, name) })
	}
	switch {
	case method == "GET" || method == "HEAD" || method == "" && body == "" || has("comments reviews notes discussions generate-notes"):
		return nil
	case has("refs branches tags") && (method == "DELETE" || mentions("force=true")), has("graphql") && mentions("deleteRef"):
		return ForcePush
	case has("graphql"):
		return ruleIf(mentions("createPullRequest mergePullRequest enablePullRequestAutoMerge enqueuePullRequest mergeBranch "+
			"createRef updateRef createCommitOnBranch mergeRequestCreate mergeRequestAccept releaseCreate"), Push)
	}
	return ruleIf(has("pulls merge_requests releases merges merge-upstream refs contents repository") || strings.HasSuffix(endpoint, shell.Unknown), Push)
}

// Publishers returns the programs that the second layer stands in front of: those with a form that sends something out
// and that the tokens leave locked. Interpreters and build tools that are run by path are left out.
func Publishers(tokens Tokens) []string {
	programs := slices.DeleteFunc(slices.Sorted(maps.Keys(formsOf())), func(program string) bool {
		return shell.Among(program, "python python3 mvnw gradlew") ||
			!slices.ContainsFunc(formsOf()[program], func(f splitForm) bool { return sends(f.rule) && !f.rule.unlockedBy(tokens) })
	})
	if !tokens.Has(AllowPublish) { // These fetch a publisher and run it from a directory of their own.
		programs = append(programs, "npx", "pnpx", "bunx", "uvx", "pipx")
	}
	return programs
}

func sends(rule *Rule) bool { return rule == Push || rule == ForcePush || rule == Publish }

// Publishing judges one program that a script is about to start, by the rules against sending things out.
// The error is nil or an *agent.Denial.
func Publishing(tokens Tokens, argv []string) error {
	// Any other error is about a script among the arguments, which hides no more than one in a file does.
	if denial, ok := errors.AsType[*agent.Denial](shell.WalkProgram(argv, publishing(tokens))); ok {
		return denial
	}
	return nil
}

// publishing is the shell.Visitor of Publishing, which sees through wrappers such as npx.
type publishing Tokens

func (p publishing) Call(c shell.Call) error {
	rule := programRule(c.Name, c.Args)
	return ruleIf(sends(rule), rule).Check(Tokens(p), c.Name+" "+strings.Join(c.Args, " "))
}

func (publishing) Redirect(string) error { return nil }

func (publishing) Assign(_, _ string) error { return nil }
