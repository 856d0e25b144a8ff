package workspace

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f fixture) survey() Survey {
	f.T.Helper()
	survey, err := f.w.SurveyIgnored(f.T.Context())
	require.NoError(f.T, err)
	return survey
}

func TestASurveyTellsIgnoredFilesFromBuildOutput(t *testing.T) {
	f := newFixture(t, `
		printf '%s\n' '.env*' node_modules 'dist/*' '!dist/.keep' data/ env/ clone/ .leopold '*.pyc' tool > .gitignore
		touch tool.go; printf '\177ELF' > tool; chmod +x tool
		mkdir -p packages/build/node_modules/a dist data/deep/__pycache__ env/lib clone new
		touch packages/build/index.js dist/.keep data/tracked; git add -f data/tracked; commit
		touch .env .env.test new/.env new/source packages/build/.env packages/build/node_modules/a/index.js
		touch dist/app.js data/deep/rows data/deep/__pycache__/x env/pyvenv.cfg env/lib/x.py x.pyc .leopold/PLAN.md
		ln -s rows data/deep/link; mkfifo data/deep/pipe; git init -q clone; touch clone/file`)

	survey := f.survey()
	assert.Equal(t,
		[]string{".env", ".env.test", "data/deep/link", "data/deep/rows", "new/.env", "packages/build/.env"},
		slices.Sorted(maps.Keys(survey.Files)))
	assert.Equal(t,
		[]string{"data/deep/__pycache__", "dist/app.js", "env", "packages/build/node_modules", "tool", "x.pyc"},
		survey.BuildOutput)
	assert.Equal(t, []string{"clone"}, survey.Unlisted)
}

func TestAStampChangesWithItsFileAndOnlyThen(t *testing.T) {
	f := newFixture(t, "echo .env > .gitignore; echo A=1 > .env; touch -t 202001010000 .env")

	for script, changes := range map[string]bool{
		"cat .env; touch other":            false,
		"echo B=2 >> .env":                 true,
		"chmod +x .env":                    true,
		"cp -p .env copy; mv -f copy .env": true,
	} {
		before := f.survey().Files[".env"]
		f.Sh(script)
		assert.Equal(t, changes, f.survey().Files[".env"] != before, script)
	}
}

func TestACrowdedDirectoryIsNamedAndNotListed(t *testing.T) {
	f := newFixture(t, "mkdir store; touch store/a store/b")

	nearlyFull := &listing{workspace: f.w, files: make([]string, Crowded-2)}
	assert.True(t, nearlyFull.add("store", true))
	assert.False(t, nearlyFull.add("store", true))
}
