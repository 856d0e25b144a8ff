package notify

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	// maxMessage is far more than one of ntfy's messages can be.
	maxMessage = 64 << 10
	// longestSilence is two of ntfy's keepalives and a margin. A connection that a sleep has broken says nothing.
	longestSilence = 100 * time.Second

	firstPause = 250 * time.Millisecond
	lastPause  = 30 * time.Second
)

// A message is what ntfy replies to a post, and a line of what it sends a subscriber.
type message struct {
	Event   string `json:"event"`
	Time    int64  `json:"time"`
	Message string `json:"message"`
}

const messageEvent = "message"

// Await returns the option whose button is tapped first. It outlasts lost connections, and a tap made meanwhile
// is still found. It fails when ctx ends, or if the server refuses the subscription. Its error is fit to print.
func (o *Offer) Await(ctx context.Context) (option string, err error) {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		chosen, err := o.subscribe(ctx)
		if err != nil {
			return "", err
		}
		if chosen >= 0 {
			return o.options[chosen], nil
		}

		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// subscribe returns the position of the option that was chosen, or -1 if the connection ended before one was.
func (o *Offer) subscribe(ctx context.Context) (chosen int, err error) {
	const none = -1
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	silence := time.AfterFunc(longestSilence, hangUp)
	defer silence.Stop()

	address := o.answers.JoinPath("json")
	query := address.Query()
	query.Set("since", strconv.FormatInt(o.since, 10))
	address.RawQuery = query.Encode()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil) // The address has been parsed.
	request.Header.Set("User-Agent", "leopold")

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return none, nil // The network may come back.
	}
	defer response.Body.Close()
	if status := response.StatusCode; status/100 == 4 && status != http.StatusTooManyRequests {
		return none, fmt.Errorf("ntfy answered %d %s for the topic that ends in %s, which %s must be able to read",
			status, http.StatusText(status), answersSuffix, webhookVariable)
	}

	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		silence.Reset(longestSilence)
		var m message
		if json.Unmarshal(lines.Bytes(), &m) == nil && m.Event == messageEvent && slices.Contains(o.codes, m.Message) {
			return slices.Index(o.codes, m.Message), nil
		}
	}
	return none, nil
}
