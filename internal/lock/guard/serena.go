package guard

import (
	"slices"

	"leopold/internal/agent"
)

// Two rules with advice for Serena's tools.
var (
	serenaCode = &Rule{
		Name:    agent.Unreadable,
		Harm:    "the code that it runs cannot be checked",
		Instead: "Use Serena's named tools, or the built-in ones.",
	}
	serenaEverywhere = &Rule{
		Name:    "brief",
		Harm:    "over the whole project it would change .leopold too",
		Instead: "Name a directory or a file in relative_path.",
	}
)

// serena judges Serena's tools.
func (j *judgement) serena(tool string, name toolName, in input) error {
	switch {
	case tool == "serena_repl":
		return j.check(serenaCode)
	case tool == "remove_project":
		return j.check(outside)
	case tool == "activate_project":
		dir := j.resolve(toolPath(j.Top, in.text("project")))
		return j.check(ruleIf(dir != j.Root && dir != j.Top, otherCheckout))
	case name.has("memory"):
		return j.check(ruleIf(j.site.ReadOnly && !name.has(readerWords), readOnly))
	}

	// Its paths start at the project's root or at the top level, wherever the shell is. Both readings must pass.
	for _, root := range slices.Compact([]string{j.Top, j.Root}) {
		if err := j.serenaIn(root, tool, name, in); err != nil {
			return err
		}
	}
	return nil
}

func (j *judgement) serenaIn(root, tool string, name toolName, in input) error {
	if name.has("shell") {
		return j.mcpCommand(root, in)
	}

	if tool == "replace_in_files" && !in.on("dry_run") {
		dir := j.resolve(toolPath(root, in.text("relative_path")))
		if j.contentsRule(dir) != nil {
			return j.check(serenaEverywhere)
		}
	}
	return j.mcpFiles(name, root, in)
}
