package text_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"leopold/internal/text"
)

func TestPlainLeavesNothingForATerminalToObey(t *testing.T) {
	assert.Equal(t, "red\tname\nnext", text.Plain("\x1b[31mred\x1b[0m\t\x1b]0;title\x07na\u202eme\r\n\x08next"))
}

func TestLineFoldsAndShortens(t *testing.T) {
	assert.Equal(t, "één tw…", text.Line(" één\n twee drie", 7))
}

func TestClipCutsBetweenCharactersAndSaysSo(t *testing.T) {
	clipped := text.Clip("a"+strings.Repeat("é", 100)+"z", 20)
	assert.True(t, utf8.ValidString(clipped))
	assert.Regexp(t, `^aé+\n\[… \d+ bytes left out …\]\né+z$`, clipped)
}

func TestEndsKeepsBothEndsHoweverTheStreamIsCut(t *testing.T) {
	stream := "HEAD" + strings.Repeat(".", 1000) + "the very end"
	for _, chunk := range []int{1, 7, 2000} {
		ends := &text.Ends{Limit: 16}
		for rest := stream; rest != ""; rest = rest[min(chunk, len(rest)):] {
			_, _ = ends.Write([]byte(rest[:min(chunk, len(rest))]))
		}
		assert.Equal(t, "HEAD\n[… 1000 bytes left out …]\nthe very end", ends.String())
	}
}

func TestFigures(t *testing.T) {
	assert.Equal(t, []string{"$0.00", "<$0.01", "$1.50"}, []string{text.Dollars(0), text.Dollars(0.001), text.Dollars(1.5)})
	for d, want := range map[time.Duration]string{400 * time.Millisecond: "0.4s", 185 * time.Second: "3m05s", 2 * time.Hour: "2h"} {
		assert.Equal(t, want, text.Duration(d))
	}
}

func TestMaskHidesCredentials(t *testing.T) {
	body := strings.Repeat("a1B2c3", 7)
	for _, s := range []string{
		"ghp_" + body, "ghp_\x1b[0m" + body, "github_pat_" + body, "sk-ant-api03-" + body, "sk_live_" + body, "xoxb-" + body, "npm_" + body, "AIza" + body,
		"eyJ" + body + "." + body + "." + body, "Authorization: Bearer " + body, "postgres://me:" + body + "@db/app",
		"https://hooks.slack.com/services/T0/B0/" + body, "AWS_SECRET_ACCESS_KEY=" + body, `{"password": "` + body + `"}`, "api_key: " + body,
		"LEOPOLD_WEBHOOK=https://ntfy.example/" + body,
		"-----BEGIN RSA PRIVATE KEY-----\n" + body + "\n-----END RSA PRIVATE KEY-----",
	} {
		masked := text.Mask("before " + s + " after")
		assert.NotContains(t, masked, "a1B2c3")
		assert.Regexp(t, `^before .*\[masked\].* after$`, masked)
		assert.Equal(t, masked, text.Mask(masked), "masking twice changes nothing")
	}
}

func TestMaskLeavesOrdinaryTextAlone(t *testing.T) {
	for _, s := range []string{
		"Rotate the login token: it expires daily", "task-management-system-overview", "TOKEN=$TOKEN make deploy",
		"https://example.com:8080/a@b", "password := readPassword()", "MAX_TOKEN=100000,", "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	} {
		assert.Equal(t, s, text.Mask(s))
	}
}
