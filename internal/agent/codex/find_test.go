package codex

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/agent/rehearsal"
)

func TestTheLoginPaysUnlessTheKeyIsAskedFor(t *testing.T) {
	r := newRig(t, ok)
	require.NoError(t, rehearsal.SubscribeCodex(r.Home))

	// The login comes last, to show that the key has not replaced it.
	for _, useKey := range []bool{true, false} {
		client, err := Adapter{}.Find(t.Context(), agent.FindOptions{Env: r.Env, UseAPIKey: useKey})
		require.NoError(t, err)
		assert.Equal(t, MinVersion, client.Version, "the tests run the oldest version that is accepted")
		assert.Equal(t, !useKey, client.Billing.Subscription)

		r.Send(r.StartWith(client, agent.Spec{Dir: r.Dir}), "Go.")
		assert.Equal(t, useKey, r.LastCall().Credential == "sk-rehearsal")
	}
}

func TestFindSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	find := func(options agent.FindOptions) error {
		options.Env = child.Without(r.Env, "CODEX_API_KEY")
		_, err := Adapter{}.Find(t.Context(), options)
		return err
	}

	require.ErrorContains(t, find(agent.FindOptions{}), "codex login")
	require.ErrorContains(t, find(agent.FindOptions{UseAPIKey: true}), "OPENAI_API_KEY is not set")
	require.NoError(t, find(agent.FindOptions{SkipLogin: true}))

	r.UseProgram(r.Path("codex"))
	require.ErrorContains(t, find(agent.FindOptions{}), "npm install -g @openai/codex")
	r.WriteFile("codex", "#!/bin/sh\necho codex-cli 0.99.0\n")
	require.ErrorContains(t, find(agent.FindOptions{}), "codex update")
}

func TestACodexThatDoesNotRunTheHooksIsRefused(t *testing.T) {
	for name, wrapper := range map[string]string{
		"it drops them":      `exec %q "$1"`,
		"they cannot answer": `LEOPOLD_RELAY= exec %q "$@"`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ok)
			program, err := rehearsal.PinnedCodex()
			require.NoError(t, err)
			r.WriteFile("codex", "#!/bin/sh\n"+fmt.Sprintf(wrapper, program))
			r.UseProgram(r.Path("codex"))

			_, err = Adapter{}.Find(t.Context(), agent.FindOptions{Env: r.Env})
			require.ErrorContains(t, err, errUnguarded.Error())
			assert.Empty(t, r.Model.Calls())
		})
	}
}

func TestAModelMustBeListedOrThePersonsOwn(t *testing.T) {
	r := newRig(t)
	r.settings(`model = "local-coder"`)
	client := r.Find()

	require.NoError(t, client.CheckModel("gpt-5.5"))
	require.NoError(t, client.CheckModel("local-coder"))
	require.ErrorContains(t, client.CheckModel("opus"), "gpt-5.5")
}
