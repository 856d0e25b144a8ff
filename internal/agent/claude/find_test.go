package claude

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

func TestTheLoginPaysUnlessTheKeyIsAskedFor(t *testing.T) {
	const (
		key   = "ANTHROPIC_API_KEY=the-key"
		token = "CLAUDE_CODE_OAUTH_TOKEN=the-login"
	)
	for name, c := range map[string]struct {
		env    []string
		useKey bool
		pays   string
	}{
		"only a key":  {[]string{key}, false, "the-key"},
		"a stray key": {[]string{key, token}, false, "the-login"},
		"--api-key":   {[]string{key, token}, true, "the-key"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ok)
			options := agent.FindOptions{Env: append(r.Env, c.env...), UseAPIKey: c.useKey}
			client, err := Adapter{}.Find(t.Context(), options)
			require.NoError(t, err)
			assert.Equal(t, c.pays == "the-login", client.Billing.Subscription)

			r.Send(r.StartWith(client, agent.Spec{Dir: r.Dir}), "Go.")
			assert.Equal(t, c.pays, r.LastCall().Credential)
		})
	}
}

func TestAGatewaysTokenIsNoSubscription(t *testing.T) {
	for name, c := range map[string]struct {
		env, settings string
		subscription  bool
	}{
		"in the environment":      {"ANTHROPIC_AUTH_TOKEN=token", `{}`, false},
		"in the settings":         {"A=b", `{"env":{"ANTHROPIC_AUTH_TOKEN":"token"}}`, false},
		"beside a login":          {"CLAUDE_CODE_OAUTH_TOKEN=login", `{"env":{"ANTHROPIC_AUTH_TOKEN":"token"}}`, false},
		"a login in the settings": {"A=b", `{"env":{"CLAUDE_CODE_OAUTH_TOKEN":"login"}}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.settings(c.settings)

			client, err := Adapter{}.Find(t.Context(), agent.FindOptions{Env: append(r.Env, c.env)})
			require.NoError(t, err)
			assert.Equal(t, c.subscription, client.Billing.Subscription)
			assert.Equal(t, c.subscription, strings.Contains(client.Billing.Description, "subscription"))
			assert.Empty(t, r.Model.Calls())
		})
	}
}

func TestFindSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	find := func(options agent.FindOptions) error {
		options.Env = child.Without(r.Env, apiKeyVariable)
		_, err := Adapter{}.Find(t.Context(), options)
		return err
	}

	require.ErrorContains(t, find(agent.FindOptions{}), "claude auth login")
	require.ErrorContains(t, find(agent.FindOptions{UseAPIKey: true}), "ANTHROPIC_API_KEY is not set")
	require.NoError(t, find(agent.FindOptions{SkipLogin: true}))

	r.UseProgram(r.Path("claude"))
	require.ErrorContains(t, find(agent.FindOptions{}), "npm install")

	for script, want := range map[string]string{
		`echo "2.1.99 (Claude Code)"`:   "2.1.99, which is too old",
		`echo "using shim"; echo 1.0.3`: "claude update",
		`echo hello`:                    "is not Claude Code",
		`echo broken >&2; exit 3`:       "broken",
		`echo 10.0.0`:                   "claude auth status",
	} {
		r.WriteFile("claude", "#!/bin/sh\n"+script+"\n")
		assert.ErrorContains(t, find(agent.FindOptions{}), want)
	}
}
