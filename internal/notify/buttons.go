package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"leopold/internal/lazy"
	"leopold/internal/text"
)

// A tap on one of ntfy's buttons has the phone post a code to a second topic, to which the run subscribes.
// So nothing here listens for connections. A code is random and stands for one option of one question,
// and whatever else is posted to that topic is passed over.

const (
	answersSuffix = "-answers"
	// These are ntfy's limits.
	longestTopic    = 64
	buttonsInNotice = 3
	// labelWidth is about what a phone shows of a button.
	labelWidth = 40
)

var topicName = lazy.Regexp(`^[\w-]{1,64}$`)

// An Offer is the options of one question, which the person has as buttons.
type Offer struct {
	// answers is the topic that a tap posts to, with the login that the person put in the webhook's address.
	answers *url.URL
	// codes[i] stands for options[i].
	options, codes []string
	// since is when the question was sent, in seconds by the server's clock.
	since int64
}

// newOffer returns nil if there are no options, or the address cannot be a topic's.
func newOffer(address *url.URL, options []string) *Offer {
	dir, topic := path.Split(address.Path)
	if len(options) == 0 || !topicName().MatchString(topic) {
		return nil
	}

	answers := *address
	answers.Path = dir + topic[:min(len(topic), longestTopic-len(answersSuffix))] + answersSuffix
	answers.RawPath = ""
	// Of the query, only a login suits a subscription.
	answers.RawQuery = url.Values{"auth": address.Query()["auth"]}.Encode()

	o := &Offer{answers: &answers, options: options}
	for range options {
		o.codes = append(o.codes, rand.Text())
	}
	return o
}

// A button is one of ntfy's actions.
type button struct {
	Action string `json:"action"`
	Label  string `json:"label"`
	URL    string `json:"url"`
	Method string `json:"method"`
	Body   string `json:"body"`
	// Clear takes the notice away once the tap is delivered.
	Clear bool `json:"clear"`
}

func (o *Offer) buttons() []button {
	// Everyone who can read the notice can read its buttons, so they carry no login.
	target := url.URL{Scheme: o.answers.Scheme, Host: o.answers.Host, Path: o.answers.Path}

	buttons := make([]button, len(o.options))
	for i, option := range o.options {
		label := text.Line(text.Safe(option), len(option))
		if len([]rune(label)) > labelWidth || label == "" {
			// Two options may begin alike. The notice lists them in full, by number.
			label = text.Line(fmt.Sprintf("%d. %s", i+1, label), labelWidth)
		}
		buttons[i] = button{
			Action: "http", Label: label, URL: target.String(), Method: http.MethodPost, Body: o.codes[i], Clear: true,
		}
	}
	return buttons
}

// postWithButtons returns the offer if the receiver turns out to be ntfy. Any other ignores the header.
func (n *Notifier) postWithButtons(ctx context.Context, address *url.URL, notice Notice, offer *Offer) (*Offer, error) {
	sets := slices.Collect(slices.Chunk(offer.buttons(), buttonsInNotice))
	reply, err := n.post(ctx, address, notice, sets[0])

	var published message
	if err != nil || json.Unmarshal(reply, &published) != nil || published.Event != messageEvent {
		return nil, err
	}
	offer.since = published.Time

	subject, _, _ := strings.Cut(notice.Body, "\n")
	notice.Body = subject + "\nThese are more of its options."
	for _, set := range sets[1:] {
		if _, err := n.post(ctx, address, notice, set); err != nil {
			return offer, err
		}
	}
	return offer, nil
}

// setButtons adds the header that ntfy makes buttons of.
func setButtons(header http.Header, buttons []button) {
	if len(buttons) == 0 {
		return
	}
	encoded, _ := json.Marshal(buttons) // Strings always encode.

	// A header is ASCII. And ntfy decodes "=?UTF-8?...?=" before it reads the JSON, so a label could add a button.
	var value strings.Builder
	for _, r := range string(encoded) {
		if r < unicode.MaxASCII && r != '=' {
			value.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&value, `\u%04x`, unit)
		}
	}

	header.Set("X-Actions", value.String())
	header.Set("X-Message", `{{.body}}\nYou can answer with a tap.`)
}
