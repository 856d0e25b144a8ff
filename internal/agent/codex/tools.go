package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// The names that the hook gives to the shell and to a patch, however the model called them.
const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

// classify translates a call of one of Codex's tools, made in dir, for the guard. The JavaScript through which
// a model calls them is no call itself: it has no files and no network, and each tool that it uses comes here.
func classify(tool string, input json.RawMessage, dir string) agent.ToolCall {
	return agent.ToolCall{Tool: tool, Dir: dir, Actions: actionsOf(tool, input)}
}

func actionsOf(tool string, input json.RawMessage) []agent.Action {
	// Unlike a struct's fields, the keys of a map match only in the exact letter case, as they do for Codex.
	args := child.Decode[map[string]json.RawMessage](input)
	command := child.Decode[string](args["command"])

	var action agent.Action
	switch name, isMCP := strings.CutPrefix(tool, "mcp__"); {
	case isMCP:
		server, serversTool, _ := strings.Cut(name, "__")
		action = agent.CallMCP{Server: server, Tool: serversTool, Input: input}
	case tool == patchTool:
		return patchActions(command)
	case tool == shellTool && command == "":
		action = agent.Unknown{Why: "its command is not text"}
	case tool == shellTool:
		action = agent.Run{Command: command}
	case tool == "view_image":
		action = agent.Read{Path: child.Decode[string](args["path"])}
	case isHarmless(tool), isAboutSubagents(tool):
		action = agent.Harmless{}
	default:
		action = agent.Unknown{Why: "Leopold does not know what this tool does"}
	}
	return []agent.Action{action}
}

// isHarmless knows a tool by its namespace and name, which the hook joins with nothing between them.
func isHarmless(tool string) bool {
	switch tool {
	case
		// Looking things up.
		"webrun", "web_search", "tool_search", "skillslist", "skillsread", "clockcurr_time",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource", "list_agent_models",
		// Waiting.
		"wait", "clocksleep",
		// The session's own notes, and talking to the person.
		"update_plan", "send_message_to_user_async", "request_user_input_async":
		return true
	default:
		return false
	}
}

// isAboutSubagents knows the tools that start and steer subagents, whose own calls come to the guard.
// Older models have the second set.
func isAboutSubagents(tool string) bool {
	switch tool {
	case "collaborationwait_agent", "collaborationlist_agents", "collaborationsend_message",
		"collaborationfollowup_task", "collaborationinterrupt_agent":
		return true
	case "multi_agent_v1wait_agent", "multi_agent_v1send_input", "multi_agent_v1resume_agent",
		"multi_agent_v1close_agent":
		return true
	default:
		return startsSubagent(tool)
	}
}

func startsSubagent(tool string) bool {
	return tool == "collaborationspawn_agent" || tool == "spawn_agent"
}

// patchActions returns a Write for each file that a patch names. It reads more loosely than Codex does,
// so it may see a header in a line of context, but misses none that Codex would act on.
func patchActions(patch string) []agent.Action {
	var writes []agent.Write
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")

		switch header {
		case "*** Add File":
			writes = append(writes, agent.Write{Path: path, Mode: agent.Replace})
		case "*** Update File":
			writes = append(writes, agent.Write{Path: path, Mode: agent.Edit})
		case "*** Delete File":
			writes = append(writes, agent.Write{Path: path, Mode: agent.Delete})
		case "*** Move to":
			if len(writes) > 0 {
				writes[len(writes)-1].Mode = agent.Delete
			}
			writes = append(writes, agent.Write{Path: path, Mode: agent.Replace})
		}
	}
	if len(writes) == 0 {
		return []agent.Action{agent.Unknown{Why: "its patch names no file"}}
	}

	actions := make([]agent.Action, len(writes))
	for i, write := range writes {
		actions[i] = write
	}
	return actions
}

// describe says of a call what a person would want to see. A file under dir is shown relative to it.
func describe(call agent.ToolCall, dir string) string {
	var details []string
	for _, action := range call.Actions {
		switch a := action.(type) {
		case agent.Run:
			details = append(details, a.Command)
		case agent.Write:
			details = append(details, strings.TrimPrefix(a.Path, dir+"/"))
		case agent.Read:
			details = append(details, strings.TrimPrefix(a.Path, dir+"/"))
		}
	}
	return strings.Join(slices.Compact(details), ", ")
}
