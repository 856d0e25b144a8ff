package notify

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/notify/ntfytest"
)

func ask(t *testing.T, address string, options ...string) *Offer {
	t.Helper()
	n := New(environment{webhookVariable: address}.get)
	n.timeLimit = time.Minute
	n.attemptLimit = time.Minute
	offer, err := n.Ask(t.Context(), Notice{Title: "Needs you", Body: "Which?", Project: "shop"}, options)
	require.NoError(t, err)
	require.NotNil(t, offer)
	return offer
}

func chosen(t *testing.T, offer *Offer) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	option, err := offer.Await(ctx)
	assert.NoError(t, err)
	return option
}

func TestOnlyATapOnOneOfTheQuestionsOwnButtonsComesBack(t *testing.T) {
	t.Parallel()
	server := ntfytest.Start(t)
	topic := server.URL + "/" + strings.Repeat("t", longestTopic)
	ask(t, topic, "Keep it", "Drop it")
	offer := ask(t, topic, "Keep it", "Drop it", "Ask later")

	notices := server.Notices(topic)
	require.Len(t, notices, 2)
	assert.Equal(t, "shop: Needs you", notices[1].Title)
	assert.Equal(t, "Which?\nYou can answer with a tap.", notices[1].Message)

	earlier, buttons := notices[0].Actions, notices[1].Actions
	server.Tap(earlier[0])
	for _, words := range []string{"Keep it", "1", buttons[0].Body + " and push to main"} {
		server.Tap(ntfytest.Button{Method: http.MethodPost, URL: buttons[0].URL, Body: words})
	}
	server.Tap(buttons[1])
	server.Tap(buttons[2])
	assert.Equal(t, "Drop it", chosen(t, offer))
}

func TestEveryOptionIsAButtonWhoseLabelStaysText(t *testing.T) {
	t.Parallel()
	server := ntfytest.Start(t)
	long := strings.Repeat("The same beginning, ", 5)
	options := []string{`a, "b"; view, c`, "Größe 😀", `=?UTF-8?Q?=22?=`, "{{.source}}", long + "and an end"}
	offer := ask(t, server.URL+"/shop", options...)

	var buttons []ntfytest.Button
	for _, notice := range server.Notices(server.URL + "/shop") {
		buttons = append(buttons, notice.Actions...)
	}
	require.Len(t, buttons, len(options))
	for i, option := range options[:4] {
		assert.Equal(t, option, buttons[i].Label)
	}
	assert.Equal(t, "5. The same beginning, The same beginni…", buttons[4].Label)

	server.Tap(buttons[4])
	assert.Equal(t, options[4], chosen(t, offer))
}

func TestATapIsFoundAfterTheServerWasDown(t *testing.T) {
	t.Parallel()
	server := ntfytest.Start(t)
	offer := ask(t, server.URL+"/shop", "Yes", "No")
	choice := make(chan string)
	go func() { choice <- chosen(t, offer) }()

	buttons := server.Notices(server.URL + "/shop")[0].Actions
	server.Stop()
	server.Resume()
	server.Tap(buttons[1])
	assert.Equal(t, "No", <-choice)
}

func TestButtonsWorkOnAServerWithLoginsAndCarryNone(t *testing.T) {
	t.Parallel()
	const password = "s3cr3t"
	server := ntfytest.Start(t, "auth-default-access: deny-all")
	server.Admin(password, "user", "add", "ann")
	server.Admin(password, "access", "ann", "shop", "read-write")
	topic := strings.Replace(server.URL, "://", "://ann:"+password+"@", 1) + "/shop"

	offer := ask(t, topic, "Yes", "No")
	notice := server.Notices(topic)[0]
	assert.NotContains(t, fmt.Sprint(notice), password)

	_, err := offer.Await(t.Context())
	require.ErrorContains(t, err, "403 Forbidden for the topic that ends in -answers")
	assert.NotContains(t, err.Error(), "shop")

	server.Admin(password, "access", "ann", "shop-answers", "read-only")
	server.Admin(password, "access", "everyone", "shop-answers", "write-only")
	server.Tap(notice.Actions[0])
	assert.Equal(t, "Yes", chosen(t, offer))
}

func TestAnotherReceiverGetsOneNoticeAndIsNotSubscribedTo(t *testing.T) {
	var calls atomic.Int32
	n := notifierFor(t, func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, `{"ok": true}`)
	})
	offer, err := n.Ask(t.Context(), Notice{Title: "t"}, []string{"a", "b", "c", "d"})
	require.NoError(t, err)
	assert.Nil(t, offer)
	assert.EqualValues(t, 1, calls.Load())
}
