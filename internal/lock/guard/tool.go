package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
)

// Tool judges a tool call by its actions. The error is nil or an *agent.Denial.
func (g *Guard) Tool(call agent.ToolCall) error {
	return g.judge(call.Tool, func(j *judgement) error {
		if len(call.Actions) == 0 {
			return j.check(unknownTool)
		}

		dir := shell.Join(j.Root, call.Dir)
		for _, action := range call.Actions {
			j.words = []string{call.Tool}
			if err := j.action(dir, action); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j *judgement) action(dir string, action agent.Action) error {
	switch a := action.(type) {
	case agent.Read, agent.Harmless:
		return nil
	case agent.Run:
		j.typed = j.wholeCommand(dir, a.Command)
		return j.command(dir, a.Command)
	case agent.Write:
		return j.toolWrite(dir, a)
	case agent.CallMCP:
		j.typed = j.words[0] + " " + string(a.Input)
		j.isMCP = true
		return j.mcp(dir, a)
	case agent.ChangeWorktrees:
		return j.check(History)
	case agent.Unknown:
		return unknownTool.deny(j.subject(), a.Why)
	default:
		return fmt.Errorf("the guard has no rule for %T", action)
	}
}

func (j *judgement) toolWrite(dir string, write agent.Write) error {
	if err := j.edit(dir, write.Path); err != nil {
		return err
	}

	switch path := toolPath(dir, write.Path); write.Mode {
	case agent.Delete:
		return j.removeOne(j.resolveName(path), false)
	case agent.Replace:
		return j.lose(j.resolve(path), replaceIgnored)
	default:
		return nil
	}
}

// edit judges a file tool, which unlike a command may not write outside the project at all.
func (j *judgement) edit(dir string, paths ...string) error {
	tool := j.words[0]
	for _, path := range paths {
		j.words = []string{tool, path}

		// A tool may take ".." out of a path before the system sees it, so both readings must pass.
		absolute := toolPath(dir, path)
		for _, reading := range slices.Compact([]string{absolute, filepath.Clean(absolute)}) {
			z := j.zone(j.resolve(reading))
			isOutside := z == outsideZone || z == cacheZone
			if err := j.check(cmp.Or(j.writeRule(reading), ruleIf(isOutside, outside))); err != nil {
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
