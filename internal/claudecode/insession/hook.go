package insession

import (
	"encoding/json"
	"fmt"
	"io"
)

// A hookInput is what Claude Code tells a hook, as far as Leopold reads it.
type hookInput struct {
	Session    string `json:"session_id"`
	Dir        string `json:"cwd"`
	Transcript string `json:"transcript_path"`

	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	ToolUseID string          `json:"tool_use_id"`
	// Agent is set in a subagent, and Batch has the calls that have just ended.
	Agent string `json:"agent_id"`
	Batch []struct {
		ToolUseID string `json:"tool_use_id"`
	} `json:"tool_calls"`

	// Continued says that the turn which is ending was begun by a Stop hook.
	Continued   bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Background  []struct {
		Type string `json:"type"`
	} `json:"background_tasks"`
}

// command returns the tool's shell command, or else all of its input.
func (input hookInput) command() string {
	var shell struct {
		Command string `json:"command"`
	}
	if json.Unmarshal(input.ToolInput, &shell) != nil || shell.Command == "" {
		return string(input.ToolInput)
	}
	return shell.Command
}

// receive reads a hook's input and finds its session's claim, which is nil for a bystander.
// Input that cannot be read is an error only while it could be an owner's.
func receive(r io.Reader) (hookInput, *claim, error) {
	var input hookInput
	if err := json.NewDecoder(r).Decode(&input); err != nil {
		if AnyClaim() {
			return input, nil, fmt.Errorf("read the hook's input: %w", err)
		}
		return input, nil, nil
	}
	c, err := readClaim(claimPath(input.Session))
	return input, c, err
}
