// Package git runs git. Every call that Leopold makes goes through a Runner, and so into the debug log.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"leopold/internal/debug"
	"leopold/internal/proc"
)

// A Runner says where and how git is run. The zero value runs it in the working directory, in Leopold's environment.
// Its methods return changed copies, so goroutines can share one that has no Stdin.
type Runner struct {
	Dir string
	// Env is the whole environment; nil inherits Leopold's.
	Env []string
	// Settings are entries of the form key=value that outrank all other configuration.
	Settings []string
	// Foreground keeps git on the person's terminal, where it or a hook may prompt.
	Foreground bool

	Stdin io.Reader
	// Stderr may be nil, and then a failure's error holds what git wrote there.
	Stderr io.Writer
}

// WithEnv adds entries to Env, which must not be nil.
func (r Runner) WithEnv(entries ...string) Runner {
	r.Env = slices.Concat(r.Env, entries)
	return r
}

// WithSettings adds to Settings.
func (r Runner) WithSettings(settings ...string) Runner {
	r.Settings = slices.Concat(r.Settings, settings)
	return r
}

// WithInput gives one call its input.
func (r Runner) WithInput(input string) Runner {
	r.Stdin = strings.NewReader(input)
	return r
}

// WithRecords gives one call its input as NUL-terminated records.
func (r Runner) WithRecords(records []string) Runner {
	var input bytes.Buffer
	for _, record := range records {
		input.WriteString(record)
		input.WriteByte(0)
	}
	r.Stdin = &input
	return r
}

// Stream runs git and writes its output to out. The first argument is git's command.
// If git ran and failed, the error is a *proc.ExitError.
func (r Runner) Stream(ctx context.Context, out io.Writer, args ...string) error {
	var options []string
	for _, setting := range r.Settings {
		options = append(options, "-c", setting)
	}

	began := time.Now()
	err := proc.Run(ctx, proc.Command{
		Name:       program(),
		Args:       append(options, args...),
		Dir:        r.Dir,
		Env:        r.Env,
		Foreground: r.Foreground,
		Stdin:      r.Stdin,
		Stdout:     out,
		Stderr:     r.Stderr,
	})
	if exit, ran := errors.AsType[*proc.ExitError](err); ran {
		exit.Name = "git " + args[0]
	} else if err != nil {
		err = fmt.Errorf("git %s: %w", args[0], err)
	}

	if debug.On() {
		r.log(args, time.Since(began), err)
	}
	return err
}

// Run runs git for its effect.
func (r Runner) Run(ctx context.Context, args ...string) error { return r.Stream(ctx, nil, args...) }

// Text returns git's output without its last line feed, also when git fails.
func (r Runner) Text(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.Stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// EachRecord visits the NUL-separated records of git's output without holding them all.
func (r Runner) EachRecord(ctx context.Context, visit func(record string), args ...string) error {
	records := &recordWriter{visit: visit}
	err := r.Stream(ctx, records, args...)

	// What follows the last NUL is a record too, unless git was cut short in the middle of it.
	if err == nil && len(records.partial) > 0 {
		visit(string(records.partial))
	}
	return err
}

// Records returns the NUL-separated records of git's output, also when git fails.
func (r Runner) Records(ctx context.Context, args ...string) ([]string, error) {
	var records []string
	err := r.EachRecord(ctx, func(record string) { records = append(records, record) }, args...)
	return records, err
}

// SaidNo reports whether git exited with status 1, which for many commands is an answer and not a fault.
func SaidNo(err error) bool {
	code, _ := proc.ExitCode(err)
	return code == 1
}

// A recordWriter visits each record as soon as its NUL is written.
type recordWriter struct {
	visit   func(record string)
	partial []byte
}

func (w *recordWriter) Write(p []byte) (int, error) {
	for piece := range bytes.SplitAfterSeq(p, []byte{0}) {
		w.partial = append(w.partial, piece...)
		if record, whole := bytes.CutSuffix(w.partial, []byte{0}); whole {
			w.visit(string(record))
			w.partial = w.partial[:0]
		}
	}
	return len(p), nil
}
