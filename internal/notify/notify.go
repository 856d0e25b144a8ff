// Package notify tells a person who is away what a run did, on the desktop and through a webhook.
package notify

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"leopold/internal/text"
)

const (
	// timeLimit bounds one Send, retries included, so that a dead receiver cannot hold up a stop.
	timeLimit = 8 * time.Second
	// attemptLimit leaves time for another try after one that hangs.
	attemptLimit = 5 * time.Second
	titleWidth   = 150
	projectWidth = 60
	// bodyBytes stays under ntfy's 4,096 bytes and Slack's 4,000 characters.
	bodyBytes = 3500
)

// A Notice is one message. Its text may come from anywhere: Send masks and bounds it.
type Notice struct {
	Title, Body string
	// Reason says why it is sent, for programs: a stopped_reason, for one.
	Reason string
	// Project names the project that it is about. It also opens the title, since a phone shows nothing else of it.
	Project string
}

// A Notifier sends notices. It is safe for concurrent use.
type Notifier struct {
	getenv                  func(string) string
	timeLimit, attemptLimit time.Duration
}

// New returns a notifier that finds the desktop and the webhook through getenv.
func New(getenv func(string) string) *Notifier {
	return &Notifier{getenv: getenv, timeLimit: timeLimit, attemptLimit: attemptLimit}
}

// Send delivers the notice to the desktop and the webhook, where there are such, within a few seconds.
// Its error is fit to print: it holds no part of the webhook's address.
func (n *Notifier) Send(ctx context.Context, notice Notice) error {
	_, err := n.Ask(ctx, notice, nil)
	return err
}

// Ask is Send for a question. Through ntfy each option is a button, and then the Offer awaits the tap.
// With any other receiver it is nil. There can be both an Offer and an error.
func (n *Notifier) Ask(ctx context.Context, notice Notice, options []string) (*Offer, error) {
	timedOut := fmt.Errorf("not delivered within %s", text.Duration(n.timeLimit))
	ctx, cancel := context.WithTimeoutCause(ctx, n.timeLimit, timedOut)
	defer cancel()
	notice = notice.cleaned()

	var desktop sync.WaitGroup
	var desktopErr error
	desktop.Go(func() { desktopErr = showBanner(ctx, runtime.GOOS, n.getenv, notice) })
	offer, webhookErr := n.callWebhook(ctx, notice, options)
	desktop.Wait()
	return offer, errors.Join(webhookErr, desktopErr)
}

// cleaned returns the notice masked and bounded.
// It masks before it cuts, since half a credential no longer looks like one.
func (n Notice) cleaned() Notice {
	title := text.Safe(n.Title)
	project := text.Line(text.Safe(n.Project), projectWidth)
	if project != "" {
		title = project + ": " + title
	}
	return Notice{
		Title:   text.Line(title, titleWidth),
		Body:    text.Clip(strings.TrimSpace(text.Safe(n.Body)), bodyBytes),
		Reason:  text.Line(text.Safe(n.Reason), titleWidth),
		Project: project,
	}
}

// escapeMarkup makes text safe where &, < and > are markup, as they are in Slack and on Linux desktops.
func escapeMarkup(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}
