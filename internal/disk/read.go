package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Read returns the content of the file at path, or nil if there is no such file. An empty file is not nil.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// ReadJSON decodes a file that Leopold wrote. If there is no such file, it leaves value as it is.
func ReadJSON[T any](path string, value *T) error {
	data, err := Read(path)
	if err == nil && data != nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}

// List describes what is in a directory, in no order, and follows no symlink.
// It is quicker than os.ReadDir with a look at each entry, which goes down the whole path every time.
func List(dir string) ([]fs.FileInfo, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdir(-1)
}
