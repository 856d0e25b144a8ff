package guard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
)

// MCP servers name their own tools, so a tool is known by the words in its name and its server's,
// and by the keys of its input.
const (
	pathKeys = "path paths file_path filePath filepath file filename relative_path target_relative_path " +
		"notebook_path directory destination destination_path target_path new_path pathInProject"
	scriptKeys  = "command cmd script commands"
	sourceKeys  = "source source_path old_path"
	readerWords = "get list read search find show view status log diff check describe"
)

// forgeTools are the tools of GitHub, GitLab and their kin: each needs one word of every group in its name.
var forgeTools = []struct {
	rule   *Rule
	groups []string
}{
	{Push, []string{"approve unapprove"}},
	// Talking about a change is free.
	{nil, []string{"comment comments review note thread discussion diffs changes read"}},
	{ForcePush, []string{"delete remove", "branch tag ref repository repo"}},
	{Push, []string{"create merge accept open write", "pull pr mr release"}},
	{Push, []string{"create accept open", "merge"}},
	{Push, []string{"close reopen decline delete", "pull pr mr merge issue"}},
	{Push, []string{"merge", "branch"}},
	{Push, []string{"update delete edit upload publish", "release"}},
	{Push, []string{"create update", "branch tag ref repository commit"}},
	{Push, []string{"create update delete write", "file files"}},
	{Push, []string{"push", "files commit commits branch"}},
}

func snakeCase(name string) string {
	var out strings.Builder
	previous := '_'
	for _, r := range strings.ReplaceAll(name, "-", "_") {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}

// A toolName is the words of a name.
type toolName []string

func (n toolName) has(words string) bool {
	return slices.ContainsFunc(n, func(word string) bool { return shell.Among(word, words) })
}

func (j *judgement) mcp(dir string, call agent.CallMCP) error {
	in, err := readInput(call.Input)
	if err != nil {
		return err
	}

	server := strings.ToLower(call.Server)
	tool := snakeCase(call.Tool)
	name := toolName(strings.Split(tool, "_"))
	// A server called npm or filesystem need not say so again in each tool's name.
	subject := append(toolName(strings.Split(snakeCase(server), "_")), name...)

	if strings.Contains(server, "serena") {
		return j.serena(tool, name, in)
	}
	if err := j.mcpEffects(name, subject, in); err != nil {
		return err
	}

	switch {
	case strings.Contains(server, "openviking"):
		return j.check(ruleIf(!name.has(readerWords+" ls tree grep glob health recall"), memory))
	case in["command"] != nil && name.has("shell bash terminal command process exec execute run cmd"),
		in.text(scriptKeys) != "" && subject.has("shell bash terminal"):
		return j.mcpCommand(dir, in)
	case strings.HasSuffix(tool, "merge_merge_request"): // The one name in which "merge" is the verb as well.
		return j.check(Push)
	case shell.Among(name[0], readerWords):
		return nil
	case name[0] == "git" && len(name) > 1:
		return j.mcpGit(strings.Join(name[1:], "_"), dir, in)
	case server == "git":
		return j.mcpGit(tool, dir, in)
	case name.has("publish push") && subject.has("package image crate npm docker"):
		return j.check(Publish)
	case isForge(subject, in):
		return j.check(forgeRule(name, in))
	case subject.has("fs filesystem file files directory dir folder block notebook"):
		return j.mcpFiles(name, dir, in)
	}
	return nil
}

// isForge knows a forge by its name or, as the person chooses that, by what the tool is about.
func isForge(subject toolName, in input) bool {
	return subject.has("git github gitlab gitea gh glab forge forgejo bitbucket pull pr merge release push") ||
		in["owner"] != nil || in["repo"] != nil || in["repository"] != nil
}

func forgeRule(name toolName, in input) *Rule {
	givesVerdict := name.has("review") && shell.Among(strings.ToUpper(in.text("event state")), reviewVerdicts+" APPROVED")
	closes := name.has("update edit write") && shell.Among(strings.ToLower(in.text("state state_event")), "close closed")
	if givesVerdict || closes {
		return Push
	}

	for _, tool := range forgeTools {
		if !slices.ContainsFunc(tool.groups, func(words string) bool { return !name.has(words) }) {
			return tool.rule
		}
	}
	return nil
}

func (j *judgement) mcpCommand(dir string, in input) error {
	command := strings.Join(in.texts(scriptKeys), "\n")
	if words := in.texts("command"); len(words) > 1 {
		command = shell.Quote(words...)
	}

	if args := in.texts("args arguments"); len(args) > 0 {
		command += " " + shell.Quote(args...)
	}
	return j.command(toolPath(dir, in.text("cwd workdir working_directory directory")), command)
}

// mcpGit judges a git server's tool as the git command that it stands for.
func (j *judgement) mcpGit(tool, dir string, in input) error {
	args := []string{strings.ReplaceAll(tool, "_", "-")}
	mode := in.text("mode action operation")
	switch tool {
	case "create_branch", "delete_branch", "checkout":
		args = []string{"switch"}
	case "add_or_commit":
		args = []string{cmp.Or(mode, "commit")}
	case "branch", "tag":
		if mode != "list" && (mode != "" || in.text("name tag tag_name tagName branch_name branchName") != "") {
			args = append(args, "name")
		}
	case "reset":
		args = append(append(args, "--"+cmp.Or(mode, "mixed")), in.texts("target ref commit")...)
	case "stash", "worktree", "remote":
		args = append(args, mode)
	}

	for _, option := range []struct{ name, keys string }{
		{"--force", "force force_with_lease forceWithLease delete"},
		{"--staged", "staged"},
		{"--worktree", "worktree"},
		{"--dry-run", "dry_run dryRun"},
	} {
		if in.on(option.keys) {
			args = append(args, option.name)
		}
	}

	return j.command(toolPath(dir, in.text("repo_path path directory cwd")), "git "+shell.Quote(args...))
}

func (j *judgement) mcpFiles(name toolName, dir string, in input) error {
	paths := in.texts(pathKeys)
	switch {
	case in.on("dry_run dryRun"):
		return nil
	case name.has("delete remove") && (len(name) == 1 || name.has("file files directory dir folder")):
		for _, path := range paths {
			if err := j.removeOne(j.resolveName(toolPath(dir, path)), true); err != nil {
				return err
			}
		}
	case name.has("move rename"):
		for _, source := range in.texts(sourceKeys) {
			if err := j.check(j.contentsRule(j.resolveName(toolPath(dir, source)))); err != nil {
				return err
			}
			paths = append(paths, source)
		}
	case !name.has("write save edit create replace insert append patch update copy delete inline"):
		return nil
	}

	if err := j.edit(dir, paths...); err != nil {
		return err
	}

	if name.has("write save create copy move rename") && in.text("mode") != "append" {
		for _, path := range in.texts(pathKeys) {
			if err := j.lose(j.resolve(toolPath(dir, path)), replaceIgnored); err != nil {
				return err
			}
		}
	}
	return nil
}
