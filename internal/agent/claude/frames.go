package claude

import (
	"encoding/json"

	"leopold/internal/agent/child"
)

// This file holds the protocol's frames, with only the fields that Leopold uses.

// A request is a control request from Leopold.
type request struct {
	Subtype string `json:"subtype"`

	// For initialize.
	Hooks                  map[hookEvent][]hookMatcher `json:"hooks,omitempty"`
	SystemPrompt           []string                    `json:"systemPrompt,omitempty"`
	AppendSystemPrompt     string                      `json:"appendSystemPrompt,omitempty"`
	ExcludeDynamicSections bool                        `json:"excludeDynamicSections,omitempty"`
	Schema                 json.RawMessage             `json:"jsonSchema,omitempty"`
	Title                  string                      `json:"title,omitempty"`
	ForwardSubagentText    bool                        `json:"forwardSubagentText,omitempty"`
	// For apply_flag_settings.
	Settings *settings `json:"settings,omitempty"`
	// For get_usage.
	SkipBehaviors bool `json:"skip_behaviors,omitempty"`
	// For interrupt.
	CancelQueued bool `json:"cancel_queued,omitempty"`
}

type hookEvent string

const (
	preToolUse    hookEvent = "PreToolUse"
	preSkillShell hookEvent = "PreSkillShellCommand"
	postToolBatch hookEvent = "PostToolBatch"
	subagentStart hookEvent = "SubagentStart"
	stop          hookEvent = "Stop"
	sessionStart  hookEvent = "SessionStart"
)

type hookMatcher struct {
	Matcher     string   `json:"matcher,omitempty"`
	CallbackIDs []string `json:"hookCallbackIds"`
	OnFailure   string   `json:"onFailure,omitempty"`
}

// The responses to Leopold's requests.
type (
	// initialized answers initialize.
	initialized struct {
		Applied    bool `json:"hooks_applied"`
		FailClosed bool `json:"hook_on_failure_supported"`
		Account    struct {
			TokenSource string `json:"tokenSource"`
		} `json:"account"`
	}
	// interrupted answers interrupt, with the messages that were dropped.
	interrupted struct {
		UUIDs []string `json:"cancelled"`
	}
	// mergedSettings answers get_settings. A person may have written a number where a string belongs.
	mergedSettings struct {
		Effective struct {
			Env     map[string]json.RawMessage `json:"env"`
			Sandbox ownSandbox                 `json:"sandbox"`
		} `json:"effective"`
		Sources []struct {
			Name     string `json:"source"`
			Settings struct {
				Env     map[string]json.RawMessage `json:"env"`
				Sandbox struct {
					Enabled *bool `json:"enabled"`
				} `json:"sandbox"`
			} `json:"settings"`
		} `json:"sources"`
	}
	// ruleList answers list_permission_rules.
	ruleList struct {
		State struct {
			Rules []permissionRule `json:"rules"`
		} `json:"state"`
	}
	// usageReport answers get_usage.
	usageReport struct {
		Session struct {
			TotalCost float64      `json:"total_cost_usd"`
			Models    usageByModel `json:"model_usage"`
		} `json:"session"`
	}
	// costSummary answers get_session_cost.
	costSummary struct {
		Text string `json:"text"`
	}
)

// usageByModel holds the tokens of the whole session so far, subagents included.
type usageByModel map[string]struct {
	Input      int64 `json:"inputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	Output     int64 `json:"outputTokens"`
}

type permissionRule struct {
	Behavior string `json:"behavior"`
	Rule     string `json:"rule"`
}

// A control is a control frame in either direction: a request or the response to one.
type control[Request, Response any] struct {
	Type      string              `json:"type"`
	RequestID string              `json:"request_id,omitempty"`
	Request   *Request            `json:"request,omitempty"`
	Response  *response[Response] `json:"response,omitempty"`
}

type response[Body any] struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Body      Body   `json:"response,omitempty"`
	Error     string `json:"error,omitempty"`
}

// A question is a control request from Claude Code: a hook_callback or a can_use_tool.
type question struct {
	Subtype string `json:"subtype"`
	// Input is a hookInput in a hook_callback, and the tool's input otherwise.
	Input      json.RawMessage `json:"input"`
	CallbackID string          `json:"callback_id"`

	Tool        string `json:"tool_name"`
	ToolUseID   string `json:"tool_use_id"`
	Reason      string `json:"decision_reason"`
	ReasonType  string `json:"decision_reason_type"`
	MatchedRule struct {
		Source string `json:"source"`
	} `json:"matched_ask_rule"`

	// These are in no published type, so any version may lack them.
	RuleSource    string `json:"decision_reason_rule_source"`
	HookAsked     bool   `json:"hook_asked"`
	HookAskReason string `json:"hook_ask_reason"`
}

type hookInput struct {
	Event     hookEvent       `json:"hook_event_name"`
	Dir       string          `json:"cwd"`
	AgentID   string          `json:"agent_id"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	ToolUseID string          `json:"tool_use_id"`
}

