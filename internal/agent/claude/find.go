package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// MinVersion is the oldest Claude Code that Leopold accepts, and the one that its tests run.
const MinVersion = "2.1.358"

const (
	apiKeyVariable = "ANTHROPIC_API_KEY"
	// probeTimeout bounds a question that Claude Code answers in a fraction of a second.
	probeTimeout = 20 * time.Second

	installRemedy = "install it with `npm install -g @anthropic-ai/claude-code`, or set " +
		programVariable + " to its path"
)

// A program is an installed Claude Code, and the environment to run it in. It is an agent.Agent.
type program struct {
	path    string
	env     []string
	billing agent.Billing
}

// Find implements agent.Adapter. The program is LEOPOLD_CLAUDE, or else claude on PATH.
func (a Adapter) Find(ctx context.Context, options agent.FindOptions) (*agent.Client, error) {
	env := options.Env
	if env == nil {
		env = os.Environ()
	}
	name := cmp.Or(lookup(env, programVariable), "claude")
	path, err := proc.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("cannot find Claude Code (%s); %s", name, installRemedy)
	}
	p := &program{path: path, env: env}

	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, noAnswer(probeTimeout))
	defer cancel()

	// The version comes first: an old Claude Code would take `auth status` for a prompt.
	version, err := p.checkVersion(ctx)
	if err != nil {
		return nil, err
	}
	if !options.SkipLogin {
		if err := p.chooseBilling(ctx, options.UseAPIKey); err != nil {
			return nil, err
		}
	}
	return &agent.Client{Agent: p, Profile: a.Profile(), Path: path, Version: version, Billing: p.billing}, nil
}

func noAnswer(waited time.Duration) error { return errors.New("no answer in " + text.Duration(waited)) }

// checkVersion returns the program's version, if that is new enough.
func (p *program) checkVersion(ctx context.Context) (string, error) {
	out, err := proc.Output(ctx, proc.Command{Name: p.path, Args: []string{"--version"}, Env: p.env})
	if err != nil {
		return "", fmt.Errorf("ask Claude Code (%s) for its version: %w; %s", p.path, err, installRemedy)
	}

	// A wrapper, such as a version manager's, may print words of its own first.
	words := strings.Fields(string(out))
	i := slices.IndexFunc(words, func(word string) bool { return parseVersion(word) != nil })
	if i < 0 {
		return "", fmt.Errorf("%s is not Claude Code %s or newer: it gives its version as %q; %s",
			p.path, MinVersion, text.Line(string(out), 80), installRemedy)
	}

	version := words[i]
	if slices.Compare(parseVersion(version), parseVersion(MinVersion)) < 0 {
		return "", fmt.Errorf("%s is Claude Code %s, which is too old: Leopold needs version %s or newer; %s",
			p.path, version, MinVersion, "run `claude update`")
	}
	return version, nil
}

// parseVersion returns the three numbers of a version, or nil if word is none.
func parseVersion(word string) []int {
	v := make([]int, 3)
	if _, err := fmt.Sscanf(word, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return nil
	}
	return v
}

// chooseBilling keeps an API key from Claude Code where there is a login, since Claude Code would prefer the key.
func (p *program) chooseBilling(ctx context.Context, useKey bool) error {
	key := lookup(p.env, apiKeyVariable)
	if useKey {
		if key == "" {
			return errors.New("--api-key was given, but " + apiKeyVariable + " is not set")
		}
		p.billing = keyBilling(key)
		p.env = without(p.env, "CLAUDE_CODE_OAUTH_TOKEN")
		return nil
	}

	keyless := without(p.env, apiKeyVariable)
	out, err := proc.Output(ctx, proc.Command{Name: p.path, Args: []string{"auth", "status"}, Env: keyless})
	var status login
	// It exits 1 when logged out, so the reply counts and not the status.
	if unreadable := json.Unmarshal(out, &status); unreadable != nil {
		return fmt.Errorf("ask Claude Code whether it is logged in: %w; try `claude auth status`",
			cmp.Or(err, unreadable))
	}

	switch {
	case status.LoggedIn:
		p.billing = status.billing(keyless)
		p.env = keyless
		if key != "" {
			p.billing.Description += " (" + apiKeyVariable + " is ignored; --api-key uses it)"
		}
	case key != "":
		p.billing = keyBilling(key)
	default:
		return errors.New("not logged in to Claude Code; " + loginRemedy + ", or set " + apiKeyVariable)
	}
	return nil
}

func keyBilling(key string) agent.Billing {
	if key == agent.DemoKey {
		return agent.Billing{Description: "a scripted model, with no login and no cost"}
	}
	return agent.Billing{Description: "the API key in " + apiKeyVariable}
}

// A login is the output of `claude auth status`.
type login struct {
	LoggedIn  bool   `json:"loggedIn"`
	Provider  string `json:"apiProvider"`
	KeySource string `json:"apiKeySource"`
}

func (l login) billing(env []string) agent.Billing {
	switch {
	case l.Provider != "" && l.Provider != "firstParty":
		return agent.Billing{Description: "your " + l.Provider + " account"}
	case l.KeySource != "":
		return agent.Billing{Description: "the API key that Claude Code has from " + l.KeySource}
	case lookup(env, "ANTHROPIC_AUTH_TOKEN") != "":
		return agent.Billing{Description: "the token in ANTHROPIC_AUTH_TOKEN"}
	default:
		return agent.Billing{Description: "your Claude subscription login", Subscription: true}
	}
}
