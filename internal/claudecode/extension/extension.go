// Package extension manages other makers' tools for Claude Code, through those makers' own installers.
//
// An extension describes itself as a list of parts. Its status, its doctor and what install and
// remove will do all follow from which parts are there. Nothing runs until a Change is applied.
package extension

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
)

// An Extension is one tool that Leopold can put into Claude Code and take out again.
type Extension interface {
	Name() string
	// About says in a few words what the tool gives.
	About() string
	// Options are what Install can be told. Set their values before calling it.
	Options() []*Option
	// Status starts no process.
	Status() Status

	// Install, Update and Remove only plan a change. An error means that it cannot be made as things stand.
	Install() (Change, error)
	Update() (Change, error)
	Remove() (Change, error)

	// Doctor examines an extension that is installed, and may take some seconds.
	Doctor(ctx context.Context) []Finding
}

// A Service is an Extension with a server of its own.
type Service interface {
	Extension
	Start() (Change, error)
	Stop() (Change, error)
}

// All returns the extensions, as they are for this process's user and environment.
func All() []Extension {
	h := thisHost()
	return []Extension{newSerena(h), newGstack(h), newOvmem(h)}
}

// WorkerEnv returns the variables that make the tools fit for a session that nobody watches.
// They do not depend on what Leopold installed, since a project can bring the same tools along.
func WorkerEnv() []string {
	return []string{
		// This tells gstack that a program runs the session: its skills take the recommended choice and ask nothing.
		"OPENCLAW_SESSION=1",
		"OPENVIKING_AUTO_CAPTURE=false",
		// Recall with either of these two creates a session in the store, even while capture is off.
		"OPENVIKING_RECALL_QUERY_EXPANSION=off",
		"OPENVIKING_RECALL_DEDUP_TURNS=0",
		// Compression starts another Claude Code for each prompt, outside the run's budget.
		"OPENVIKING_RECALL_COMPRESS=off",
	}
}

// A State says how much of an extension is there.
type State int

// The states of an extension.
const (
	Absent  State = iota
	Broken        // Leopold installed it, or began to, and a part is missing
	Stopped       // all is there, but its server is not running
	Ready
)

// A Status is an extension's state, with what a person would want to know about it.
type Status struct {
	State           State
	Version, Detail string
}

func (s Status) String() string {
	line := "installed"
	switch s.State {
	case Absent:
		line = "not installed"
	case Broken:
		line = "incomplete"
	case Stopped, Ready:
		line = strings.TrimSpace(line + " " + s.Version)
	}

	if s.Detail != "" {
		line += ", " + s.Detail
	}
	return line
}

// A Finding is the outcome of one of a doctor's checks.
type Finding struct {
	Check  string
	OK     bool
	Detail string
	// Remedy is what to do when the check failed.
	Remedy string
}

func finding(check string, err error, remedy string) Finding {
	if err != nil {
		return Finding{Check: check, Detail: err.Error(), Remedy: remedy}
	}
	return Finding{Check: check, OK: true}
}

// An Option is a value that an installation takes.
type Option struct {
	Name, Help string
	// Variable names the environment variable that gave Value, if it is set.
	Variable string
	Value    string
	// A Secret is never taken as an argument, where other users could see it, and never shown.
	Secret bool
}

// option returns an option whose value is that of its environment variable, or else fallback.
func option(extension, name, fallback, help string) *Option {
	variable := strings.ToUpper(strings.ReplaceAll("LEOPOLD_"+extension+"_"+name, "-", "_"))
	value := cmp.Or(strings.TrimSpace(os.Getenv(variable)), fallback)
	return &Option{Name: name, Help: help, Variable: variable, Value: value}
}

// An UnansweredError is an Install that can go ahead once a person has been asked for some options.
type UnansweredError struct {
	Options []*Option
	reason  string
}

func (e *UnansweredError) Error() string { return e.reason }

// resolveSource makes a source that is a local path absolute, and leaves a URL alone.
func resolveSource(source *Option) (string, error) {
	if source.Value == "" || strings.HasPrefix(source.Value, "-") {
		return "", fmt.Errorf("--%s must be a URL or a directory, not %q", source.Name, source.Value)
	}
	if _, err := os.Stat(source.Value); err == nil {
		return absolute(source.Value), nil
	}
	return source.Value, nil
}
