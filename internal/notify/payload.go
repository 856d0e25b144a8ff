package notify

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf16"

	"leopold/internal/text"
)

const (
	slackCharacters   = 4000
	discordCharacters = 2000
	// discordNoPreviews is the message flag SUPPRESS_EMBEDS.
	discordNoPreviews = 1 << 2
	// zeroWidthSpace breaks up a word that a service would act on, and no reader sees it.
	zeroWidthSpace = "\u200b"
)

// A payload has the fields of every service at once, since each ignores those of the others.
// So nothing is guessed from the address, and a proxy or a self-hosted server works too.
type payload struct {
	Title   string `json:"title"`
	Body    string `json:"body"`
	Source  string `json:"source"`
	Reason  string `json:"reason"`
	Project string `json:"project"`
	slackFields
	discordFields
}

type slackFields struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

type discordFields struct {
	Content         string          `json:"content"`
	AllowedMentions discordMentions `json:"allowed_mentions"`
	Flags           int             `json:"flags"`
}

type discordMentions struct {
	Parse []string `json:"parse"`
}

func newPayload(n Notice) payload {
	message := breakMentions(strings.TrimSpace(n.Title + "\n" + n.Body))
	return payload{
		Title: n.Title,
		// ntfy shows a word of its own in place of an empty body.
		Body:    cmp.Or(n.Body, n.Title),
		Source:  "leopold",
		Reason:  n.Reason,
		Project: n.Project,

		slackFields: slackFields{Text: fit(message, slackCharacters, escapeMarkup)},
		discordFields: discordFields{
			Content:         fit(message, discordCharacters, codeBlock),
			AllowedMentions: discordMentions{Parse: []string{}},
			Flags:           discordNoPreviews,
		},
	}
}

// setHeaders adds, for ntfy, the templates that pick the title and the message out of the payload.
func setHeaders(header http.Header) {
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "leopold")
	header.Set("X-Template", "yes")
	header.Set("X-Title", "{{.title}}")
	header.Set("X-Message", "{{.body}}")
}

// breakMentions keeps @everyone and the like from calling anyone.
// Slack ignores them as plain text, but some services that copy its format do not.
func breakMentions(s string) string {
	var pairs []string
	for _, name := range []string{"everyone", "here", "channel", "all"} {
		pairs = append(pairs, "@"+name, "@"+zeroWidthSpace+name)
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// codeBlock is the one way to have Discord show text as it is.
func codeBlock(s string) string {
	return "```\n" + strings.ReplaceAll(s, "``", "`"+zeroWidthSpace+"`"+zeroWidthSpace) + "\n```"
}

// fit renders s in at most limit characters. It cuts before it renders, so that no escape is cut in two.
func fit(s string, limit int, render func(string) string) string {
	for keep := len(s); ; keep = keep * 9 / 10 {
		if rendered := render(text.Clip(s, keep)); utf16Length(rendered) <= limit {
			return rendered
		}
	}
}

// utf16Length is the strictest of the ways in which a service may count characters.
func utf16Length(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}