// An answer is the reply to a question. The zero answer to a hook has no opinion.
type answer struct {
	// For can_use_tool.
	Behavior string `json:"behavior,omitempty"`
	Message  string `json:"message,omitempty"`
	// For hooks.
	Continue *bool       `json:"continue,omitempty"`
	Decision string      `json:"decision,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Output   *hookOutput `json:"hookSpecificOutput,omitempty"`
}

type hookOutput struct {
	Event    hookEvent `json:"hookEventName"`
	Decision string    `json:"permissionDecision,omitempty"`
	Reason   string    `json:"permissionDecisionReason,omitempty"`
	Context  string    `json:"additionalContext,omitempty"`
}

type userFrame struct {
	Type string `json:"type"`
	UUID string `json:"uuid"`
	// ClientComposed keeps "/clear" and "@file" in a plan from being acted on.
	ClientComposed bool        `json:"client_composed"`
	Message        userMessage `json:"message"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A header is enough of a frame to tell what it is.
type header struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	// Parent is set in the frames of a subagent.
	Parent string `json:"parent_tool_use_id"`
	Event  struct {
		Type    string `json:"type"`
		Message struct {
			ID string `json:"id"`
		} `json:"message"`
	} `json:"event"`
}

// An assistantFrame is one block of a reply, or Claude Code's account of a failed call.
type assistantFrame struct {
	Error   string `json:"error"`
	Aborted bool   `json:"aborted"`
	Message struct {
		ID      string  `json:"id"`
		Model   string  `json:"model"`
		Content []block `json:"content"`
	} `json:"message"`
}

// madeUpModel is the model of the replies in which Claude Code reports a failed call.
const madeUpModel = "<synthetic>"

// isFromModel reports whether the model sent the block, and all of it.
func (f assistantFrame) isFromModel() bool { return f.Message.Model != madeUpModel && !f.Aborted }

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// ID is that of a tool call.
	ID string `json:"id"`
}

// A toolResultsFrame is a user frame from Claude Code, with the results of tool calls if it has any.
type toolResultsFrame struct {
	Message struct {
		Content []struct {
			ToolUseID string `json:"tool_use_id"`
		} `json:"content"`
	} `json:"message"`
}

// A systemFrame is an api_retry, permission_denied, status or hook frame.
type systemFrame struct {
	RetryDelayMS int64  `json:"retry_delay_ms"`
	ErrorStatus  int    `json:"error_status"`
	Error        string `json:"error"`

	Tool      string `json:"tool_name"`
	ToolUseID string `json:"tool_use_id"`

	Status string `json:"status"`
	// CompactResult is set once, when a compaction ends.
	CompactResult string `json:"compact_result"`
	HookID        string `json:"hook_id"`
	UUID          string `json:"uuid"`
}

type rateLimitFrame struct {
	Info limitStatus `json:"rate_limit_info"`
}

// A result ends a turn. Its subtype is "success" even when the API failed.
type result struct {
	Subtype        string          `json:"subtype"`
	IsError        bool            `json:"is_error"`
	Text           string          `json:"result"`
	Errors         []string        `json:"errors"`
	Reply          json.RawMessage `json:"structured_output"`
	TerminalReason string          `json:"terminal_reason"`
	APIStatus      int             `json:"api_error_status"`
	StopReason     string          `json:"stop_reason"`
	StartupFailure string          `json:"startup_failure_reason"`
	TotalCost      float64         `json:"total_cost_usd"`
	Models         usageByModel    `json:"modelUsage"`
	MessageUUID    string          `json:"user_message_uuid"`
	MessageUUIDs   []string        `json:"user_message_uuids"`
	Origin         struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Denials []struct {
		Tool      string          `json:"tool_name"`
		ToolUseID string          `json:"tool_use_id"`
		Input     json.RawMessage `json:"tool_input"`
	} `json:"permission_denials"`

	// APIErrorType is in no published type. Without it, a rejection in mid-stream looks like an outage.
	APIErrorType string `json:"api_error_type"`
}

func decode[Frame any](line []byte) Frame { return child.Decode[Frame](line) }
