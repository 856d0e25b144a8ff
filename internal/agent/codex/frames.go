package codex

import "encoding/json"

// This file holds the bodies of the protocol's frames, with only the fields that Leopold uses.

type (
	threadID string
	turnID   string
	// An itemID names a tool call, in its hook and in its frames.
	itemID string
)

// The parameters of Leopold's requests.
type (
	initializeParams struct {
		Client       clientInfo `json:"clientInfo"`
		Capabilities struct {
			Experimental bool `json:"experimentalApi"`
		} `json:"capabilities"`
	}
	clientInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	loginParams struct {
		Type string `json:"type"`
		Key  string `json:"apiKey"`
	}
	configParams struct {
		Dir string `json:"cwd"`
	}
	hooksParams struct {
		Dirs []string `json:"cwds"`
	}
	modelsParams struct {
		IncludeHidden bool `json:"includeHidden"`
	}
	environmentParams struct {
		ID      string `json:"environmentId"`
		Address string `json:"execServerUrl"`
		Token   string `json:"authBearerToken"`
	}
	environment struct {
		ID  string `json:"environmentId"`
		Dir string `json:"cwd,omitempty"`
	}
	execParams struct {
		Command []string `json:"command"`
		Sandbox struct {
			Type string `json:"type"`
		} `json:"sandboxPolicy"`
	}

	// threadParams start or resume a thread. They name no directory: Codex would then write into the person's
	// settings that they trust it. The directory is that of the process.
	threadParams struct {
		Resume       threadID `json:"threadId,omitempty"`
		ExcludeTurns bool     `json:"excludeTurns,omitempty"`
		Ephemeral    bool     `json:"ephemeral,omitempty"`

		Model                 string `json:"model,omitempty"`
		BaseInstructions      string `json:"baseInstructions,omitempty"`
		DeveloperInstructions string `json:"developerInstructions"`

		ApprovalPolicy    string `json:"approvalPolicy"`
		ApprovalsReviewer string `json:"approvalsReviewer"`
		Sandbox           string `json:"sandbox,omitempty"`
		Config            config `json:"config"`
	}
	injectParams struct {
		Thread threadID      `json:"threadId"`
		Items  []userMessage `json:"items"`
	}
	userMessage struct {
		Type    string     `json:"type"`
		Role    string     `json:"role"`
		Content []textPart `json:"content"`
	}
	textPart struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	turnParams struct {
		Thread threadID        `json:"threadId"`
		Input  []textPart      `json:"input"`
		Effort string          `json:"effort,omitempty"`
		Schema json.RawMessage `json:"outputSchema,omitempty"`

		Environments []environment `json:"environments,omitempty"`
	}
	steerParams struct {
		Thread threadID   `json:"threadId"`
		Turn   turnID     `json:"expectedTurnId"`
		Input  []textPart `json:"input"`
	}
	interruptParams struct {
		Thread threadID `json:"threadId"`
		Turn   turnID   `json:"turnId"`
	}
)

// A config has keys of Codex's config.toml, which may be dotted, and values of any of its types.
// Its tables are merged with the person's.
type config map[string]any

// The responses to Leopold's requests.
type (
	accountResult struct {
		Account *struct {
			Type string `json:"type"`
		} `json:"account"`
		NeedsLogin bool `json:"requiresOpenaiAuth"`
	}
	configResult struct {
		Settings settings `json:"config"`
	}
	hooksResult struct {
		Dirs []struct {
			Hooks []listedHook `json:"hooks"`
		} `json:"data"`
	}
	modelsResult struct {
		Models []listedModel `json:"data"`
	}
	execResult struct {
		Status int    `json:"exitCode"`
		Stderr string `json:"stderr"`
	}
	threadResult struct {
		Thread struct {
			ID threadID `json:"id"`
		} `json:"thread"`
		Model       string `json:"model"`
		Dir         string `json:"cwd"`
		Permissions struct {
			ID string `json:"id"`
		} `json:"activePermissionProfile"`
	}
)

