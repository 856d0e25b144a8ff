package evidence

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/workspace"
)

// This file finds the secrets in ignored files that are not dotenv files. A leak is red, with no appeal, so it takes
// only what plainly is one: ignored caches, logs and data are full of hashes that ordinary work may repeat.

const (
	// keyFileNames are those of files that are there to hold secrets, as are all in keyDirectories.
	keyFileNames = "*.key *.pem *.p8 *.secret *.token id_rsa id_ecdsa id_ed25519 *credential* *secret* *password* " +
		"*api?key* *apikey* token token.* .token *service?account* *serviceaccount* .npmrc .pypirc .netrc .pgpass " +
		".vault?pass* *kubeconfig* auth.json"
	keyDirectories = "secrets .secrets credentials"
	// settingsFileNames are those of files that may have a secret among their settings.
	settingsFileNames = "*.json *.yml *.yaml *.toml *.ini *.cfg *.cnf *.conf *.properties *.xml *.config *.tfvars " +
		"*.tfstate .*rc config *config*.* *settings*.* *.local.* *.local env.* .env*"
	// In these languages a value without quotation marks is an expression.
	codeSuffixes = slashLanguages + " .py .rb .ex .exs .lua .tfvars"

	maxKeyFile = 64 << 10
	// mostKeyFiles bounds the files that are read, and mostInKeyFile the secrets taken from each.
	mostKeyFiles  = 200
	mostInKeyFile = 100
)

func isKeyFile(file string) bool {
	return matchesAny(strings.ToLower(file), keyFileNames) || isAmong(path.Base(path.Dir(file)), keyDirectories)
}

// keyFilesAmong returns the files to read: those that are there for secrets first, and then the nearest to the top.
func keyFilesAmong(ignored map[string]workspace.IgnoredFile) []string {
	const deepest = 1000
	rank := map[string]int{}
	var files []string
	for file, state := range ignored {
		switch {
		case state.Size > maxKeyFile || matchesAny(file, envNames) || matchesAny(file, "*.pub *.md *.log *lock*"):
			continue
		case isKeyFile(file):
			rank[file] = strings.Count(file, "/")
		case matchesAny(strings.ToLower(file), settingsFileNames):
			rank[file] = strings.Count(file, "/") + deepest
		default:
			continue
		}
		files = append(files, file)
	}

	slices.SortFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b)) })
	return files[:min(len(files), mostKeyFiles)]
}

var (
	privateKey = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END`)
	// setting matches a name and its value in JSON, YAML, TOML, INI, XML, a .netrc and most code.
	setting = lazy.Regexp(`(?:([\w.-]+)["'\]]*[ \t]*(?:=>|[:=>])|["']([\w.-]+)["'],|\b(password) )[ \t]*` +
		`("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'<>,;{}()\[\]]+)`)
	// surelySecretName leaves out the bare "key" and "token" that data uses for other things.
	surelySecretName = lazy.Regexp(`(?:secret|passw(?:or)?d|passphrase|apikey|authtoken|(?:^|_)(?:pass|pwd|auth)|` +
		`(?:api|access|secret|private|license|master|signing|encryption)_key(?:_base)?|(?:^|_)token)$`)
	pageToken = lazy.Regexp(`(?:page|next|continuation|sync|csrf)_?token`)
	wordStart = lazy.Regexp(`([a-z\d])([A-Z])`)
	loginURL  = lazy.Regexp(`\w+://[^\s:/@"']*:[^\s/"']+@[\w.-]+`)
	// bareKey matches a line that is only a key, or the line of a .pgpass.
	bareKey = lazy.Regexp(`^(?:([\w+/.~-]+=*)|(?:[^:\s]+:){4}(\S+))$`)
)

// secretsInKeyFile returns the secrets in the content of one of the files that keyFilesAmong chooses.
func secretsInKeyFile(file string, source []byte) (found []secret) {
	add := func(name string, mentions ...mention) {
		for _, m := range mentions {
			if s := m.of(name, file); len(found) < mostInKeyFile && !slices.ContainsFunc(found, s.hasSameText) {
				found = append(found, s)
			}
		}
	}

	content := markdown.Decode(source)
	if strings.Contains(content, "\x00") {
		return nil
	}
	for _, key := range privateKey().FindAllStringSubmatch(content, -1) {
		add("", slices.DeleteFunc(secretsIn("KEY", key[1]+"\nEND"), isCommonToAllKeys)...)
	}
	for _, address := range loginURL().FindAllString(content, -1) {
		add("", secretsInURL("", address)...)
	}

	for _, match := range setting().FindAllStringSubmatch(content, -1) {
		name := cmp.Or(match[1], match[2], match[3])
		value, isQuoted := unquote(match[4])
		if (isQuoted || !isAmong(path.Ext(file), codeSuffixes)) && isSecretSetting(file, name, value) {
			add(name, mention{value: value})
		}
	}

	// The lines of a certificate or a public key are no secret.
	if isKeyFile(file) && !strings.Contains(content, "-----BEGIN ") {
		lines := linesOf(content)
		for _, line := range lines {
			if value := bareSecret(line, len(lines) == 1); value != "" {
				add("", mention{value: value})
			}
		}
	}
	return found
}

// isCommonToAllKeys knows the lines with which OpenSSH begins every key of one type.
func isCommonToAllKeys(m mention) bool { return strings.HasPrefix(m.value, "b3BlbnNzaC1rZXkt") }

func unquote(written string) (value string, isQuoted bool) {
	if value, err := strconv.Unquote(written); err == nil {
		return value, true
	}
	value = strings.Trim(written, `"'`)
	return value, value != written
}

func isSecretSetting(file, name, value string) bool {
	name = strings.ToLower(wordStart().ReplaceAllString(name, "${1}_${2}"))
	name = strings.NewReplacer("-", "_", ".", "_").Replace(name)

	switch {
	case !couldBeSecret(value) || strings.Contains(value, "://") || settingName().MatchString(name):
		return false
	case surelySecretName().MatchString(name) && !pageToken().MatchString(name):
		// A token without a digit is the name of one, or of a method.
		return strings.ContainsFunc(value, unicode.IsDigit) || strings.Contains(name, "pass") && !isName(value)
	default:
		return isKeyFile(file) && looksGenerated(value) && !strings.Contains(name, "cert")
	}
}

// bareSecret returns the secret that a line is, or "". One that is alone in its file may have been typed.
func bareSecret(line string, isAlone bool) string {
	match := bareKey().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return ""
	}

	value := cmp.Or(match[1], match[2])
	typed := (isAlone || match[2] != "") && !isName(value)
	if couldBeSecret(value) && (typed || looksGenerated(value)) {
		return value
	}
	return ""
}

func couldBeSecret(value string) bool {
	return !isPlaceholder(value) && !strings.ContainsFunc(value, unicode.IsSpace)
}

// identifier matches what names a variable or a file, and so may well appear in code.
var identifier = lazy.Regexp(`^(?:[A-Z_]+|[a-z_./]+|[a-z]+(?:[A-Z][a-z]+)+)$`)

func isName(value string) bool { return isWord(value) || identifier().MatchString(value) }
