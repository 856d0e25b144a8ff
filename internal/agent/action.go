package agent

import "encoding/json"

// A ToolCall is one use of a tool that a session asks for, translated by its adapter into actions.
type ToolCall struct {
	// Tool is the agent's own name for the tool. It is only for showing: nothing outside the adapter may act on it.
	Tool string
	// Dir is the directory in which a command would run, and from which relative paths start.
	Dir string
	// Actions are all that the call would do, such as a Write for each file of a patch. There is at least one.
	Actions []Action
}

// An Action is one of the types below.
type Action interface{ isAction() }

// Run runs a command in a shell.
type Run struct{ Command string }

// Write changes one file without a shell. Its path may be relative, or begin with "~/".
// Moving a file is two writes: one that deletes it, and one that replaces its destination.
type Write struct {
	Path string
	Mode WriteMode
}

// A WriteMode says what a Write leaves of the file's old content.
type WriteMode int

// The modes.
const (
	// Replace makes the file, or overwrites all of it.
	Replace WriteMode = iota
	// Edit changes a part of the file.
	Edit
	// Delete removes the file.
	Delete
)

// Read reads or searches a file or a directory. An empty path is the call's directory.
type Read struct{ Path string }

// CallMCP calls a tool of one of the person's MCP servers.
type CallMCP struct {
	Server string
	Tool   string
	Input  json.RawMessage
}

// ChangeWorktrees makes or removes a git worktree, and with it a branch.
type ChangeWorktrees struct{}

// Harmless changes nothing by itself. It is the agent's bookkeeping, a look at the web,
// or the start of a subagent or a skill, whose own calls are then put to the guard one by one.
type Harmless struct{}

// Unknown is a call that the adapter cannot translate. A guard must deny it.
type Unknown struct {
	// Why says what is unknown about it, as in "its command is not text".
	Why string
}

func (Run) isAction()             {}
func (Write) isAction()           {}
func (Read) isAction()            {}
func (CallMCP) isAction()         {}
func (ChangeWorktrees) isAction() {}
func (Harmless) isAction()        {}
func (Unknown) isAction()         {}
