package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"leopold/internal/agent"
)

// The tools that the adapter treats specially.
const (
	shellTool    = "Bash"
	skillTool    = "Skill"
	subagentTool = "Agent"
	replyTool    = "StructuredOutput"
)

// offeredTools names the built-in tools of each level of access; the person's MCP servers add to those of Work.
// Nothing here schedules a later turn, makes a worktree or waits for a person.
// ToolSearch keeps the descriptions of seldom-used tools out of a request until they are wanted.
func offeredTools(access agent.Access) string {
	switch access {
	case agent.Work:
		return "Bash,Read,Edit,Write,NotebookEdit,LSP,WebFetch,WebSearch,Agent,Skill,ToolSearch"
	case agent.ReadOnly:
		return "Read,Glob,Grep"
	default:
		return ""
	}
}

// Classify translates a call of one of Claude Code's tools, made in dir, for the guard.
// It knows the tools of an interactive session too, which has many more than a worker is offered.
func Classify(tool string, input json.RawMessage, dir string) agent.ToolCall {
	return agent.ToolCall{Tool: tool, Dir: dir, Actions: []agent.Action{classify(tool, input)}}
}

// classify leaves unknown, on purpose, the tools that publish something or start work on another machine,
// where the lock cannot follow, such as Artifact, CodeHost, PublishPlugin and RemoteTrigger.
func classify(tool string, input json.RawMessage) agent.Action {
	var args arguments
	if len(input) > 0 && json.Unmarshal(input, &args) != nil {
		return agent.Unknown{Why: "its input is not a JSON object"}
	}

	if name, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
		server, serversTool, _ := strings.Cut(name, "__")
		return agent.CallMCP{Server: server, Tool: serversTool, Input: input}
	}

	switch tool {
	case shellTool, "PowerShell":
		return args.run()
	case "Monitor":
		if args["command"] == nil {
			return agent.Harmless{} // It listens to a WebSocket.
		}
		return args.run()
	case "Write":
		return args.write("file_path", agent.Replace)
	case "Edit", "MultiEdit":
		return args.write("file_path", agent.Edit)
	case "NotebookEdit":
		return args.write("notebook_path", agent.Edit)
	case "Read", "Glob", "Grep", "LSP":
		return agent.Read{Path: args.firstText("file_path", "filePath", "path")}
	case subagentTool, "Task":
		return args.subagent()
	case "EnterWorktree":
		return agent.ChangeWorktrees{}
	case "ExitWorktree":
		if args.firstText("action") == "keep" {
			return agent.Harmless{}
		}
		return agent.ChangeWorktrees{}
	}

	if isHarmless(tool) {
		return agent.Harmless{}
	}
	return agent.Unknown{Why: "Leopold does not know what this tool does"}
}

func isHarmless(tool string) bool {
	switch tool {
	case
		// Looking things up.
		"WebFetch", "WebSearch", "ToolSearch", "WaitForMcpServers", "RefreshMcpTools",
		"ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool", "SearchMcpRegistry",
		"ListSkills", "SearchSkills", "ListPlugins", "SearchPlugins", "ListConnectors", "memory_list", "memory_read",
		// No tool: under this name its own sandbox asks whether a command may reach a host. The network stays open.
		"SandboxNetworkAccess",
		// Waiting.
		"wait", "Poll", "McpEvents", "McpTaskCheck", "McpTaskResumePolling", "McpTaskShowQuestion",
		// Starting and steering work whose own calls come to the guard.
		skillTool, "Workflow", "ListAgents", "SendMessage", "SubagentHandback", "TaskOutput", "TaskStop",
		"CronCreate", "CronDelete", "CronList", "ScheduleWakeup",
		// The session's own notes and modes.
		"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate",
		"EnterPlanMode", "ExitPlanMode", "SetGoal", "GetGoal", "PauseGoal", "MarkChapter", "WrapUp",
		// Replying, and talking to the person.
		replyTool, "ReportFindings", "AskUserQuestion", "SendUserMessage", "SendUserFile", "EndConversation",
		"PushNotification", "ReadNotifications", "propose_skills", "OfferChromeSetup", "ShowOnboardingRolePicker":
		return true
	default:
		return false
	}
}

// arguments are the input of a tool. Unlike a struct's fields, the keys of a map match only in the exact letter case,
// as they do for Claude Code.
type arguments map[string]json.RawMessage

// firstText returns the first of the keys' values that is text and not empty.
func (args arguments) firstText(keys ...string) string {
	for _, key := range keys {
		if value := decode[string](args[key]); value != "" {
			return value
		}
	}
	return ""
}

func (args arguments) run() agent.Action {
	var command string
	if json.Unmarshal(args["command"], &command) != nil {
		return agent.Unknown{Why: "its command is not text"}
	}
	return agent.Run{Command: command}
}

func (args arguments) write(pathKey string, mode agent.WriteMode) agent.Action {
	path := args.firstText(pathKey)
	if path == "" {
		return agent.Unknown{Why: "it names no file"}
	}
	return agent.Write{Path: path, Mode: mode}
}

func (args arguments) subagent() agent.Action {
	switch args.firstText("isolation") {
	case "":
		return agent.Harmless{}
	case "worktree":
		return agent.ChangeWorktrees{}
	default:
		return agent.Unknown{Why: "its subagent would work where the lock cannot follow"}
	}
}

// describe picks from a tool's input what a person would want to see. A file under dir is shown relative to it.
func describe(input json.RawMessage, dir string) string {
	args := decode[arguments](input)
	return cmp.Or(
		args.firstText("command"),
		strings.TrimPrefix(args.firstText("file_path", "notebook_path"), dir+"/"),
		args.firstText("pattern", "url", "query", "skill", "description", "path"),
	)
}
