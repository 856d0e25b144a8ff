package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
)

func (r *rig) find(useKey bool, env ...string) (*agent.Client, error) {
	env = append(env, programVariable+"="+r.client.path)
	env = append(without(r.client.env, apiKeyVariable), env...)
	return Adapter{}.Find(r.Context(), agent.FindOptions{Env: env, UseAPIKey: useKey})
}

func TestTheLoginPaysUnlessTheKeyIsAskedFor(t *testing.T) {
	const key, token = "ANTHROPIC_API_KEY=the-key", "CLAUDE_CODE_OAUTH_TOKEN=the-login"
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
			client, err := r.find(c.useKey, c.env...)
			require.NoError(t, err)
			assert.Equal(t, MinVersion, client.Version, "the tests run the oldest version that is accepted")
			assert.Equal(t, c.pays == "the-login", client.Billing.Subscription)
			r.client = client.Agent.(*program)
			r.send(r.start(agent.Spec{Dir: r.dir}), "Go.")
			assert.Equal(t, c.pays, r.lastCall().Credential)
		})
	}
}

func TestFindSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	_, err := r.find(false)
	require.ErrorContains(t, err, "claude auth login")
	_, err = r.find(true)
	require.ErrorContains(t, err, "ANTHROPIC_API_KEY is not set")
	_, err = Adapter{}.Find(t.Context(), agent.FindOptions{Env: []string{"LEOPOLD_CLAUDE=" + r.path("missing")}})
	require.ErrorContains(t, err, "npm install")

	r.client.path = r.path("claude")
	for script, want := range map[string]string{
		`echo "2.1.99 (Claude Code)"`:   "2.1.99, which is too old",
		`echo "using shim"; echo 1.0.3`: "claude update",
		`echo hello`:                    "is not Claude Code",
		`echo broken >&2; exit 3`:       "broken",
		`echo 10.0.0`:                   "claude auth status",
	} {
		r.write("claude", "#!/bin/sh\n"+script+"\n")
		_, err = r.find(false)
		assert.ErrorContains(t, err, want)
	}
}
