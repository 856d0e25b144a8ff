package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const webhookVariable = "LEOPOLD_WEBHOOK"

// Webhook reports whether a webhook is set, and what is wrong with its address. It sends nothing.
func (n *Notifier) Webhook() (set bool, err error) {
	address, err := n.address()
	return address != nil || err != nil, err
}

// address is nil where no webhook is set.
func (n *Notifier) address() (*url.URL, error) {
	value := strings.TrimSpace(n.getenv(webhookVariable))
	if value == "" {
		return nil, nil
	}
	address, err := url.Parse(value)
	if err != nil || address.Hostname() == "" || (address.Scheme != "https" && address.Scheme != "http") {
		// The parser's own error would quote the address.
		return nil, errors.New(webhookVariable + " is not a URL; give the whole address, starting with https://")
	}
	return address, nil
}

func (n *Notifier) callWebhook(ctx context.Context, notice Notice, options []string) (*Offer, error) {
	address, err := n.address()
	if address == nil {
		return nil, err
	}
	if offer := newOffer(address, options); offer != nil {
		return n.postWithButtons(ctx, address, notice, offer)
	}

	_, err = n.post(ctx, address, notice, nil)
	return nil, err
}

// post returns the start of the receiver's reply.
func (n *Notifier) post(ctx context.Context, address *url.URL, notice Notice, buttons []button) ([]byte, error) {
	status, reply, err := n.deliver(ctx, address, notice, buttons)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", webhookVariable, context.Cause(ctx))
	case err != nil:
		return nil, fmt.Errorf("%s: %s", webhookVariable, describe(err))
	case status/100 != 2:
		// The reply's own words stay out, since they may repeat the address.
		return nil, fmt.Errorf("%s: the receiver answered %d %s", webhookVariable, status, http.StatusText(status))
	default:
		return reply, nil
	}
}

// deliver returns the status of the last reply. Its body matters only where there are buttons.
func (n *Notifier) deliver(
	ctx context.Context, address *url.URL, notice Notice, buttons []button,
) (status int, reply []byte, err error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Six bytes for each < could take the payload past ntfy's 32 KiB.
	if err := encoder.Encode(newPayload(notice)); err != nil {
		return 0, nil, fmt.Errorf("encode the notice: %w", err)
	}

	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, address.String(), &body)
	if err != nil {
		return 0, nil, err
	}
	setHeaders(request.Header)
	setButtons(request.Header, buttons)

	client := n.newClient()
	defer client.HTTPClient.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()

	if len(buttons) > 0 {
		reply, _ = io.ReadAll(io.LimitReader(response.Body, maxMessage)) // The notice is delivered all the same.
	}
	return response.StatusCode, reply, nil
}

func (n *Notifier) newClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil // It would print the address.
	client.RetryMax = 3
	client.RetryWaitMin = 200 * time.Millisecond
	client.CheckRetry = worthRetrying
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler

	client.HTTPClient.Timeout = n.attemptLimit
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		// Most redirects turn the POST into a GET, whose success would hide that the notice was lost.
		if next.Method != http.MethodPost || len(via) > 3 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return client
}

// worthRetrying gives up at once on a receiver whose Retry-After is longer than the time that is left.
func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	retryAfter := retryablehttp.DefaultBackoff(0, 0, 0, response)
	if deadline, ok := ctx.Deadline(); ok && retryAfter > max(time.Until(deadline), 0) {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// describe says what went wrong without quoting the error, which may hold the address:
// as it was given, or as a receiver echoed it in a broken reply.
// The address is a secret, and with some services so is its host.
func describe(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host's name could not be looked up"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the receiver's certificate is not trusted"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}

	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the receiver speaks http, not https"
	case errors.Is(err, io.EOF):
		return "the receiver hung up without a reply"
	default:
		return "no valid reply came from the receiver"
	}
}
