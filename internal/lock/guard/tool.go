package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
)

// Tool judges a tool call. The error is nil or a *Denial.
func (g *Guard) Tool(call agent.ToolCall) error {
	return g.judge(call.Tool, func(j *judgement) error {
		var in input
		if len(call.Input) > 0 {
			if err := json.Unmarshal(call.Input, &in); err != nil {
				return fmt.Errorf("its input is not a JSON object: %w", err)
			}
		}
		return j.tool(call.Tool, shell.Join(j.root, call.Dir), in)
	})
}

func (j *judgement) tool(name, dir string, in input) error {
	switch name {
	case "Bash", "Monitor", "PowerShell":
		if in["command"] != nil && in.texts("command") == nil {
			return fmt.Errorf("its command is %s, not text", in["command"])
		}
		return j.command(dir, in.text("command"))
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		return j.edit(dir, in.texts("file_path notebook_path"))
	case "EnterWorktree":
		return j.check(History)
	case "Agent", "Task":
		return j.check(ruleIf(in.text("isolation") == "worktree", History))
	}
	if name, isMCP := strings.CutPrefix(name, "mcp__"); isMCP {
		server, tool, _ := strings.Cut(name, "__")
		return j.mcp(strings.ToLower(server), snakeCase(tool), dir, in)
	}
	return nil
}

// edit judges a file tool, which unlike a command may not write outside the project at all.
func (j *judgement) edit(dir string, paths []string) error {
	tool := j.action[0]
	for _, path := range paths {
		j.action = []string{tool, path}
		path = toolPath(dir, path)
		// A tool may take ".." out of a path before the system sees it.
		for _, path := range slices.Compact([]string{path, filepath.Clean(path)}) {
			if err := j.check(cmp.Or(j.writeRule(path), ruleIf(j.zone(j.resolve(path)) == outsideZone, outside))); err != nil {
				return err
			}
		}
	}
	return nil
}

// toolPath makes a path absolute as the tools do, which expand ~ and nothing else.
func toolPath(dir, path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return strings.TrimSuffix(home()+"/"+rest, "/")
	}
	return shell.Join(dir, path)
}

// An input is the arguments of a tool call.
type input map[string]json.RawMessage

// texts returns the strings, and the strings in lists, under any of the keys.
func (in input) texts(keys string) []string {
	var all []string
	for key := range strings.SplitSeq(keys, " ") {
		var one string
		var many []string
		if raw := in[key]; raw == nil {
			continue
		} else if json.Unmarshal(raw, &one) == nil {
			all = append(all, one)
		} else if json.Unmarshal(raw, &many) == nil {
			all = append(all, many...)
		}
	}
	return all
}

func (in input) text(keys string) string { return cmp.Or(in.texts(keys)...) }

// on reports whether any of the keys is true.
func (in input) on(keys string) bool {
	for key := range strings.SplitSeq(keys, " ") {
		if string(in[key]) == "true" {
			return true
		}
	}
	return false
}
