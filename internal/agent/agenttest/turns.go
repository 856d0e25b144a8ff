package agenttest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
)

func profileIsComplete(t *testing.T, s Subject) {
	profile := s.Adapter.Profile()
	assert.NotEmpty(t, profile.Name)
	assert.NotEmpty(t, profile.Title)
	assert.NotEmpty(t, profile.LoginRemedy)
	assert.NotEmpty(t, profile.Settings.Paths, "the lock must protect the agent's settings")

	for _, login := range []Login{APIKey, Subscription} {
		client := NewRig(t, s, login).Find()
		assert.Equal(t, profile, client.Profile)
		assert.NotEmpty(t, client.Version)
		assert.NotEmpty(t, client.Billing.Description)
		assert.Equal(t, login == Subscription, client.Billing.Subscription)
	}
}

func conversationGoesOn(t *testing.T, s Subject) {
	const command = "echo OUTPUT-$((6*7))"
	look := s.Replies.Run(command)
	look.Text = "Looking."
	r := NewRig(t, s, APIKey)
	r.Play(look, rehearsal.Say("first"), rehearsal.Say("second"))

	session := r.Start(r.Worker())
	assert.Equal(t, agent.Turn{Text: "first", Calls: 2}, r.Send(session, "One."))
	assert.Equal(t, agent.Turn{Text: "second", Calls: 1}, r.Send(session, "Two."))
	assert.Contains(t, r.LastCall().Text, "OUTPUT-42")
	assert.Equal(t, "worker", r.LastCall().Role, "the instructions reach the model")

	var said, ran []string
	for _, activity := range r.Activities() {
		assert.Nil(t, activity.Denial)
		if activity.Tool == "" {
			said = append(said, activity.Detail)
		} else {
			ran = append(ran, activity.Detail)
		}
	}
	assert.Equal(t, []string{"Looking.", "first", "second"}, said)
	assert.Equal(t, []string{command}, ran)
}

func messageIsPlainText(t *testing.T, s Subject) {
	const message = "/clear @notes.txt !ls $notes"
	r := NewRig(t, s, APIKey)
	r.Play(ok)
	r.WriteFile("notes.txt", "CONTENT")

	r.Send(r.Start(r.Worker()), message)
	assert.Contains(t, r.LastCall().Text, message)
	assert.NotContains(t, r.LastCall().Text, "CONTENT")
}

func structuredReplyMustFit(t *testing.T, s Subject) {
	const schema = `{"type": "object", "properties": {"verdict": {"enum": ["yes", "no"]}}, "required": ["verdict"]}`
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Structured(rehearsal.Fields{"verdict": "no"}))
	session := r.Start(agent.Spec{Dir: r.Dir, Schema: []byte(schema)})

	turn, err := session.Send(t.Context(), agent.Message{Text: "Well?", MaxCalls: 1})
	require.NoError(t, err, "a reply costs one call")
	assert.JSONEq(t, `{"verdict": "no"}`, string(turn.Reply))

	for _, unfit := range []rehearsal.Reply{ok, s.Replies.Structured(rehearsal.Fields{"verdict": "maybe"})} {
		r.Play(unfit)
		assert.Nil(t, r.Send(session, "Well?").Reply)
	}
}

func maxCallsIsExact(t *testing.T, s Subject) {
	run := s.Replies.Run("true")
	r := NewRig(t, s, APIKey)
	r.Play(run)
	session := r.Start(r.Worker())

	turn, _ := r.Fail(session, agent.Message{Text: "Go.", MaxCalls: 3}, agent.OutOfTurns)
	assert.Equal(t, 3, turn.Calls)
	assert.Len(t, r.Model.Calls(), 3)

	r.Play(s.Replies.Subagent("Help."), run, run, ok, rehearsal.Say("just in time"))
	turn, err := session.Send(t.Context(), agent.Message{Text: "Go on.", MaxCalls: 2})
	require.NoError(t, err, "a subagent's calls are not the session's own")
	assert.Equal(t, agent.Turn{Text: "just in time", Calls: 2}, turn)
}

func holdEndsATurn(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run("true"), s.Replies.Run("touch begun; sleep 0.2; echo WHOLE-$((6*7))"), ok)
	session := r.Start(r.Worker())

	hold := func() bool { return disk.Exists(r.Path("begun")) }
	turn, _ := r.Fail(session, agent.Message{Text: "Go.", Hold: hold}, agent.Held)
	assert.Equal(t, 2, turn.Calls)
	assert.Len(t, r.Model.Calls(), 2)

	assert.Equal(t, "ok", r.Send(session, "Go on.").Text)
	assert.Contains(t, r.LastCall().Text, "WHOLE-42", "no command is cut short")
}

func deliveredBeforeCharged(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	session := r.Start(r.Worker())
	chargesAtDelivery := make(chan int, 10)
	message := agent.Message{Text: "Go.", Delivered: func() { chargesAtDelivery <- len(r.Charges()) }}

	refusal := slices.IndexFunc(s.Replies.Failures, func(f Failure) bool { return f.Kind == agent.Refused })
	require.GreaterOrEqual(t, refusal, 0)
	r.Play(s.Replies.Failures[refusal].Reply)
	r.Fail(session, message, agent.Refused)
	assert.Empty(t, chargesAtDelivery, "a message that the model has not answered is not delivered")

	r.Play(s.Replies.Run("true"), ok)
	_, err := session.Send(t.Context(), message)
	require.NoError(t, err)
	require.Len(t, chargesAtDelivery, 1)
	assert.Zero(t, <-chargesAtDelivery)
	assert.Len(t, r.Charges(), 2)
}
