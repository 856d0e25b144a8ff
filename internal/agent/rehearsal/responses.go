package rehearsal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// This file reads the requests of the Responses API, which Codex speaks.

type responsesRequest struct {
	Model     string      `json:"model"`
	Input     []inputItem `json:"input"`
	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	Text struct {
		Format struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"text"`
}

// An inputItem is a message, a list of tools, a tool call or its output.
type inputItem struct {
	Type      string          `json:"type"`
	Role      string          `json:"role"`
	Content   content         `json:"content"`
	Output    content         `json:"output"`
	Input     string          `json:"input"`
	Arguments string          `json:"arguments"`
	Tools     json.RawMessage `json:"tools"`
}

func readResponsesCall(body []byte, header http.Header) (Call, error) {
	var request responsesRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return Call{}, fmt.Errorf("read the request: %w", err)
	}

	c := Call{
		Agent:      "codex",
		Session:    header.Get("Thread-Id"),
		Credential: strings.TrimPrefix(header.Get("Authorization"), "Bearer "),
		Model:      request.Model,
		Effort:     request.Reasoning.Effort,
		Size:       len(body),
		At:         time.Now(),
	}
	if format := request.Text.Format.Schema; format != nil {
		if err := json.Unmarshal(format, &c.schema); err != nil {
			return Call{}, fmt.Errorf("read the schema: %w", err)
		}
		if err := checkStrict(format); err != nil {
			return Call{}, err
		}
	}

	c.readInput(request.Input)
	return c, nil
}

// readInput takes what the developer says before the first message for the system prompt.
func (c *Call) readInput(input []inputItem) {
	var tools []byte
	var messages []message
	for _, item := range input {
		text := item.Content + item.Output + content(item.Input+item.Arguments)
		spoke := item.Role == "assistant" || strings.HasSuffix(item.Type, "_call")
		last := len(messages) - 1

		switch {
		case item.Role == "developer" && last < 0:
			tools = append(tools, item.Tools...)
			c.System += string(text) + "\n"
		case !spoke:
			messages = append(messages, message{Role: "user", Content: text})
		case last >= 0 && messages[last].Role == "assistant":
			messages[last].Content += "\n" + text // One reply is several items.
		default:
			messages = append(messages, message{Role: "assistant", Content: text})
		}
	}

	c.Prefix = sha256.Sum256(append(tools, c.System...))
	c.Tools = toolNames(tools)
	c.readMessages(messages)

	// Codex gives a subagent its parent's instructions.
	if c.Item == "" && strings.Contains(c.Text, "Message Type: NEW_TASK") {
		c.Role = "other"
	}
}

func toolNames(namespaces json.RawMessage) []string {
	var all []struct {
		Tools []struct {
			Name string `json:"name"`
		} `json:"tools"`
	}
	_ = json.Unmarshal(namespaces, &all) // A request may have none.

	var names []string
	for _, namespace := range all {
		for _, tool := range namespace.Tools {
			names = append(names, tool.Name)
		}
	}
	return names
}

// checkStrict refuses a schema as the API does, unless every object is closed and requires all of its properties.
func checkStrict(source json.RawMessage) error {
	var s struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required"`
		Additional json.RawMessage            `json:"additionalProperties"`
		Items      json.RawMessage            `json:"items"`
	}
	if json.Unmarshal(source, &s) != nil {
		return nil //nolint:nilerr // There is no schema here, as under a string's missing items.
	}
	if s.Properties != nil && (string(s.Additional) != "false" || len(s.Required) != len(s.Properties)) {
		return fmt.Errorf("the schema is not strict: %s", source)
	}

	err := checkStrict(s.Items)
	for _, property := range s.Properties {
		err = cmp.Or(err, checkStrict(property))
	}
	return err
}
