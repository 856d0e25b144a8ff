package workspace

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	withSecrets = `printf '%s\n' .env lib/ node_modules/ > .gitignore; commit
		mkdir -p lib node_modules/a; echo SECRET > .env; echo SECRET > lib/old; echo SECRET > node_modules/a/old
		touch -t 202001010000 node_modules/a/old`
	allObjects = "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'"
)

func newPrivateFixture(t *testing.T) fixture {
	f := newFixture(t, withSecrets)
	_, err := f.repo.MarkPrivate(t.Context(), nil)
	require.NoError(t, err)
	return f
}

func TestAPrivateFileStaysOutWhateverBecomesOfTheIgnoreRules(t *testing.T) {
	f := newPrivateFixture(t)
	f.checkpoint()

	f.Sh(": > .gitignore; echo MORE >> .env; echo 1 > lib/new; echo 2 > node_modules/a/new")
	f.Sh("touch -t 209901010000 node_modules/a/new")
	for _, process := range []fixture{f, open(f.Dir)} {
		assert.Equal(t, ".gitignore= lib/new=1 node_modules/a/new=2", process.list(process.checkpoint().Tree))
	}
	assert.NotContains(t, f.Sh(allObjects), "SECRET")

	survey := f.survey()
	assert.Equal(t, []string{".env", "lib/old"}, slices.Sorted(maps.Keys(survey.Files)))
	assert.Equal(t, []string{"node_modules"}, survey.BuildOutput)
}

func TestAPrivateFileStaysOutUntilItIsCommitted(t *testing.T) {
	f := newPrivateFixture(t)

	assert.Equal(t, ".gitignore=", f.list(f.after(": > .gitignore; git add -A")))
	assert.Equal(t, ".gitignore=", f.list(f.checkpoint().Tree))
	assert.Equal(t, ".env=SECRET .gitignore=", f.list(f.after("git reset -q; git add .env; git commit -qm mine")))
}

func TestAPrivateFileStaysOutOfALanesCheckpoints(t *testing.T) {
	f := newPrivateFixture(t)
	lane := f.lane(1, f.checkpoint().Tree)

	assert.Equal(t, ".gitignore=", lane.list(lane.after("echo SECRET > .env; : > .gitignore")))
	assert.NotContains(t, f.Sh(allObjects), "SECRET")
}

func TestAFileThatThePersonMakesLaterCanBePrivateToo(t *testing.T) {
	f := newPrivateFixture(t)
	f.Sh("echo SECRET > lib/later")
	require.NoError(t, f.repo.AddPrivate([]string{"lib/later"}))

	assert.Equal(t, ".gitignore=", f.list(f.after(": > .gitignore")))
}
