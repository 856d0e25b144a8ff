package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"leopold/internal/text"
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

func (n *Notifier) post(ctx context.Context, notice Notice) error {
	address, err := n.address()
	if address == nil {
		return err
	}
	if err := deliver(ctx, address, newPayload(notice)); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return fmt.Errorf("%s: %s", webhookVariable, withoutAddress(err, address))
	}
	return nil
}

func deliver(ctx context.Context, address *url.URL, p payload) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Six bytes for each < could take the payload past ntfy's 32 KiB.
	if err := encoder.Encode(p); err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, address.String(), &body)
	if err != nil {
		return err
	}
	setHeaders(request.Header)

	client := newClient()
	defer client.HTTPClient.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		// The reply's own words stay out, since they may repeat the address.
		return fmt.Errorf("the receiver answered %d %s", code, http.StatusText(code))
	}
	return nil
}

func newClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil // It would print the address.
	client.RetryMax, client.RetryWaitMin = 3, 200*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		// Most redirects turn the POST into a GET, whose success would hide that the notice was lost.
		if next.Method != http.MethodPost || len(via) > 3 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return client
}

// withoutAddress words an error for printing. The address is a password, and with some services so is its host.
func withoutAddress(err error, address *url.URL) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if connection, ok := errors.AsType[*net.OpError](err); ok {
		err = connection.Err
	}
	return text.Line(strings.ReplaceAll(err.Error(), address.Hostname(), "the host"), titleWidth)
}
