package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// MinVersion is the oldest Codex that Leopold accepts, and the one that its tests run.
const MinVersion = "0.177.4"

// A program is an installed Codex, and who pays for it. It is an agent.Agent.
type program struct {
	child.Program
	// key is the API key to log in with, or empty for what Codex itself has.
	key     string
	billing agent.Billing
	models  catalogue
}

// Find implements agent.Adapter. The program is LEOPOLD_CODEX, or else codex on PATH.
// It also proves that the guard's hooks run and that the sandbox starts, since Codex says nothing if they do not.
func (a Adapter) Find(ctx context.Context, options agent.FindOptions) (*agent.Client, error) {
	ctx, cancel := child.WithProbeTimeout(ctx)
	defer cancel()

	release := child.Release{MinVersion: MinVersion, Install: "npm install -g @openai/codex", Update: "codex update"}
	found, err := child.Find(ctx, a.Profile(), release, options.Env)
	if err != nil {
		return nil, err
	}

	p := &program{Program: found}
	if err := p.examine(ctx, options); err != nil {
		return nil, err
	}
	return &agent.Client{
		Agent:      p,
		Profile:    a.Profile(),
		Path:       p.Path,
		Version:    p.Version,
		Billing:    p.billing,
		CheckModel: p.models.check,
		TrySandbox: p.trySandbox,
	}, nil
}

// examine puts its questions to one session, whose model is an address of Leopold's own where none answers.
func (p *program) examine(ctx context.Context, options agent.FindOptions) error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the working directory: %w", err)
	}
	s, err := p.newSession(agent.Spec{Dir: dir})
	if err != nil {
		return child.StartFailure(title, err.Error())
	}
	defer s.Close()

	nowhere := config{"name": "nowhere", "base_url": s.hooks.Origin, "request_max_retries": 0, "stream_max_retries": 0}
	s.ShakeHands(func(ctx context.Context) error {
		return s.setUp(ctx, p, config{"model_provider": "leopold", "model_providers.leopold": nowhere})
	})
	if err := s.Ready(ctx); ctx.Err() != nil {
		return child.StartFailure(title, context.Cause(ctx).Error())
	} else if err != nil {
		return err
	}

	var sandboxErr, accountErr error
	var others sync.WaitGroup
	others.Go(func() { sandboxErr = checkSandbox(ctx, s.link) })
	others.Go(func() { accountErr = p.readAccount(ctx, s.link, dir, options) })
	hooksErr := s.proveHooks(ctx)
	others.Wait()
	return cmp.Or(hooksErr, sandboxErr, accountErr)
}

// proveHooks takes a turn, whose one model call must come to the hooks.
func (s *session) proveHooks(ctx context.Context) error {
	_, err := s.Send(ctx, agent.Message{Text: "This reaches no model."})
	switch {
	case s.hookHeard.Load():
		return nil
	case ctx.Err() != nil:
		return child.StartFailure(title, err.Error())
	default:
		return child.StartFailure(title, errUnguarded.Error())
	}
}

// checkSandbox runs a command as a reviewer would. Without the sandbox a reviewer could not read a file.
func checkSandbox(ctx context.Context, l link) error {
	trial := execParams{Command: []string{"/bin/sh", "-c", ":"}}
	trial.Sandbox.Type = "readOnly"

	ran, err := call[execResult](ctx, l, "command/exec", trial)
	if err == nil && ran.Status != 0 {
		err = errors.New(child.Quote(ran.Stderr))
	}
	if err != nil {
		return fmt.Errorf("the sandbox in which Codex reviews cannot start: %w; on Linux, allow user namespaces", err)
	}
	return nil
}

// readAccount learns which models there are, and who pays.
func (p *program) readAccount(ctx context.Context, l link, dir string, options agent.FindOptions) error {
	merged, configErr := call[configResult](ctx, l, "config/read", configParams{Dir: dir})
	models, modelsErr := call[modelsResult](ctx, l, "model/list", modelsParams{IncludeHidden: true})
	account, accountErr := call[accountResult](ctx, l, "account/read", none{})
	if err := cmp.Or(configErr, modelsErr, accountErr); err != nil {
		return fmt.Errorf("ask Codex for its models and its login: %w; try `codex doctor`", err)
	}

	p.models = catalogue{listed: models.Models, own: merged.Settings.Model}
	switch {
	case options.SkipLogin:
		return nil
	case account.NeedsLogin:
		return p.chooseBilling(account, options.UseAPIKey)
	default:
		return p.checkProvider(merged.Settings)
	}
}

// chooseBilling lets a key in the environment pay only where there is no login, or the person asks for it.
func (p *program) chooseBilling(login accountResult, useKey bool) error {
	variable := "CODEX_API_KEY"
	if child.Lookup(p.Env, variable) == "" {
		variable = "OPENAI_API_KEY"
	}
	key := child.Lookup(p.Env, variable)

	switch {
	case key != "" && (useKey || login.Account == nil):
		p.key = key
		p.billing = agent.KeyBilling(variable, key)
	case useKey:
		return errors.New("--api-key was given, but " + variable + " is not set")
	case login.Account == nil:
		return errors.New("not logged in to Codex; " + loginRemedy + ", or set " + variable)
	case login.Account.Type == "chatgpt":
		p.billing = agent.Billing{Description: "your ChatGPT subscription login", Subscription: true}
	default:
		p.billing = agent.Billing{Description: "the API key that Codex is logged in with"}
	}
	return nil
}

// checkProvider makes sure of the key of a provider that needs no login with OpenAI.
func (p *program) checkProvider(theirs settings) error {
	variable := theirs.Providers[theirs.Provider].KeyVariable
	if variable != "" && child.Lookup(p.Env, variable) == "" {
		return fmt.Errorf("the provider %q in Codex's settings needs a key; set %s", theirs.Provider, variable)
	}

	p.billing = agent.Billing{Description: fmt.Sprintf("the provider %q in Codex's settings", theirs.Provider)}
	return nil
}
