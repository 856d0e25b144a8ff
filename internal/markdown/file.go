// Package markdown reads the files of a brief as people save them, and outlines them line by line.
package markdown

import (
	"fmt"
	"io"
	"os"
)

// MaxSize is the most that one file of a brief may hold, in bytes.
const MaxSize = 4 << 20

// ErrTooBig is the refusal of a file over MaxSize.
var ErrTooBig = fmt.Errorf("the file is over the limit of %d MiB; move some of it elsewhere", MaxSize>>20)

// ReadFile returns the bytes of the file at path, and never reads far past MaxSize.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err // It names the operation and the path.
	}
	defer file.Close()

	source, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(source) > MaxSize {
		return nil, fmt.Errorf("%s: %w", path, ErrTooBig)
	}
	return source, nil
}
