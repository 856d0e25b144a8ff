package evidence_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/evidence"
)

const password = "walnut-heron-8820-brook"

func (f fixture) secrets() *evidence.Secrets {
	secrets, err := evidence.LoadSecrets(f.T.Context(), f.repo)
	require.NoError(f.T, err)
	return secrets
}

func (f fixture) leaks(secrets *evidence.Secrets, script string) []string {
	from := f.after("")
	leaks, err := secrets.Leaks(f.T.Context(), f.repo, from, f.after(script))
	require.NoError(f.T, err)

	var described []string
	for _, leak := range leaks {
		described = append(described, leak.String())
	}
	return described
}

func TestALeakIsNamedAndNotQuoted(t *testing.T) {
	f := newFixture(t, `printf '.env*\n!.env.example\nnode_modules\n' > .gitignore; echo '*.lock -diff' > .gitattributes
		mkdir -p apps/web node_modules/x; printf 'PORT=3000\nDB_PASSWORD=`+password+`\n' > apps/web/.env.local
		echo TOKEN=of-some-package-1234 > node_modules/x/.env; mkfifo .env; seq 9 > notes`)
	secrets := f.secrets()

	assert.Equal(t, []string{
		".env.example:2 has the value of DB_PASSWORD from apps/web/.env.local",
		`a "b".lock:1 has the value of DB_PASSWORD from apps/web/.env.local`,
		"notes:10 has the value of DB_PASSWORD from apps/web/.env.local",
	}, f.leaks(secrets, `cp apps/web/.env.local .env.example; cp node_modules/x/.env theirs
		echo '++ `+password+`' | tee -a notes > 'a "b".lock'`))

	assert.Empty(t, f.leaks(secrets, "echo more >> notes; mv notes moved; cp apps/web/.env.local .env.test"),
		"a line from before, and an ignored file")
}

func TestWhatHEADHadAtTheLaunchIsNoSecret(t *testing.T) {
	f := newFixture(t, `echo .env > .gitignore; echo 'A_TOKEN=shared-with-all-1234' | tee .env > compose.yml; commit
		echo B_TOKEN=`+password+` >> .env`)
	secrets := f.secrets()

	assert.Equal(t, []string{"copy:2 has the value of B_TOKEN from .env"}, f.leaks(secrets, "cp .env copy; commit"))
	assert.Equal(t, "shared-with-all-1234 [masked]", secrets.Redact("shared-with-all-1234 "+password))
}

func TestASecretDoesNotSurviveInAnOutput(t *testing.T) {
	output := evidence.NewOutput(checkout)
	output.Secrets = newFixture(t, "echo .env > .gitignore; echo KEY="+password+" > .env").secrets()
	for _, piece := range []string{"FAIL: login with ", password[:9], "\x1b[0m", password[9:], "\n"} {
		_, _ = io.WriteString(output, piece)
	}

	assert.Equal(t, "FAIL: login with [masked]\n", output.Excerpt())
	assert.Equal(t, []string{"FAIL: login with [masked]"}, output.Failures())
}

// The labels are a model's.
func TestWhichValuesAreSecrets(t *testing.T) {
	const random = "q7Zp2Lm9Xc4Vb8Nk1Hs6Td3R"
	secrets := map[string]string{
		"DB_PASSWORD=" + password:                            "DB_PASSWORD=[masked]",
		`export API_KEY="ab$CD12#efg" # ours`:                `export API_KEY="[masked]" # ours`,
		"SMTP_PASS='hunter22'":                               "SMTP_PASS='[masked]'",
		"ADMIN_PASSWORD=swordfish":                           "ADMIN_PASSWORD=[masked]",
		"ALGOLIA=" + random:                                  "ALGOLIA=[masked]",
		"STRIPE=sk_test_" + "4eC39Hq1yjWD":                   "STRIPE=[masked]",
		"DATABASE_URL=postgres://app:s3%40cr3t9@localhost/a": "DATABASE_URL=postgres://app:[masked]@localhost/a",
		"REDIS_URL=redis://:marmalade@cache:6379":            "REDIS_URL=redis://:[masked]@cache:6379",
		"ALERT_WEBHOOK=https://chat.test/hooks/1" + random:   "ALERT_WEBHOOK=[masked]",
		"SIGNING=\"first\nAA" + random + "\nlast\"":          "SIGNING=\"first\n[masked]\nlast\"",
	}
	settings := []string{
		"PORT=3000", "NODE_ENV=development", "API_URL=http://localhost:3000/api", "LOG_LEVEL=debug",
		"AUTH_URL=https://login.example.com/oauth/token", "TEST_DB=postgres://postgres:postgres@localhost/shop",
		"POSTGRES_PASSWORD=postgres", "JWT_SECRET=change-me-in-production", "OPENAI_API_KEY=your-key-here",
		"SESSION_SECRET=dev-secret-123", "MAX_TOKENS=100000", "TOKEN_TTL=fifteen-minutes", "EMPTY_TOKEN=",
		"NEXT_PUBLIC_MAPS_KEY=Z" + strings.ToLower(random), "GOOGLE_CREDENTIALS=./keys/service.json",
		"APP_NAME=The Corner Shop", "OTHER_TOKEN=${API_KEY}", "MODEL=large-model-20250514", "swordfish for dinner",
	}

	file := strings.Join(settings[:len(settings)-1], "\n")
	for line := range secrets {
		file += "\n" + line
	}
	f := newFixture(t, "echo .env > .gitignore; cat > .env <<'END'\n"+file+"\nEND")
	found := f.secrets()

	for line, want := range secrets {
		assert.Equal(t, want, found.Redact(line))
	}
	for _, line := range settings {
		assert.Equal(t, line, found.Redact(line))
	}
}

