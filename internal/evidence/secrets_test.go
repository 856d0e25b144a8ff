package evidence_test

import (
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