// settings are the person's, merged from all of their files.
type settings struct {
	Model     string `json:"model"`
	Provider  string `json:"model_provider"`
	Providers map[string]struct {
		KeyVariable string `json:"env_key"`
	} `json:"model_providers"`

	Instructions string          `json:"developer_instructions"`
	MCPServers   map[string]none `json:"mcp_servers"`
	Subagents    *none           `json:"agents"`

	Environment struct {
		Set         map[string]string `json:"set"`
		IncludeOnly []string          `json:"include_only"`
		Filters     map[string]string `json:"filters"`
	} `json:"shell_environment_policy"`
}

type listedHook struct {
	Key     string `json:"key"`
	Event   string `json:"eventName"`
	Source  string `json:"source"`
	Hash    string `json:"currentHash"`
	Enabled bool   `json:"enabled"`
}

type listedModel struct {
	Name    string `json:"model"`
	Hidden  bool   `json:"hidden"`
	Efforts []struct {
		Name string `json:"reasoningEffort"`
	} `json:"supportedReasoningEfforts"`
}

// A notice holds the parameters of any notification that Leopold acts on.
type notice struct {
	// Thread is that of the session, or of one of its subagents.
	Thread threadID `json:"threadId"`
	Turn   struct {
		ID     turnID     `json:"id"`
		Status string     `json:"status"`
		Error  *turnError `json:"error"`
	} `json:"turn"`
	Item struct {
		ID   itemID `json:"id"`
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Hook struct {
		// ID ends with the itemID of the call that it is about, after a colon.
		ID     string `json:"id"`
		Event  string `json:"eventName"`
		Source string `json:"source"`
		Status string `json:"status"`
	} `json:"run"`

	Error     turnError `json:"error"`
	WillRetry bool      `json:"willRetry"`

	Limits rateLimits `json:"rateLimits"`
}

type turnError struct {
	Message string `json:"message"`
	// Info is a name, or an object with one name whose value has an HTTP status.
	Info json.RawMessage `json:"codexErrorInfo"`
}

// rateLimits say how much of a subscription is used.
type rateLimits struct {
	ID        string `json:"limitId"`
	Primary   window `json:"primary"`
	Secondary window `json:"secondary"`
	// Credits pay for calls past the limit.
	Credits struct {
		Available bool `json:"hasCredits"`
		Unlimited bool `json:"unlimited"`
	} `json:"credits"`
}

type window struct {
	UsedPercent float64 `json:"usedPercent"`
	ResetsAt    int64   `json:"resetsAt"`
}

// A question holds the parameters of a request from Codex, where it would ask a person.
type question struct {
	Item    itemID `json:"itemId"`
	Command string `json:"command"`
	Dir     string `json:"cwd"`
	Reason  string `json:"reason"`
	Meta    struct {
		ApprovalKind string `json:"codex_approval_kind"`
	} `json:"_meta"`
}

// An answer is the reply to a question.
type answer struct {
	// For a command or a patch.
	Decision string `json:"decision,omitempty"`
	// For an MCP server.
	Action  string `json:"action,omitempty"`
	Content *none  `json:"content,omitempty"`
}

type hookEvent string

const (
	preToolUse       hookEvent = "PreToolUse"
	preModelRequest  hookEvent = "PreModelRequest"
	postModelRequest hookEvent = "PostModelRequest"
	sessionStart     hookEvent = "SessionStart"
)

type hookInput struct {
	Event hookEvent `json:"hook_event_name"`
	Turn  turnID    `json:"turn_id"`
	// Subagent is empty in the session's own thread.
	Subagent threadID `json:"agent_id"`

	// For a tool call.
	Dir       string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	Item      itemID          `json:"tool_use_id"`

	// For a model call.
	Thread threadID `json:"thread_id"`
	Kind   string   `json:"kind"`
	Status string   `json:"status"`
	Usage  struct {
		// Input includes what was read from the cache, and what was written to it.
		Input     int64 `json:"input_tokens"`
		CacheRead int64 `json:"cached_input_tokens"`
		Output    int64 `json:"output_tokens"`
	} `json:"token_usage"`
}

// A hookOutput denies a tool call, or tells the model something. To allow a call a hook must say nothing.
type hookOutput struct {
	Event    hookEvent `json:"hookEventName"`
	Decision string    `json:"permissionDecision,omitempty"`
	Reason   string    `json:"permissionDecisionReason,omitempty"`
	Context  string    `json:"additionalContext,omitempty"`
}
