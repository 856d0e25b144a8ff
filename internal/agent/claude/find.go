// Package claude runs sessions of the Claude Code CLI. It is the only package that knows its
// stream-json protocol, whose types are published in the Agent SDK's sdk.d.ts.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/proc"
	"leopold/internal/text"
)

// MinVersion is the oldest Claude Code that Leopold accepts, and the one that its tests run.
const MinVersion = "2.1.358"

const (
	apiKeyVariable = "ANTHROPIC_API_KEY"
	// probeTimeout bounds a question that Claude Code answers in a fraction of a second.
	probeTimeout = 20 * time.Second
	installHint  = "install it with `npm install -g @anthropic-ai/claude-code`, or set LEOPOLD_CLAUDE to its path"
)

// Options say which Claude Code to use, and who pays.
type Options struct {
	// Binary is the program. If empty it is LEOPOLD_CLAUDE, or else claude on PATH.
	Binary string
	// Env is the environment of every session. If nil it is this process's.
	Env []string
	// UseAPIKey lets ANTHROPIC_API_KEY pay even where there is a login.
	UseAPIKey bool
}

// DemoKey stands in for an API key where the model is scripted, so that nobody is told that their own key pays.
const DemoKey = "leopold-demo"

// Billing says who pays for model calls.
type Billing struct {
	// Description completes the sentence "This run uses ...".
	Description string
	// Subscription means that dollars are an estimate and not a bill.
	Subscription bool
}

// A Client is a Claude Code that is present, new enough and logged in. It is an agent.Agent.
type Client struct {
	Path, Version string
	Billing       Billing

	env []string
}

// Find returns the Claude Code to use. Its errors carry the remedy. It calls no model.
func Find(ctx context.Context, options Options) (*Client, error) {
	c := &Client{env: options.Env}
	if c.env == nil {
		c.env = os.Environ()
	}
	name := cmp.Or(options.Binary, lookup(c.env, "LEOPOLD_CLAUDE"), "claude")
	var err error
	if c.Path, err = proc.LookPath(name); err != nil {
		return nil, fmt.Errorf("cannot find Claude Code (%s); %s", name, installHint)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, fmt.Errorf("no answer in %s", text.Duration(probeTimeout)))
	defer cancel()
	// The version comes first: an old Claude Code would take `auth status` for a prompt.
	if err := c.checkVersion(ctx); err != nil {
		return nil, err
	}
	if err := c.chooseBilling(ctx, options.UseAPIKey); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) checkVersion(ctx context.Context) error {
	out, err := proc.Output(ctx, proc.Command{Name: c.Path, Args: []string{"--version"}, Env: c.env})
	if err != nil {
		return fmt.Errorf("ask Claude Code (%s) for its version: %w; %s", c.Path, err, installHint)
	}
	// A wrapper, such as a version manager's, may print words of its own first.
	for word := range strings.FieldsSeq(string(out)) {
		if found, ok := parseVersion(word); ok {
			c.Version = word
			if needed, _ := parseVersion(MinVersion); slices.Compare(found, needed) < 0 {
				return fmt.Errorf("%s is Claude Code %s, which is too old: Leopold needs version %s or newer; run `claude update`", c.Path, word, MinVersion)
			}
			return nil
		}
	}
	return fmt.Errorf("%s is not Claude Code %s or newer: it gives its version as %q; %s", c.Path, MinVersion, text.Line(string(out), 80), installHint)
}

func parseVersion(word string) ([]int, bool) {
	v := make([]int, 3)
	_, err := fmt.Sscanf(word, "%d.%d.%d", &v[0], &v[1], &v[2])
	return v, err == nil
}

// chooseBilling keeps an API key from Claude Code where there is a login, since Claude Code would prefer the key.
func (c *Client) chooseBilling(ctx context.Context, useKey bool) error {
	hasKey := lookup(c.env, apiKeyVariable) != ""
	byKey := Billing{Description: "the API key in " + apiKeyVariable}
	if lookup(c.env, apiKeyVariable) == DemoKey {
		byKey.Description = "a scripted model, with no login and no cost"
	}
	if useKey {
		if !hasKey {
			return errors.New("--api-key was given, but " + apiKeyVariable + " is not set")
		}
		c.Billing, c.env = byKey, without(c.env, "CLAUDE_CODE_OAUTH_TOKEN")
		return nil
	}
	keyless := without(c.env, apiKeyVariable)
	out, err := proc.Output(ctx, proc.Command{Name: c.Path, Args: []string{"auth", "status"}, Env: keyless})
	var status login
	// It exits 1 when logged out, so the reply counts and not the status.
	if unreadable := json.Unmarshal(out, &status); unreadable != nil {
		return fmt.Errorf("ask Claude Code whether it is logged in: %w; try `claude auth status`", cmp.Or(err, unreadable))
	}
	switch {
	case status.LoggedIn:
		c.Billing, c.env = status.billing(keyless), keyless
		if hasKey {
			c.Billing.Description += " (" + apiKeyVariable + " is ignored; --api-key uses it)"
		}
	case hasKey:
		c.Billing = byKey
	default:
		return errors.New("not logged in to Claude Code; log in with `claude auth login`, or set " + apiKeyVariable)
	}
	return nil
}

// A login is the output of `claude auth status`.
type login struct {
	LoggedIn  bool   `json:"loggedIn"`
	Provider  string `json:"apiProvider"`
	KeySource string `json:"apiKeySource"`
}

func (l login) billing(env []string) Billing {
	switch {
	case l.Provider != "" && l.Provider != "firstParty":
		return Billing{Description: "your " + l.Provider + " account"}
	case l.KeySource != "":
		return Billing{Description: "the API key that Claude Code has from " + l.KeySource}
	case lookup(env, "ANTHROPIC_AUTH_TOKEN") != "":
		return Billing{Description: "the token in ANTHROPIC_AUTH_TOKEN"}
	default:
		return Billing{Description: "your Claude subscription login", Subscription: true}
	}
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func without(env []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// ConfigDir returns the directory of Claude Code's settings, skills and transcripts.
func ConfigDir() string {
	home, _ := os.UserHomeDir() // With no home, Claude Code too looks in the working directory.
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}
