package evidence

import (
	"maps"
	"net/url"
	"strings"
	"unicode"

	"github.com/joho/godotenv"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

const (
	envNames = ".env .env.* .env-* *.env .envrc .dev.vars"
	// shortestSecret is the length below which a value would be found by chance.
	shortestSecret = 6
)

// parseEnv returns the variables of a dotenv file as they are written, with no $NAME expanded.
func parseEnv(source []byte) map[string]string {
	const dollar = "\uf8ff" // The parser cannot be told not to expand, and a password may hold a $.
	content := strings.ReplaceAll(markdown.Decode(source), "$", dollar)

	variables, err := godotenv.Unmarshal(content)
	if err != nil {
		// Other programs pass over a line that they cannot read, so the rest are in use.
		variables = map[string]string{}
		for line := range strings.Lines(content) {
			readable, _ := godotenv.Unmarshal(line)
			maps.Copy(variables, readable)
		}
	}

	for name, value := range variables {
		variables[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return variables
}

var (
	secretName = lazy.Regexp(`(?i)secret|token|passw|passphrase|credential|apikey|webhook|` +
		`(?:^|_)(?:key|pass|pwd|pw|salt|pepper|auth|dsn|pat)(?:$|_\d|_base)`)
	// settingName matches a name that is about a secret, or is meant to be seen.
	settingName = lazy.Regexp(`(?i)public|publishable|_(?:id|name|file|path|dir|host|region|type|header|ttl|` +
		`expiry|expires(?:_in)?|length|alg(?:orithm)?|prefix|model|version|sha|commit|bucket|address|user(?:name)?)$`)
	// notAValue matches a reference to another variable, a path, an amount, or what asks to be filled in.
	notAValue = lazy.Regexp(`(?i)^(?:\$\{.*|\$\(.*|\$[A-Z_]+|[~.]*/[\w.-]+/[\w./-]*\.\w+|\.+/.*|` +
		`\d{1,9}[a-z]{0,2}|<.*>|(?:\w+[_-])?your[_ -].*|.*(?:xxxx|\.\.\.|\*\*\*).*|-----.*-----)$`)
	// randomRun matches a stretch as long as only generated keys have.
	randomRun = lazy.Regexp(`[A-Za-z0-9+]{20,}`)
)

// commonWords are what placeholders and the defaults of local services are made of.
const commonWords = "a access admin api app auth change changeit changeme db default dev development disabled do " +
	"dummy enabled example fake false guest here in insecure jwt key live local localhost long me minioadmin mongo " +
	"my mysql none not null pass password placeholder please postgres prod production random redis replace root " +
	"sample secret session sk some string super supersecret test testing this to todo token true use user value " +
	"very"

// A mention is a text that gives a secret away: the value, and what must stand around it if it is a plain word.
type mention struct{ before, value, after string }

// secretsIn returns how a variable's value would be known elsewhere, if it is a secret.
func secretsIn(name, value string) []mention {
	if lines := linesOf(strings.ReplaceAll(value, `\n`, "\n")); len(lines) > 1 {
		// A key of several lines is known by any one of them, however its line breaks are written.
		var found []mention
		for _, line := range lines {
			if looksGenerated(line) && !isPlaceholder(line) && !strings.Contains(name, "PUBLIC") {
				found = append(found, mention{value: strings.TrimSpace(line)})
			}
		}
		return found
	}

	value = strings.TrimSpace(value)
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		return secretsInURL(name, value)
	}

	switch {
	case isPlaceholder(value):
		return nil
	case text.Mask(value) != value && !strings.Contains(name, "PUBLIC"):
		return []mention{{value: value}}
	case settingName().MatchString(name):
		return nil
	case secretName().MatchString(name) && isWord(value):
		var found []mention
		for _, separator := range []string{"=", `="`, "='", ": "} {
			found = append(found, mention{before: name + separator, value: value})
		}
		return found
	case secretName().MatchString(name) || looksGenerated(value):
		return []mention{{value: value}}
	default:
		return nil
	}
}

// userInfo matches a URL's user and password, as they are written.
var userInfo = lazy.Regexp(`(://[^\s:/@]*:)([^\s/]+)@`)

func secretsInURL(name, address string) []mention {
	if match := userInfo().FindStringSubmatch(address); match != nil {
		switch password := match[2]; {
		case isPlaceholder(password):
			return nil
		case isWord(password):
			return []mention{{before: match[1], value: password, after: "@"}}
		default:
			return []mention{{value: password}}
		}
	}

	// A webhook has its secret in its path, and other addresses in their query.
	_, rest, _ := strings.Cut(address, "://")
	_, rest, _ = strings.Cut(rest, "/")
	hasSecret := text.Mask(address) != address || secretName().MatchString(name) && looksGenerated(address)
	if hasSecret && len(rest) > 0 && !strings.Contains(name, "PUBLIC") {
		return []mention{{value: address}}
	}
	return nil
}

func isPlaceholder(value string) bool {
	if len(value) < shortestSecret || strings.Contains(value, "\x00") || notAValue().MatchString(value) {
		return true
	}

	const fewDigits = 3 // As in password123.
	if digits := len(value) - len(strings.Map(dropDigit, value)); digits > fewDigits {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !isAmong(word, commonWords) {
			return false
		}
	}
	return true
}

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

// plainWord matches a value that ordinary code or prose could hold by chance.
var plainWord = lazy.Regexp(`^(?:[A-Za-z][a-z]{0,11}(?:[_-][a-z]{1,8})?|[A-Z_]{1,12})$`)

func isWord(value string) bool { return plainWord().MatchString(value) }

// looksGenerated reports whether a value has a long stretch of mixed letters and digits.
func looksGenerated(value string) bool {
	for _, run := range randomRun().FindAllString(value, -1) {
		if strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
			return true
		}
	}
	return false
}
