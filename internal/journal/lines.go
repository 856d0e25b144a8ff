package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// lines is an append-only file with a JSON object on each line. Other processes may append to it too.
type lines struct {
	path, sparePath string
	// Each line goes to file and then to spare, which is nil if the log has none.
	file, spare *os.File
	// left is the file as this process left it. It is nil if that is not known.
	left fs.FileInfo
	// end and last are the size and final line that this process left, which spare it reading them back.
	end  int64
	last []byte
}

func newLines(p project.Project, file project.File) *lines {
	return &lines{path: p.Path(file), sparePath: sparePath(p, file)}
}

func (l *lines) open() (err error) {
	if l.file != nil {
		return nil
	}
	if l.file, err = os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644); err != nil {
		return err
	}

	// Earlier releases made the spare a second name of the log.
	if !disk.SameFile(l.path, l.sparePath) {
		l.spare, _ = os.OpenFile(l.sparePath, os.O_RDWR|os.O_APPEND, 0) // Outside a run there need be none.
	}
	return nil
}

func (l *lines) close() error {
	if l.file == nil {
		return nil
	}
	err := l.file.Close()
	if l.spare != nil {
		err = errors.Join(err, l.spare.Close())
	}
	*l = lines{path: l.path, sparePath: l.sparePath}
	return err
}

// append adds the line that next makes from the present last one. It never leaves half a line.
func (l *lines) append(next func(last []byte) ([]byte, error)) error {
	if err := l.open(); err != nil {
		return err
	}

	fd := int(l.file.Fd())
	if err := syscall.Flock(fd, syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", l.path, err)
	}
	defer syscall.Flock(fd, syscall.LOCK_UN) //nolint:errcheck // Closing the file unlocks it too.

	if err := l.catchUp(); err != nil {
		return err
	}
	line, err := next(l.last)
	if err != nil {
		return err
	}

	if _, err := l.file.Write(line); err != nil {
		return errors.Join(err, l.file.Truncate(l.end))
	}
	l.end += int64(len(line))
	l.last = line

	if l.left != nil {
		l.left, _ = l.file.Stat() // Without it the log is only compared with its spare once more.
	}
	if l.spare != nil {
		_, err = l.spare.Write(line)
	}
	return err
}

// catchUp finds the last line if someone else wrote it, and repairs one that a crash tore.
func (l *lines) catchUp() error {
	size, err := l.file.Seek(0, io.SeekEnd)
	if err != nil || size == l.end {
		return err
	}
	tail, err := lineBefore(l.file, size)
	if err != nil {
		return err
	}

	switch {
	case len(tail) == 0:
	case json.Valid(tail):
		_, err = l.file.WriteString("\n")
		size++
	default:
		size -= int64(len(tail))
		err = l.file.Truncate(size)
	}
	if err != nil {
		return err
	}

	l.end = size
	l.last, err = lineBefore(l.file, max(size-1, 0))
	return err
}

// lineBefore returns the bytes between end and the line feed before it.
func lineBefore(file *os.File, end int64) ([]byte, error) {
	for window := int64(4 << 10); ; window *= 4 {
		chunk := make([]byte, min(window, end))
		if _, err := file.ReadAt(chunk, end-int64(len(chunk))); err != nil {
			return nil, err
		}
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 || window >= end {
			return chunk[i+1:], nil
		}
	}
}

// readLines calls each with every whole line from offset on, and returns the offset after the last.
// The line is valid only during the call. A missing file has no lines.
func readLines(path string, offset int64, each func(line []byte)) (int64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}

	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 64<<10), 1<<30)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		line, _, whole := bytes.Cut(data, []byte("\n"))
		if !whole {
			return 0, nil, nil
		}
		return len(line) + 1, line, nil
	})

	for scanner.Scan() {
		offset += int64(len(scanner.Bytes())) + 1
		each(scanner.Bytes())
	}
	return offset, scanner.Err()
}
