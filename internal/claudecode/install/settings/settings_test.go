package settings_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/claudecode/install/settings"
)

// A tool is an installer, whose hooks are the commands that start with its name.
type tool string

func (name tool) owns(hook settings.Hook) bool { return strings.HasPrefix(hook.Command, string(name)) }

func (name tool) hooks() []settings.Hook {
	return []settings.Hook{
		{Event: "Stop", Command: string(name) + " stop && true", Timeout: time.Hour},
		{Event: "PreToolUse", Matcher: "*", Command: string(name) + " guard"},
	}
}

func (name tool) install(f *settings.File) { f.Set(name.owns, name.hooks()...) }
func (name tool) remove(f *settings.File)  { f.Remove(name.owns) }

const one, other tool = "one", "other"

func dirWith(t *testing.T, content string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "settings.json"), []byte(content), 0o644))
	return dir
}

func edit(t *testing.T, dir string, changes ...func(*settings.File)) {
	t.Helper()
	for _, change := range changes {
		f, err := settings.Load(dir)
		require.NoError(t, err)
		change(f)
		require.NoError(t, f.Save())
	}
}

func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		found[entry.Name()] = string(data)
	}
	return found
}

var asPeopleHaveThem = []string{
	"", " \n", "{}", "{ }\n", "{\n}\n", "\uFEFF", "\uFEFF{\r\n\t\"model\": \"opus\"\r\n}\r\n",
	`{"model":"opus"}`, `{"hooks":null}`, `{"hooks": {}, "model": "opus"}`, "{\n  \"hooks\": {\n  }\n}\n",
	`{"hooks": {"Stop": [ ], "PreToolUse": null}}`, `{"hooks": {"Notification": []}}`, `{"hooks":1,"hooks":{}}`,
	`{"hooks": {"Stop": [{"hooks": []}, {"hooks": [{"type": "prompt", "prompt": "one"}]} , 7 ]} , "n": 1.50, "s": "\u00e9"}`,
	"{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}\n        ]\n    }\n}",
}

func FuzzRemovingGivesBackEveryByte(f *testing.F) {
	for _, content := range asPeopleHaveThem {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		dir := dirWith(t, content)
		if loaded, err := settings.Load(dir); err != nil || len(loaded.Remove(one.owns))+len(loaded.Remove(other.owns)) > 0 {
			require.NotContains(t, asPeopleHaveThem, content)
			return
		}
		for _, removals := range [][]func(*settings.File){{one.remove, other.remove}, {other.remove, one.remove}} {
			edit(t, dir, one.install, other.install, func(f *settings.File) {
				assert.Subset(t, f.Hooks(), append(one.hooks(), other.hooks()...))
				one.install(f)
				assert.False(t, f.Changed(), "installing again changes nothing")
			})
			edit(t, dir, removals...)
			require.Equal(t, map[string]string{"settings.json": content}, files(t, dir))
		}
	})
}

func TestAFileThatWasMadeForTheHooksGoesWithThem(t *testing.T) {
	dir := t.TempDir()
	edit(t, dir, one.install, other.install, one.remove, other.remove)
	assert.Empty(t, files(t, dir))
}

func TestSettingsAddedSinceAreKept(t *testing.T) {
	dir := t.TempDir()
	edit(t, dir, one.install)
	content := strings.Replace(files(t, dir)["settings.json"], "{", "{\n  \"model\": \"opus\",", 1)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "settings.json"), []byte(content), 0o600))

	edit(t, dir, one.remove)
	assert.Equal(t, map[string]string{"settings.json": "{\n  \"model\": \"opus\"\n}\n"}, files(t, dir))
}

func TestHooksAreWrittenInTheFilesOwnLayout(t *testing.T) {
	dir := dirWith(t, "{\r\n\t\"model\": \"opus\"\r\n}\r\n")
	edit(t, dir, func(f *settings.File) { f.Set(one.owns, one.hooks()[0]) })

	want, err := json.MarshalIndent(json.RawMessage(
		`{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"one stop AND true","timeout":3600}]}]}}`), "", "\t")
	require.NoError(t, err)
	assert.Equal(t, strings.NewReplacer("\n", "\r\n", "AND", "&&").Replace(string(want)+"\n"), files(t, dir)["settings.json"])
}

func TestSetReplacesStaleAndDoubledHooksAndSparesTheirNeighbours(t *testing.T) {
	dir := dirWith(t, `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"one old"},{"type":"command","command":"mine"}]}],
		"PreToolUse":[{"matcher":"*","hooks":[{"type":"command","command":"one guard"},{"type":"command","command":"one guard"}]}]}}`)
	edit(t, dir, one.install, func(f *settings.File) {
		assert.Equal(t, append([]settings.Hook{{Event: "Stop", Command: "mine"}}, one.hooks()...), f.Hooks())
	})
}

func TestALinkAndItsTargetsModeStay(t *testing.T) {
	target, dir := filepath.Join(dirWith(t, "{}"), "settings.json"), t.TempDir()
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, os.Symlink(target, filepath.Join(dir, "settings.json")))
	edit(t, dir, one.install)

	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
	assert.Contains(t, files(t, filepath.Dir(target))["settings.json"], "one guard")

	require.NoError(t, os.Remove(target))
	_, err = settings.Load(dir)
	assert.ErrorContains(t, err, "which does not exist")
}

func TestUnreadableSettingsAreNamedWithTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"model\": \"op":             "settings.json:2: not valid JSON",
		"{\n\n// mine\n}":                "settings.json:3: not valid JSON, which has no comments",
		"\xff\xfe{\x00}\x00":             "settings.json:1: not saved as UTF-8",
		"{\"a\": 1,\n}":                  "settings.json:2: not valid JSON",
		"[]":                             "settings.json:1: the settings must be a JSON object",
		"{\n\"hooks\": []}":              `settings.json:2: "hooks" must be an object`,
		"{\"hooks\": {\n\"Stop\": {} }}": "settings.json:2: the Stop hooks must be a list",
	} {
		_, err := settings.Load(dirWith(t, content))
		assert.ErrorContains(t, err, want)
	}
}

func TestAnotherWritersChangeIsNotOverwritten(t *testing.T) {
	dir := dirWith(t, `{"model":"opus"}`)
	f, err := settings.Load(dir)
	require.NoError(t, err)
	one.install(f)
	require.NoError(t, os.WriteFile(f.Path, []byte(`{"model":"haiku"}`), 0o644))

	require.ErrorContains(t, f.Save(), "changed meanwhile")
	assert.JSONEq(t, `{"model":"haiku"}`, files(t, dir)["settings.json"])
}

func TestAnEmptyObjectKeepsItsLineEnds(t *testing.T) {
	dir := dirWith(t, "{}\r\n")
	edit(t, dir, one.install)
	assert.NotRegexp(t, `[^\r]\n`, files(t, dir)["settings.json"])
}

func TestProtectedSettingsAreLeftAlone(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("no mode protects a file from root")
	}
	for _, protected := range []string{"settings.json", "."} {
		dir := dirWith(t, "{}")
		require.NoError(t, os.Chmod(filepath.Join(dir, protected), 0o500))
		t.Cleanup(func() { assert.NoError(t, os.Chmod(dir, 0o700)) })
		f, err := settings.Load(dir)
		require.NoError(t, err)
		one.install(f)

		require.ErrorIs(t, f.Save(), settings.ErrReadOnly)
		assert.Equal(t, map[string]string{"settings.json": "{}"}, files(t, dir))
	}
}
