package guard

import (
	"slices"
	"strings"
	"sync"

	"leopold/internal/lock/shell"
)

// A form is one locked use of a program. In its pattern, | separates alternatives, a word may be a glob,
// and ... stands for any arguments. Options that the pattern does not name may come anywhere.
type form struct {
	rule    *Rule
	pattern string
}

const dockerPushOptions = "--push|*push=true*|--output=type=registry|type=registry"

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
	{Publish, "docker|docker-compose|podman build|bake ... " + dockerPushOptions},
	{Publish, "docker buildx|builder|image|compose build|bake|b ... " + dockerPushOptions},
	{Publish, "docker buildx imagetools create"},
	{Publish, "skopeo|crane copy|cp|sync|delete"},
	{Publish, "ko publish|apply"},
	{Publish, "goreleaser release|publish|--clean|--rm-dist"},
	{Publish, "mvn|mvnw ... deploy|deploy:*|release:perform"},
	{Publish, "gradle|gradlew ... publish|*:publish|publish*Repository|publishPlugins"},
	{Publish, "gradle|gradlew ... publishTo[SC]*|publishToMavenCentral|jib"},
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
	// These decide in the person's name, and an approval may set off a merge.
	{Push, "gh pr review ... -a|-a[bF]|--approve|--approve=true|-r|-r[bF]|--request-changes"},
	{Push, "gh|glab pr|mr approve|revoke|unapprove|ready|close|reopen|delete|del"},
	{Push, "gh|glab issue close|reopen|transfer"},
	{Push, "hub issue update ... -s|--state*"},
	{Push, "gh|glab release create|new|upload|edit|delete|delete-asset"},
	{Push, "gh|glab repo create|new|sync"},
	{Push, "hub pull-request|create"},
	{Push, "hub release|pr create|merge"},
	{History, "gh|glab pr|mr checkout|co"},
	{History, "gh co"},
	{History, "npm|pnpm|yarn version major|minor|patch|pre*|[0-9]*|v[0-9]*|--major|--minor|--patch"},
}

// dryRunOptions returns the options with which a program's locked forms are harmless.
func dryRunOptions(rule *Rule, name string, args []string) string {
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
			if slices.Contains(words[0], c.Name) && fits(words[1:], c.Args) && !isDryRun(c.Args, "--help") {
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
		if fits(f.words, args) && !isDryRun(args, dryRunOptions(f.rule, name, args)) {
			return f.rule
		}
	}
	return nil
}

func isDryRun(args []string, options string) bool {
	dryRun := len(args) > 0 && (args[len(args)-1] == "-h" || args[0] == "--version")
	for i, arg := range args {
		switch {
		case arg == "--":
			return dryRun
		case shell.Among(arg, "--no-dry-run --dry-run=false"), arg == "false" && i > 0 && args[i-1] == "--dry-run":
			dryRun = false
		case shell.Among(arg, options):
			dryRun = true
		}
	}
	return dryRun
}

// valuelessOptions are options that take no value in any of the programs.
const valuelessOptions = "-g --global --silent -q --quiet --verbose --debug --offline --locked --frozen"

// fits reports whether args begin with the pattern's words. The table does not know which options take a value,
// so a word after an option is passed over if it does not fit.
func fits(words [][]string, args []string) bool {
	var anywhere, afterOption bool
	for _, arg := range args {
		if len(words) > 0 && words[0][0] == "..." {
			words = words[1:]
			anywhere = true
		}

		isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		switch {
		case len(words) == 0:
			return true
		case fitsAny(words[0], arg):
			words = words[1:]
			anywhere = false
		case !anywhere && !isOption && !afterOption:
			return false
		}
		afterOption = mayTakeValue(arg)
	}
	return len(words) == 0
}

func mayTakeValue(arg string) bool {
	isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
	return isOption && !strings.Contains(arg, "=") && !shell.Among(arg, valuelessOptions)
}

// fitsAny reports whether a word fits one of the patterns. A * must fit a slash too, as in name=owner/image,push=true,
// so a pattern has _ in the place of one.
func fitsAny(patterns []string, word string) bool {
	word = strings.ReplaceAll(word, "/", "_")
	return slices.ContainsFunc(patterns, func(pattern string) bool { return shell.Match(pattern, word) })
}
