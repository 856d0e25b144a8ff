package risk_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/risk"
)

func TestItemsAreRatedByWordStems(t *testing.T) {
	for text, want := range map[string]risk.Rating{
		"Add the payments migration":           {Effort: agent.Max, Critical: true, Sensitive: true},
		"Migrating the old rows":               {Effort: agent.Max, Critical: true},
		"Fix authentication":                   {Effort: agent.Max, Critical: true, Sensitive: true},
		"DROP TABLE users":                     {Effort: agent.Max, Critical: true},
		"Fix a typo in the billing page":       {Effort: agent.Max, Critical: true, Sensitive: true},
		"Rotate the API keys":                  {Effort: agent.High, Critical: true, Sensitive: true},
		"Support OAuth2":                       {Effort: agent.High, Critical: true, Sensitive: true},
		"Call refreshToken less often":         {Effort: agent.High, Critical: true, Sensitive: true},
		"Stop deleting drafts":                 {Effort: agent.High, Critical: true},
		"Load .env.local":                      {Effort: agent.Medium, Sensitive: true},
		"Renaming the docs":                    {Effort: agent.Low},
		"Show the author's name":               {Effort: agent.Medium},
		"Write design.md for the tokenizer":    {Effort: agent.Medium},
		"Run it in Docker and strip the input": {Effort: agent.Medium},
		"Draw the schematic with a signal":     {Effort: agent.Medium},
		"":                                     {Effort: agent.Medium},
	} {
		assert.Equal(t, want, risk.Rate(text, ""), text)
	}
}

// The labels are a model's. Where it hesitated, the item is not trivial: too little effort costs more than too much.
func TestEffortIsLowOnlyWhereAllOfAnItemIsTrivial(t *testing.T) {
	items, err := os.ReadFile("testdata/trivial.tsv")
	require.NoError(t, err)

	for line := range strings.Lines(string(items)) {
		label, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		text = strings.ReplaceAll(text, `\n`, "\n")
		assert.Equal(t, label == "trivial", risk.Rate(text, "").Effort == agent.Low, text)
	}
}

func TestACautiousCharterRaisesOrdinaryItemsOnly(t *testing.T) {
	for _, charter := range []string{"This is high-risk work.", "The app handles money.", "It handles PII."} {
		assert.Equal(t, risk.Rating{Effort: agent.High}, risk.Rate("Add a button", charter))
		assert.Equal(t, agent.Low, risk.Rate("Fix a typo", charter).Effort)
	}
}

func TestSensitivePaths(t *testing.T) {
	for path, want := range map[string]bool{
		"src/auth/index.ts": true, "app/UserSessions.java": true, "JWTParser.go": true, "api/sign_in.rb": true,
		".env": true, "web/.env.production": true, ".envrc": true, "internal/authmiddleware.go": true, "passwordreset.py": true,
		"design.md": false, "AUTHORS": false, "signal.go": false, "docs/accessibility.md": false, "app.environment.ts": false,
	} {
		assert.Equal(t, want, risk.SensitivePaths([]string{"README.md", path}), path)
	}
}
