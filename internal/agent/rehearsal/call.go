package rehearsal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lazy"
)

// A Call is one request to the model.
type Call struct {
	// Agent made the call, to judge by the API that it speaks.
	Agent agent.Name
	// Role, Item and Lens come from the lines that name them in Leopold's prompts. Item is the item's title.
	// A session with an item and no role is a "worker", and one with neither, such as a subagent, is "other".
	Role, Item, Lens string
	Session          string
	// Step counts the replies that the model has already given about this item in this session.
	Step int
	// Status is what the item's worker last reported.
	Status string

	// System is the system prompt, Text all of the messages, and Last what arrived since the model last spoke.
	System, Text, Last string
	Model, Effort      string
	Tools              []string
	// Credential is the API key or token that came with the request.
	Credential string

	// Size is the request's length in bytes, and Prefix a digest of its tools and system prompt, byte for byte.
	// That leaves out Claude Code's attribution block, as the API does when it caches.
	Size   int
	Prefix [sha256.Size]byte
	At     time.Time

	stream bool
	schema *schema
}

var fileName = lazy.Regexp(`[\w/-]+\.\w+`)

// File returns the first file name in the item's title.
func (c Call) File() string { return fileName().FindString(c.Item) }

// attribution matches the text of the block that opens Claude Code's system prompt, and differs with the first message.
var attribution = lazy.Regexp(`x-anthropic-billing-header:[^"]*`)

type apiRequest struct {
	Model    string          `json:"model"`
	Stream   bool            `json:"stream"`
	System   json.RawMessage `json:"system"`
	Tools    json.RawMessage `json:"tools"`
	Messages []message       `json:"messages"`
	Output   struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// content is the text of a string or of a list of blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}

	var blocks []struct {
		Text    string          `json:"text"`
		Content content         `json:"content"`
		Input   json.RawMessage `json:"input"`
	}
	err := json.Unmarshal(data, &blocks)

	parts := make([]string, len(blocks))
	for i, b := range blocks {
		parts[i] = b.Text + string(b.Content) + string(b.Input)
	}
	*c = content(strings.Join(parts, "\n"))
	return err
}

func readCall(body []byte, header http.Header) (Call, error) {
	request := apiRequest{System: []byte(`""`), Tools: []byte("[]")}
	if err := json.Unmarshal(body, &request); err != nil {
		return Call{}, fmt.Errorf("read the request: %w", err)
	}
	var system content
	if err := json.Unmarshal(request.System, &system); err != nil {
		return Call{}, fmt.Errorf("read the system prompt: %w", err)
	}

	c := Call{
		Agent:      "claude",
		Session:    header.Get("X-Claude-Code-Session-Id"),
		Credential: header.Get("X-Api-Key") + strings.TrimPrefix(header.Get("Authorization"), "Bearer "),
		System:     string(system),
		Model:      request.Model,
		Effort:     request.Output.Effort,
		Size:       len(body),
		Prefix:     sha256.Sum256(append(request.Tools, attribution().ReplaceAll(request.System, nil)...)),
		At:         time.Now(),
		stream:     request.Stream,
	}
	if err := c.readTools(request); err != nil {
		return Call{}, fmt.Errorf("read the tools: %w", err)
	}
	c.readMessages(request.Messages)
	return c, nil
}

func (c *Call) readTools(request apiRequest) error {
	var tools []struct {
		Name   string          `json:"name"`
		Schema json.RawMessage `json:"input_schema"`
	}
	if err := json.Unmarshal(request.Tools, &tools); err != nil {
		return err
	}

	for _, tool := range tools {
		c.Tools = append(c.Tools, tool.Name)
		if tool.Name == structuredTool {
			if err := json.Unmarshal(tool.Schema, &c.schema); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Call) readMessages(messages []message) {
	var all strings.Builder
	lastBegins := 0
	for _, message := range messages {
		text := string(message.Content)
		all.WriteString(text + "\n")
		if message.Role == "assistant" {
			c.Step++
			lastBegins = all.Len()
			continue
		}

		// The in-session engine takes one session from item to item.
		if _, item, named := strings.Cut(lineAfter(text, "Leopold item "), ": "); named && item != c.Item {
			c.Item = item
			c.Step = 0
		}
	}

	c.Text = all.String()
	c.Last = c.Text[lastBegins:]
	c.Lens = lineAfter(c.Text, "Leopold lens: ")

	c.Role = lineAfter(c.System, "Leopold role: ")
	if c.Role == "" && c.Item != "" {
		c.Role = "worker"
	}
	c.Role = cmp.Or(c.Role, "other")
}

func lineAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
