package git_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/debug"
	"leopold/internal/git"
	"leopold/internal/git/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestACopyHasItsOwnSettingsAndEnvironment(t *testing.T) {
	base := git.Runner{Dir: gittest.New(t, "git config a.b file").Path, Env: os.Environ()}
	first := base.WithSettings("a.b=first").WithEnv("GIT_EDITOR=first")
	second := base.WithSettings("a.b=second").WithEnv("GIT_EDITOR=second")

	for want, runner := range map[string]git.Runner{"first": first, "second": second} {
		for _, question := range [][]string{{"config", "a.b"}, {"var", "GIT_EDITOR"}} {
			answer, err := runner.Text(t.Context(), question...)
			require.NoError(t, err)
			assert.Equal(t, want, answer)
		}
	}
}

func TestRecordsPassWholeInBothDirections(t *testing.T) {
	runner := git.Runner{Dir: gittest.New(t, "echo '*' > .gitignore").Path}
	files := []string{"two\nlines", "a space"}
	for range 2000 { // More than a pipe holds.
		files = append(files, strings.Repeat("x", 99))
	}

	ignored, err := runner.WithRecords(files).Records(t.Context(), "check-ignore", "-z", "--stdin")
	require.NoError(t, err)
	assert.Equal(t, files, ignored)
}

func TestTheLastRecordNeedsNoNUL(t *testing.T) {
	runner := git.Runner{Dir: gittest.New(t, "touch a; commit one; touch b; commit two").Path}
	subjects, err := runner.Records(t.Context(), "log", "-z", "--pretty=format:%s")
	require.NoError(t, err)
	assert.Equal(t, []string{"two", "one"}, subjects)
}

func TestAFailureNamesTheCommandAndIsToldFromANo(t *testing.T) {
	runner := git.Runner{Dir: gittest.New(t, "").Path}
	assert.True(t, git.SaidNo(runner.Run(t.Context(), "config", "no.such")))

	err := runner.Run(t.Context(), "cat-file", "blob", "nothing")
	require.ErrorContains(t, err, "git cat-file exited with status 128: ")
	require.ErrorContains(t, err, "nothing")
	assert.False(t, git.SaidNo(err))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, runner.Run(ended, "status"), context.Canceled)
}

func TestEachCallIsInTheDebugLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	t.Setenv("LEOPOLD_DEBUG", path)
	stop, err := debug.Start()
	require.NoError(t, err)
	defer stop()
	runner := git.Runner{Dir: gittest.New(t, "").Path}

	require.NoError(t, runner.Run(t.Context(), "remote", "add", "up", "https://me:swordfish@example.invalid/a b"))
	require.Error(t, runner.Run(t.Context(), "config", "no.such"))

	log, err := os.ReadFile(path)
	require.NoError(t, err)
	where := ` \(in ` + regexp.QuoteMeta(runner.Dir) + `, [\d.]+m?s\): `
	assert.Regexp(t, `git remote add up 'https://me:\[masked\]@example.invalid/a b'`+where+"ok\n", string(log))
	assert.Regexp(t, `git config no.such`+where+"git config exited with status 1\n", string(log))
}

func TestVersionsCompareByNumber(t *testing.T) {
	for version, want := range map[git.Version]bool{
		"2.37.9": true, "2.4.0": true, "1.99": true, "unknown": true,
		"2.38.0": false, "2.39.5 (Apple Git-154)": false, "2.100.1": false, "3.0.0": false,
	} {
		assert.Equal(t, want, version.Before(2, 38), version)
	}

	installed, err := git.Runner{}.Version(t.Context())
	require.NoError(t, err)
	assert.False(t, installed.Before(2, 0), installed)
}
