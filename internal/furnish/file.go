package furnish

import (
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	// sniffed is how much of a file shows whether it is text.
	sniffed = 8000
	// longestSearched is the size above which a file is not searched for paths.
	longestSearched = 16 << 20
)

// IsText reports whether data is text, by git's test.
func IsText(data []byte) bool { return bytes.IndexByte(data[:min(len(data), sniffed)], 0) < 0 }

// IsTextFile reports whether a file can be read, and is text of no great length.
func IsTextFile(name string) bool {
	content, _ := readText(name)
	return content != nil
}

// File returns the redirected content of a file, or nil if the redirect does not change it.
func (r Redirect) File(name string) ([]byte, error) {
	if r.from == "" {
		return nil, nil
	}

	content, err := readText(name)
	if redirected := r.Text(content); !bytes.Equal(redirected, content) {
		return redirected, err
	}
	return nil, err
}

// readText returns nil for a file that is too long or not text, and reads as little of it as it can.
func readText(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	head := make([]byte, sniffed)
	n, err := io.ReadFull(file, head)
	switch {
	case !IsText(head[:n]):
		return nil, nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return head[:n], nil
	case err != nil:
		return nil, err
	}

	info, err := file.Stat()
	if err != nil || info.Size() > longestSearched {
		return nil, err
	}
	content := bytes.NewBuffer(head)
	content.Grow(int(info.Size()))
	if _, err := content.ReadFrom(file); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}
