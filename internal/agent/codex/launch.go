package codex

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/agent/relay"
	"leopold/internal/proc"
)

const (
	// clientName marks Leopold's sessions in Codex's transcripts.
	clientName = "leopold"
	// ownSource is the source that Codex gives for the hooks on its command line.
	ownSource = "sessionFlags"
	// hookSeconds is how long Codex waits for a hook. A tool's hook may wait for a slow reply to end.
	hookSeconds = 24 * 60 * 60
)

var errUnguarded = errors.New("it does not run the hooks that guard its tools; " +
	"run `codex update`, and see whether managed settings allow managed hooks only")

func ownHooks() []hookEvent {
	return []hookEvent{preToolUse, preModelRequest, postModelRequest, sessionStart}
}

// hookSetting returns the setting, in TOML, that has Codex run a command on an event.
func hookSetting(event hookEvent, command string) string {
	var matcher, options string
	switch event {
	case preToolUse:
		// Without this, a hook that fails lets the call through. Codex drops a model call's hook that has it.
		options = `, onFailure="block"`
	case sessionStart:
		matcher = `matcher="compact", `
		options = ", additionalContextLimit=0" // Codex would cut a long answer short.
	default:
	}

	const format = `hooks.%s=[{%shooks=[{type="command", command=%q, timeout=%d%s}]}]`
	return fmt.Sprintf(format, event, matcher, command, hookSeconds, options)
}

// connect starts the process for a session, whose hooks go to the relay.
func (p *program) connect(spec agent.Spec, hooks *relay.Server) (link, error) {
	hook, err := relay.Command()
	if err != nil {
		return link{}, err
	}

	args := []string{"app-server", "--enable", "hooks"}
	for _, event := range ownHooks() {
		args = append(args, "-c", hookSetting(event, hook))
	}
	if p.key != "" {
		args = append(args, "-c", `cli_auth_credentials_store="ephemeral"`) // The person's login stays as it is.
	}

	l, err := child.Connect(agentName, proc.Command{
		Name: p.Path,
		Args: args,
		Dir:  spec.Dir,
		Env:  slices.Concat(p.Env, spec.Env, []string{hooks.Env()}),
		Mark: spec.Mark,
	})
	return link{l}, err
}

// greet opens the protocol, brings in the executor, and logs in if an API key is to pay.
func (s *session) greet(ctx context.Context, p *program) error {
	client := initializeParams{Client: clientInfo{Name: clientName, Version: "1"}}
	client.Capabilities.Experimental = s.executor != nil
	if _, err := call[none](ctx, s.link, "initialize", client); err != nil {
		return err
	}
	_ = s.link.Send(inbound{Method: "initialized"}) // It always encodes.

	if s.executor != nil {
		if err := s.executor.join(ctx, s.link); err != nil {
			return err
		}
	}

	if p.key == "" {
		return nil
	}
	_, err := call[none](ctx, s.link, "account/login/start", loginParams{Type: "apiKey", Key: p.key})
	return err
}

// A setup is what Codex would go by in a directory.
type setup struct {
	settings
	// own are Leopold's hooks, and others the person's.
	own, others []listedHook
}

// readSetup fails unless Codex has taken all of Leopold's hooks.
func readSetup(ctx context.Context, l link, dir string) (setup, error) {
	merged, err := call[configResult](ctx, l, "config/read", configParams{Dir: dir})
	if err != nil {
		return setup{}, err
	}
	listed, err := call[hooksResult](ctx, l, "hooks/list", hooksParams{Dirs: []string{dir}})
	if err != nil {
		return setup{}, err
	}

	found := setup{settings: merged.Settings}
	for _, place := range listed.Dirs {
		for _, hook := range place.Hooks {
			if hook.Source == ownSource {
				found.own = append(found.own, hook)
			} else {
				found.others = append(found.others, hook)
			}
		}
	}

	for _, event := range ownHooks() {
		if !slices.ContainsFunc(found.own, func(hook listedHook) bool { return event.is(hook.Event) }) {
			return setup{}, errUnguarded
		}
	}
	return found, nil
}

// is reports whether a frame names the event. Frames begin its name in lower case.
func (e hookEvent) is(name string) bool { return strings.EqualFold(name, string(e)) }
