package extension

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"leopold/internal/disk"
)

const byteOrderMark = "\uFEFF"

// readJSON is disk.ReadJSON for a file that a person may edit.
// It accepts a byte order mark, and names the line of a mistake.
func readJSON[T any](path string, value *T) error {
	data, err := disk.Read(path)
	if data == nil || err != nil {
		return err
	}

	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	err = json.Unmarshal(data, value)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON: %w", path, 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// writePrivate writes JSON that only its owner can read.
func writePrivate[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}

	// OpenViking expands $NAME in the text of its files, also inside a key. The escape means the same to JSON.
	return disk.Replace(path, append(bytes.ReplaceAll(data, []byte("$"), []byte(`\u0024`)), '\n'), 0o600)
}
