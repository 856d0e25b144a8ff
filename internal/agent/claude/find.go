package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/proc"
)

// MinVersion is the oldest Claude Code that Leopold accepts. The tests run on it, and on a newer one.
const MinVersion = "2.1.349"

const (
	apiKeyVariable = "ANTHROPIC_API_KEY"
	// gatewayVariable holds the token of a gateway that stands before the API.
	gatewayVariable = "ANTHROPIC_AUTH_TOKEN"
)

// A program is an installed Claude Code, and the environment to run it in. It is an agent.Agent.
type program struct {
	path    string
	env     []string
	billing agent.Billing
}

// Find implements agent.Adapter. The program is LEOPOLD_CLAUDE, or else claude on PATH.
func (a Adapter) Find(ctx context.Context, options agent.FindOptions) (*agent.Client, error) {
	ctx, cancel := child.WithProbeTimeout(ctx)
	defer cancel()

	// The version comes first: an old Claude Code would take `auth status` for a prompt.
	release := child.Release{
		MinVersion: MinVersion,
		Install:    "npm install -g @anthropic-ai/claude-code",
		Update:     "claude update",
	}
	found, err := child.Find(ctx, a.Profile(), release, options.Env)
	if err != nil {
		return nil, err
	}

	p := &program{path: found.Path, env: found.Env}
	if !options.SkipLogin {
		if err := p.chooseBilling(ctx, options.UseAPIKey); err != nil {
			return nil, err
		}
	}
	return &agent.Client{
		Agent:      p,
		Profile:    a.Profile(),
		Path:       p.path,
		Version:    found.Version,
		Billing:    p.billing,
		TrySandbox: p.trySandbox,
	}, nil
}

// chooseBilling keeps an API key from Claude Code where there is a login, since Claude Code would prefer the key.
func (p *program) chooseBilling(ctx context.Context, useKey bool) error {
	key := child.Lookup(p.env, apiKeyVariable)
	if useKey {
		if key == "" {
			return errors.New("--api-key was given, but " + apiKeyVariable + " is not set")
		}
		p.billing = agent.KeyBilling(apiKeyVariable, key)
		p.env = child.Without(p.env, "CLAUDE_CODE_OAUTH_TOKEN")
		return nil
	}

	keyless := child.Without(p.env, apiKeyVariable)
	out, err := proc.Output(ctx, proc.Command{Name: p.path, Args: []string{"auth", "status"}, Env: keyless})
	var status login
	// It exits 1 when logged out, so the reply counts and not the status.
	if unreadable := json.Unmarshal(out, &status); unreadable != nil {
		return fmt.Errorf("ask Claude Code whether it is logged in: %w; try `claude auth status`",
			cmp.Or(err, unreadable))
	}

	switch {
	case status.LoggedIn:
		p.env = keyless
		if p.billing, err = p.loginBilling(ctx, status); err != nil {
			return err
		}
		if key != "" {
			p.billing.Description += " (" + apiKeyVariable + " is ignored; --api-key uses it)"
		}
	case key != "":
		p.billing = agent.KeyBilling(apiKeyVariable, key)
	default:
		return errors.New("not logged in to Claude Code; " + loginRemedy + ", or set " + apiKeyVariable)
	}
	return nil
}

// A login is the output of `claude auth status`.
type login struct {
	LoggedIn  bool   `json:"loggedIn"`
	Method    string `json:"authMethod"`
	Provider  string `json:"apiProvider"`
	KeySource string `json:"apiKeySource"`
}

func (p *program) loginBilling(ctx context.Context, l login) (agent.Billing, error) {
	switch {
	case l.Provider != "" && l.Provider != "firstParty":
		return agent.Billing{Description: "your " + l.Provider + " account"}, nil
	case l.KeySource != "":
		return agent.Billing{Description: "the API key that Claude Code has from " + l.KeySource}, nil
	case l.Method == "oauth_token":
		// This is any token, from the environment or from any of the settings.
		source, err := p.tokenSource(ctx)
		if err != nil {
			return agent.Billing{}, fmt.Errorf("ask Claude Code where its token is from: %w", err)
		}
		if source == gatewayVariable {
			return agent.Billing{Description: "the token that Claude Code has from " + source}, nil
		}
	}
	return agent.Billing{Description: "your Claude subscription login", Subscription: true}, nil
}

// tokenSource returns the name of the variable that holds the token, which only a session tells. It calls no model.
func (p *program) tokenSource(ctx context.Context) (string, error) {
	l, err := connect(p.command(agent.Spec{}, ""))
	if err != nil {
		return "", err
	}
	defer l.Stop()
	defer l.EndInput()
	go l.serve(func(header, []byte) {})

	reply, err := call[initialized](ctx, l, request{Subtype: "initialize"})
	return reply.Account.TokenSource, err
}
