package debug_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/debug"
)

const key = "sk-ant-api03-abcdefghijklmnop"

// start turns the log on, and returns a function that reads its lines.
func start(t *testing.T, name string) (lines func() []string) {
	t.Helper()
	t.Setenv("LEOPOLD_DEBUG", name)
	stop, err := debug.Start()
	require.NoError(t, err)
	t.Cleanup(stop)

	return func() []string {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		return strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	}
}

// logged returns what the log shows of one frame.
func logged(t *testing.T, frame string) string {
	t.Helper()
	lines := start(t, filepath.Join(t.TempDir(), "log"))
	debug.Received("agent", []byte(frame))

	require.Len(t, lines(), 1)
	_, shown, _ := strings.Cut(lines()[0], "from agent: ")
	return shown
}

func TestEntriesAreAppendedPrivatelyWithTheirTimeAndProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte("earlier\n"), 0o644))
	lines := start(t, path)

	debug.Logf("two\nlines, \x1b[31m%s", key)
	debug.Sent("claude 7", []byte(`{"type":"user","n":1}`+"\n"))

	stamp := fmt.Sprintf(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\S+ \[%d\] `, os.Getpid())
	require.Len(t, lines(), 3)
	assert.Equal(t, "earlier", lines()[0])
	assert.Regexp(t, stamp+`two\\nlines, \[masked\]$`, lines()[1])
	assert.Regexp(t, stamp+`to claude 7: \{"type":"user","n":1\}$`, lines()[2])
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestCredentialsInAFrameAreMasked(t *testing.T) {
	for frame, want := range map[string]string{
		`{"text":"first\n` + key + `"}`:                    `{"text":"first\n[masked]"}`,
		`{"text":"sk-ant-\u001b[1mapi03-abcdefghijkl"}`:    `{"text":"[masked]"}`,
		`{"text":"{\"password\": \"swordfishes\"}"}`:       `{"text":"{\"password\": \"[masked]\"}"}`,
		`[{"api_key":"swordfishes","input_tokens":12345}]`: `[{"api_key":"[masked]","input_tokens":12345}]`,
		`{"LEOPOLD_WEBHOOK":"https://ntfy.example/topic"}`: `{"LEOPOLD_WEBHOOK":"[masked]"}`,
		`{"env":{"MINE":"plain"},"cwd":"/p"}`:              `{"env":{"MINE":"[masked]"},"cwd":"/p"}`,
		`{"headers":{"X-Mine":["plain"]}}`:                 `{"headers":{"X-Mine":["[masked]"]}}`,
		`{"` + key + `":true}`:                             `{"[masked]":true}`,
		`not JSON: ` + key:                                 `not JSON: [masked]`,
	} {
		assert.Equal(t, want, logged(t, frame), frame)
	}
}

func TestALongStringIsCutWithoutShowingPartOfACredential(t *testing.T) {
	const token = "ghp_ZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZ"
	for before := 32<<10 - 60; before < 32<<10; before += 7 {
		shown := logged(t, `{"text":"`+strings.Repeat(" ", before)+token+strings.Repeat(" more", 50)+`","type":"last"}`)
		assert.NotContains(t, shown, "Z")
		assert.Contains(t, shown, `bytes left out …]","type":"last"}`)
	}
}

func TestAHugeFrameTakesLittleRoom(t *testing.T) {
	image := func(size int) string { return `{"type":"image","data":"` + strings.Repeat("A", size) + `"}` }
	assert.JSONEq(t, `{"type":"image","data":"[… 1048576 bytes left out …]"}`, logged(t, image(1<<20)))
	assert.Equal(t, "[… 8388634 bytes left out …]", logged(t, image(8<<20)))
	assert.Less(t, len(logged(t, "["+strings.Repeat("123456789,", 50_000)+"0]")), 257<<10)
}

func TestAnotherWriterOfTheFileBreaksNoLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	lines := start(t, path)
	other, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer other.Close()

	frame := `["` + strings.Repeat("word ", 2000) + `"]`
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() { debug.Sent("agent", []byte(frame)) })
		writers.Go(func() { fmt.Fprintln(other, "to agent:", frame) })
	}
	writers.Wait()

	require.Len(t, lines(), 40)
	for _, line := range lines() {
		_, shown, _ := strings.Cut(line, "to agent: ")
		assert.Equal(t, frame, shown)
	}
}

func TestOnlyLeopoldsOwnChildrenGetThePathAndItIsAbsolute(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	start(t, "log")

	assert.Empty(t, os.Getenv("LEOPOLD_DEBUG"))
	assert.Equal(t, []string{"LEOPOLD_DEBUG=" + filepath.Join(dir, "log")}, debug.Env())
}

func TestAFileThatCannotServeIsRefusedWithTheReason(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "repo", ".git"), 0o755))
	require.NoError(t, os.Symlink("repo", filepath.Join(dir, "link")))
	t.Chdir(filepath.Join(dir, "repo"))

	for name, reason := range map[string]string{
		"1":              "is not a switch",
		"log":            "inside the repository",
		"../link/log":    "inside the repository",
		"../missing/log": "no such file or directory",
		"..":             "is a directory",
	} {
		t.Setenv("LEOPOLD_DEBUG", name)
		_, err := debug.Start()
		require.ErrorContains(t, err, reason)
		require.ErrorContains(t, err, "LEOPOLD_DEBUG="+name)
		assert.False(t, debug.On())
	}
	assert.NoFileExists(t, "log")

	start(t, ".git/log")
	assert.True(t, debug.On())
}

func TestAFrameCostsNothingWhileTheLogIsOff(t *testing.T) {
	frame := []byte(`{"type":"user"}`)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		debug.Sent("agent", frame)
		debug.Received("agent", frame)
	}))
	assert.Empty(t, debug.Env())
}

func FuzzAFrameStaysOneLineOfJSON(f *testing.F) {
	f.Add(`{"a":["b\n",1,null,{"env":{"c":"\u001b["}}]}`)
	f.Add("{\n\"a\":\r\"\xff\"}")
	f.Add("plain\ntext")
	f.Fuzz(func(t *testing.T, frame string) {
		shown := logged(t, frame)
		assert.NotContains(t, shown, "\r")
		assert.NotContains(t, shown, "\x1b")
		if json.Valid([]byte(frame)) {
			assert.True(t, json.Valid([]byte(shown)), shown)
		}
	})
}
