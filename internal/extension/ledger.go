package extension

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"leopold/internal/disk"
)

// A ledger records what each installation found, so that removing it can leave just that.
// It is written before the first step, and exists only while something is installed.
type ledger struct {
	// Found has, for each extension that Leopold installed, the parts that were there already.
	Found map[string][]string `json:"found"`
	// Settings has settings.json as it was before each installation, oldest first. The makers' installers
	// write that file anew in their own layout, so only a copy can bring back the person's.
	Settings []snapshot `json:"settings"`
}

func (h host) ledgerFile() string { return filepath.Join(h.claudeDir, "leopold-extensions.json") }

func (h host) readLedger() (ledger, error) {
	var book ledger
	if err := readJSON(h.ledgerFile(), &book); err != nil {
		return ledger{}, fmt.Errorf("%w; delete the file, which only records what each installation found", err)
	}
	return book, nil
}

func (h host) writeLedger(book ledger) error {
	if len(book.Found) == 0 {
		return disk.Remove(h.ledgerFile())
	}
	return writePrivate(h.ledgerFile(), book) // Settings may hold keys.
}

func (l ledger) has(name string) bool {
	_, ok := l.Found[name]
	return ok
}

// with records an installation, unless it only mends one that is recorded.
func (l ledger) with(name string, found []string, was snapshot) ledger {
	if l.has(name) {
		return l
	}
	all := map[string][]string{name: found}
	maps.Copy(all, l.Found)
	return ledger{Found: all, Settings: append(slices.Clone(l.Settings), was)}
}

// closeEntry ends a removal: if the settings now say what they once said, they get those very bytes back.
func (h host) closeEntry(name string) error {
	book, err := h.readLedger()
	if err != nil {
		return err
	}
	now, err := h.snapshot()
	if err != nil {
		return err
	}
	for i, was := range slices.Backward(book.Settings) {
		if was.means(now) {
			if err := h.restore(was, now); err != nil {
				return err
			}
			book.Settings = slices.Delete(book.Settings, i, i+1)
			break
		}
	}
	delete(book.Found, name)
	return h.writeLedger(book)
}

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

// forceSettings puts the settings back. If they have come to say something else, that may be
// the person's own edit, so it is kept in a file whose name is returned.
func (h host) forceSettings(was snapshot) (aside string, err error) {
	now, err := h.snapshot()
	if err != nil {
		return "", err
	}
	if now != nil && !was.means(now) {
		aside = h.settingsFile() + time.Now().Format(".20060102-150405")
		if err := disk.Replace(aside, now, 0o600); err != nil {
			return "", err
		}
	}
	return aside, h.restore(was, now)
}

// means reports whether Claude Code would read the same from both.
func (s snapshot) means(other snapshot) bool {
	a, errA := s.content()
	b, errB := other.content()
	return errA == nil && errB == nil && reflect.DeepEqual(a, b)
}

// content leaves out the empty places that installers make or tidy away. Elsewhere, empty and absent can differ.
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

// writePrivate writes JSON that only its owner can read.
func writePrivate[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	// OpenViking expands $NAME in the text of its files, also inside a key. The escape means the same to JSON.
	return disk.Replace(path, append(bytes.ReplaceAll(data, []byte("$"), []byte(`\u0024`)), '\n'), 0o600)
}
