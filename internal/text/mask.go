package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"leopold/internal/lazy"
)

const masked = "[masked]"

// A credential is a shape of secret. Its pattern's first group stays and the rest is masked.
// The pattern is compiled and tried only on text that holds one of the lower-case hints,
// which keeps both start-up and ordinary text cheap.
type credential struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func shape(pattern string, hints ...string) credential {
	return credential{hints, lazy.Regexp(pattern)}
}

// privateKey is the one shape that runs over several lines.
var privateKey = shape(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)`, "private key")

var credentials = []credential{
	privateKey,
	shape(`()(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})`,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"),
	shape(`()\b(?:sk-(?:ant-|proj-)[\w-]{8,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,})`,
		"sk-", "k_live_", "k_test_", "whsec_"),
	shape(`()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,})`, "akia", "asia", "aiza", "ya29."),
	shape(`()\b(?:xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|`+
		`(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|SG\.[\w-]{16,}\.[\w-]{16,})`,
		"xox", "xapp-", "npm_", "hf_", "pypi-", "sg."),
	shape(`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`, "eyj"),
	shape(`(hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/)[\w/-]+`, "hooks.slack.com", "/api/webhooks/"),
	shape(`(WEBHOOK(?:_URL)?=["']?)https?://[^\s"']+`, "webhook"),
	shape(`(://[^\s:/@]*:)[^\s/@]+(@)`, "://"),
	shape(`(?i)(\bbearer +|authorization["']?[:=] *["']?(?:basic|token) +)[\w.~+/=-]{16,}`, "bearer ", "authorization"),

	// NAME=value, as shells and dotenv files write it.
	shape(`([A-Z_]*(?:SECRET|TOKEN|PASSWORD|PASSWD|API_?KEY|ACCESS_KEY|PRIVATE_KEY)(?:_[A-Z]+)?=["']?)`+
		`[^\s"'$\[][^\s"']{5,}`,
		secretNames...),
	// In prose and code, only a quoted value or one with a digit counts.
	shape(`(?i)((?:secret|token|password|passwd|api[_-]?key|access[_-]key)["']? *[:=] *["'])[^\s"'$\[][^\s"']{7,}`,
		secretNames...),
	shape(`(?i)((?:secret|token|password|passwd|api[_-]?key|access[_-]key) *[:=] *)[a-z_+/-]*\d[\w+/=-]{7,}`,
		secretNames...),
}

var secretNames = []string{"secret", "token", "passw", "_key", "-key", "apikey", "accesskey"}

// mask hides the secret part of a match.
func (c credential) mask(match string) string {
	groups := c.pattern().FindStringSubmatch(match)
	if groups != nil && isTokenCount(groups[1], match[len(groups[1]):]) {
		return match
	}
	return c.pattern().ReplaceAllString(match, "${1}"+masked+"${2}")
}

// isTokenCount reports whether a name and its value are a count of tokens and no secret, as in MAX_TOKEN=100000.
func isTokenCount(name, value string) bool {
	return strings.Contains(strings.ToLower(name), "token") && strings.Trim(value, "0123456789_,.;") == ""
}

// Safe makes text from anywhere fit to show. It masks last, since a colour code can split a credential.
func Safe(s string) string { return Mask(Plain(s)) }

// Mask replaces credential-shaped strings in s.
func Mask(s string) string {
	if strings.Contains(s, "\x1b") {
		s = ansi.Strip(s) // A colour code could split a credential in two.
	}
	lower := strings.ToLower(s)
	for _, c := range credentials {
		if slices.ContainsFunc(c.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			s = c.pattern().ReplaceAllStringFunc(s, c.mask)
		}
	}
	return s
}
