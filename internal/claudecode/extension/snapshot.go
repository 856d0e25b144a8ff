package extension

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"time"

	"leopold/internal/disk"
)

// A snapshot is the bytes of settings.json. It is nil when there is no such file.
type snapshot []byte

func (h host) snapshot() (snapshot, error) { return disk.Read(h.settingsFile()) }

func (h host) restore(was, now snapshot) error {
	switch {
	case was == nil:
		return disk.Remove(h.settingsFile())
	case now != nil && bytes.Equal(was, now):
		return nil
	default:
		return disk.Replace(h.settingsFile(), was, 0o600)
	}
}

// restoreSettings puts the settings back. If they have come to say something else, that may be
// the person's own edit, so it is kept in a file whose name is returned.
func (h host) restoreSettings(was snapshot) (aside string, err error) {
	now, err := h.snapshot()
	if err != nil {
		return "", fmt.Errorf("read the settings: %w", err)
	}

	if now != nil && !was.equivalent(now) {
		aside = h.settingsFile() + time.Now().Format(".20060102-150405")
		if err := disk.Replace(aside, now, 0o600); err != nil {
			return "", err
		}
	}
	return aside, h.restore(was, now)
}

// equivalent reports whether Claude Code would read the same from both.
func (s snapshot) equivalent(other snapshot) bool {
	a, errA := s.content()
	b, errB := other.content()
	return errA == nil && errB == nil && reflect.DeepEqual(a, b)
}

// content decodes the settings, less the empty lists and objects that installers add or remove in passing.
// Under any other key, empty and absent may mean different things.
func (s snapshot) content() (map[string]any, error) {
	content := map[string]any{}
	if data := bytes.TrimSpace(bytes.TrimPrefix(s, []byte(byteOrderMark))); len(data) > 0 {
		if err := json.Unmarshal(data, &content); err != nil {
			return nil, err
		}
	}

	for _, key := range []string{"hooks", "enabledPlugins", "extraKnownMarketplaces"} {
		members, _ := content[key].(map[string]any)
		maps.DeleteFunc(members, func(_ string, value any) bool { return reflect.DeepEqual(value, []any{}) })
		if len(members) == 0 {
			delete(content, key)
		}
	}
	return content, nil
}
