package extension

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

// A receipt records what each installation found, so that removing it can leave just that.
// It is written before the first step, and exists only while something is installed.
type receipt struct {
	// Found has, for each extension that Leopold installed, the parts that were there already.
	Found map[string][]string `json:"found"`
	// Settings has settings.json as it was before each installation, oldest first.
	// Only a copy can bring back an empty list that an installer has filled, or tell that there was no file.
	Settings []snapshot `json:"settings"`
}

func (h host) receiptFile() string { return filepath.Join(h.claudeDir, "leopold-extensions.json") }

func (h host) readReceipt() (receipt, error) {
	var record receipt
	if err := readJSON(h.receiptFile(), &record); err != nil {
		return receipt{}, fmt.Errorf("%w; delete the file, which only records what each installation found", err)
	}
	return record, nil
}

func (h host) writeReceipt(record receipt) error {
	if len(record.Found) == 0 {
		return disk.Remove(h.receiptFile())
	}
	return writePrivate(h.receiptFile(), record) // Settings may hold keys.
}

func (r receipt) has(name string) bool {
	_, ok := r.Found[name]
	return ok
}

// with returns the receipt with one more installation, unless that only repairs one that is recorded.
func (r receipt) with(name string, found []string, was snapshot) receipt {
	if r.has(name) {
		return r
	}
	all := map[string][]string{name: found}
	maps.Copy(all, r.Found)
	return receipt{Found: all, Settings: append(slices.Clone(r.Settings), was)}
}

// finishRemoval takes an extension out of the receipt. If the settings now mean the same as a copy in it,
// they are replaced by that copy, which has the person's own layout.
func (h host) finishRemoval(name string) error {
	record, err := h.readReceipt()
	if err != nil {
		return err
	}
	now, err := h.snapshot()
	if err != nil {
		return err
	}

	for i, was := range slices.Backward(record.Settings) {
		if was.equivalent(now) {
			if err := h.restore(was, now); err != nil {
				return err
			}
			record.Settings = slices.Delete(record.Settings, i, i+1)
			break
		}
	}

	delete(record.Found, name)
	return h.writeReceipt(record)
}
