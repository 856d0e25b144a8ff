// Package debug writes the log that LEOPOLD_DEBUG asks for: each git call and each frame to or from an agent.
//
// Callers pass what they have, unmasked and of any size. While the log is off, a call does nothing.
package debug

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
	"leopold/internal/text"
)

const variable = "LEOPOLD_DEBUG"

const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// logFile is nil while the log is off.
var logFile atomic.Pointer[os.File]

// Start opens the file that LEOPOLD_DEBUG names, if it names one, and logs until stop is called.
//
// It takes the variable out of the environment, even if it fails. Otherwise a worker or a check
// that runs Leopold would write a log too, and with a relative path would leave it in the project.
func Start() (stop func(), err error) {
	name := os.Getenv(variable)
	if name == "" {
		return func() {}, nil
	}
	_ = os.Unsetenv(variable) // It cannot fail for this name.

	if stop, err = StartAt(name); err != nil {
		return nil, fmt.Errorf("%s=%s: %w; name a file such as /tmp/leopold.log", variable, name, err)
	}
	return stop, nil
}

// StartAt logs to the named file until stop is called.
func StartAt(name string) (stop func(), err error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	logFile.Store(file)
	return func() {
		logFile.Store(nil)
		file.Close()
	}, nil
}

func open(name string) (*os.File, error) {
	if _, err := strconv.ParseBool(name); err == nil {
		return nil, errors.New("it takes a path, and is not a switch")
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if inCheckout(path) {
		return nil, errors.New("a log inside the repository would count as a worker's change")
	}

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := makePrivate(file); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// inCheckout reports whether path is among the files of the repository around the working directory.
func inCheckout(path string) bool {
	p, _ := project.Find(".") // Top is set whenever there is a repository, also one without a brief.
	path = disk.Resolve(path)
	return p.Top != "" && disk.Within(p.Top, path) && !disk.Within(p.CommonDir, path)
}

// makePrivate covers a file that was there already. A device, such as a terminal, keeps its mode.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return file.Chmod(0o600)
}

// On reports whether the log is being written. Ask it before work that only the log needs.
func On() bool { return logFile.Load() != nil }

// Path returns the file of the log, which is "" while the log is off.
func Path() string {
	if file := logFile.Load(); file != nil {
		return file.Name()
	}
	return ""
}

// Env returns the entries that make another Leopold, started by this one, write to the same log.
func Env() []string {
	if !On() {
		return nil
	}
	return []string{variable + "=" + Path()}
}

// Logf logs one line.
func Logf(format string, args ...any) {
	if On() {
		write(clean(fmt.Sprintf(format, args...)))
	}
}

// Sent logs a frame of JSON that goes to an agent. The peer tells one process from another, as in "claude 4711".
func Sent(peer string, frame []byte) {
	if On() {
		write("to " + peer + ": " + cleanFrame(frame))
	}
}

// Received is Sent for a frame that comes from an agent. Do not pass it the pieces of a streamed reply:
// a credential that is split over several frames cannot be recognised.
func Received(peer string, frame []byte) {
	if On() {
		write("from " + peer + ": " + cleanFrame(frame))
	}
}

// write appends a masked entry in one system call, so that the lines of several processes do not mix.
func write(entry string) {
	file := logFile.Load()
	if file == nil {
		return
	}

	entry = strings.ReplaceAll(text.Clip(entry, entryLimit), "\n", `\n`)
	// A full disk costs lines of the log, and must not cost the run.
	_, _ = fmt.Fprintf(file, "%s [%d] %s\n", time.Now().Format(timeLayout), os.Getpid(), entry)
}
