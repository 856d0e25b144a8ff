package extension

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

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