func TestAnEnvFileAsPeopleSaveIt(t *testing.T) {
	for _, written := range []string{
		`\357\273\277TOKEN=%s\r\n`,
		`source other.sh\nmy-name=x\nOPEN="no end\nTOKEN=%s`,
		`# a comment\n\n  TOKEN = "%s"  \n`,
	} {
		f := newFixture(t, "echo .env > .gitignore; printf '"+written+"' "+password+" > .env")
		assert.Equal(t, "[masked]", f.secrets().Redact(password), written)
	}
}

func TestASecretThatIsGivenLaterCountsOnceTheFilesAreReread(t *testing.T) {
	f := newFixture(t, "echo .env > .gitignore; commit")
	secrets := f.secrets()

	for _, script := range []string{"echo DB_PASSWORD=" + password + " > .env", "rm .env"} {
		f.Sh(script)
		require.NoError(t, secrets.Reread(t.Context()))
		assert.Equal(t, "[masked]", secrets.Redact(password), script)
	}
}

func TestAKeyThatArrivesDuringATurnCountsButNotAPasswordThatAWorkerMadeUp(t *testing.T) {
	const key = "q7Zp2Lm9Xc4V" + "b8Nk1Hs6Td3R"
	f := newFixture(t, "echo .env > .gitignore; commit")
	secrets := f.secrets()

	f.after(`printf 'MAPS_KEY=` + key + `\nDB_PASSWORD=shop_dev1\nDB_URL=postgres://shop:shop_dev2@db/shop' > .env`)
	require.NoError(t, secrets.NoticeKeys(t.Context(), f.repo.Checkout()))
	assert.Equal(t, "[masked] shop_dev1 shop_dev2", secrets.Redact(key+" shop_dev1 shop_dev2"))
}

// The labels are a model's.
func TestWhichValuesInOtherIgnoredFilesAreSecrets(t *testing.T) {
	const random = "q7Zp2Lm9Xc4Vb8Nk1Hs6Td3R"
	const begin, end = "-----BEGIN PRIVATE " + "KEY-----", "-----END PRIVATE KEY-----"
	// In each, the @ is replaced by a value of its own.
	secrets := map[string]string{
		"config/master.key":        "@",
		"credentials.json":         `{"installed":{"client_id":"1-` + random + `","client_secret":"@"}}`,
		".npmrc":                   "registry=https://r.example/\n//r.example/:_authToken=@",
		".pypirc":                  "[pypi]\nusername = __token__\npassword = @",
		".netrc":                   "machine r.example login me password @",
		".pgpass":                  "localhost:5432:shop:me:@",
		"tls/server.pem":           begin + "\n@\n" + end,
		"gcp.json":                 `{"private_key": "` + begin + `\n@\n` + end + `\n"}`,
		"secrets/db":               "@",
		"config/secrets.yml":       "production:\n  stripe: @",
		"config/database.yml":      "url: postgres://shop:@@db.example/shop",
		"prod.tfvars":              `db_password = "@"`,
		"appsettings.Local.json":   `{"Mail": {"ApiKey": "@"}}`,
		"local_settings.py":        "SECRET_KEY = '@'",
		"wp-config.php":            "define('DB_PASSWORD', '@');",
		"settings.xml":             "<server><password>@</password></server>",
		"local.properties":         "signing.storePassword=@",
		"deploy/kubeconfig.yaml":   "    client-key-data: @==",
		".claude/mcp.local.json":   `{"env": {"GITHUB_TOKEN": "@"}}`,
		"service-account-dev.json": `{"refresh_token": "@"}`,
	}
	ordinary := map[string]string{
		"tls/ca.pem":          "-----BEGIN CERTIFICATE-----\n@\n-----END CERTIFICATE-----",
		"id_rsa.pub":          "ssh-rsa @ me",
		"secret.json":         `{"project_id": "@", "token_uri": "https://oauth.example/token"}`,
		"cache/page.json":     `{"key": "@", "sha": "@", "nextPageToken": "@"}`,
		"package-lock.json":   `{"js-token": "@"}`,
		"data/rows.csv":       "token\n@",
		"dev.tfvars":          `image = "@"`,
		"my_settings.py":      "PASSWORD = read@\nTOKEN = os.environ['API_TOKEN_NAME']",
		"config.local.yml":    "password: changeme\nauth: client_secret_basic\ndb_password: DB_PASSWORD_FILE",
		"secrets/.gitkeep":    "placeholder",
		"node_modules/a.key":  "@",
		"notes-on-secrets.md": "@",
	}

	f := newFixture(t, "echo '*' > .git/info/exclude")
	values := map[string]string{}
	for _, files := range []map[string]string{secrets, ordinary} {
		for file, content := range files {
			values[file] = fmt.Sprintf("%s%03d", random[1:], len(values))
			files[file] = strings.ReplaceAll(strings.ReplaceAll(content, "@", values[file]),
				values[file]+values[file], values[file]+"@")
			f.Sh(fmt.Sprintf("mkdir -p $(dirname %s); cat > %[1]s <<'END'\n%s\nEND", file, files[file]))
		}
	}
	found := f.secrets()

	for file, content := range secrets {
		redacted := found.Redact(content)
		assert.NotContains(t, redacted, values[file], file)
		assert.Equal(t, 1, strings.Count(redacted, "[masked]"), file)
	}
	for file, content := range ordinary {
		assert.Equal(t, content, found.Redact(content), file)
	}
}

func TestAKeyThatHasNoNameIsNamedByItsFile(t *testing.T) {
	f := newFixture(t, "echo '*.key' > .gitignore; echo "+password+" > master.key")
	assert.Equal(t, []string{"conf.py:1 has a secret from master.key"}, f.leaks(f.secrets(), "cp master.key conf.py"))
}
