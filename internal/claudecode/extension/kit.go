package extension

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/claudecode/install/settings"
)

// A part is a piece of an extension that is either there or not.
type part struct {
	// name completes "lacks ...", and stands for the part in the ledger.
	name    string
	present func() bool
	// traces, if set, takes the place of present in deciding whether there is anything to drop.
	traces func() bool
	// server marks a part that is missing only in that it is not running.
	server bool

	add, drop []Step
	// undo, if set, takes the place of drop after a failed installation.
	undo []Step
}

func (p part) remains() bool {
	if p.traces != nil {
		return p.traces()
	}
	return p.present()
}

// A kit is an extension's parts, in the order in which they are added.
type kit struct {
	host
	name    string
	version func() string
	parts   []part
}

func (k kit) status() Status {
	var lacks []string
	state := Ready
	for _, p := range k.parts {
		if !p.server && !p.present() {
			lacks = append(lacks, p.name)
		}
	}
	if len(lacks) > 0 {
		// Pieces that people set up for themselves, in their own way, are no fault.
		if book, _ := k.readLedger(); !book.has(k.name) {
			return Status{State: Absent}
		}
		return Status{State: Broken, Detail: "lacks " + strings.Join(lacks, " and ")}
	}
	if slices.ContainsFunc(k.parts, func(p part) bool { return p.server && !p.present() }) {
		state = Stopped
	}
	return Status{State: state, Version: k.version()}
}

// requireComplete is for the actions that need a whole installation.
func (k kit) requireComplete() error {
	if status := k.status(); status.State == Absent || status.State == Broken {
		return fmt.Errorf("%s is %s; run `leopold %[1]s install`", k.name, status)
	}
	return nil
}

func (k kit) findings() []Finding {
	var findings []Finding
	for _, p := range k.parts {
		problem, action := errors.New("missing"), "install"
		if p.server {
			problem, action = errors.New("not running"), "start"
		}
		if p.present() {
			problem = nil
		}
		findings = append(findings, finding(strings.TrimPrefix(p.name, "the "), problem, "leopold "+k.name+" "+action))
	}
	return findings
}

// open reads what install and remove build on.
func (k kit) open() (ledger, error) {
	if k.home == "" {
		return ledger{}, errors.New("HOME is not set, and the tools keep their files there")
	}
	file, err := settings.Load(k.claudeDir)
	if err == nil {
		err = file.Writable()
	}
	if err != nil {
		return ledger{}, err
	}
	return k.readLedger()
}

// install adds the parts that are missing, so it also mends and finishes.
func (k kit) install(c Change) (Change, error) {
	if k.requireComplete() == nil {
		return Change{Outcome: k.name + " is already installed."}, nil
	}
	if _, err := k.open(); err != nil {
		return c, err
	}
	var added []part
	var found []string
	for _, p := range k.parts {
		if p.present() {
			found = append(found, p.name)
		} else {
			added = append(added, p)
			c.Steps = append(c.Steps, p.add...)
		}
	}
	var before ledger
	var was snapshot
	c.begin = func() (err error) {
		if before, err = k.readLedger(); err != nil {
			return err
		}
		if was, err = k.snapshot(); err != nil {
			return err
		}
		return k.writeLedger(before.with(k.name, found, was))
	}
	c.undo = func(do func(Step) error) string { return k.undo(added, before, was, do) }
	return c.checked()
}

// undo goes on past failures, so that the settings are put back whatever else is not.
func (k kit) undo(added []part, before ledger, was snapshot, do func(Step) error) string {
	var failures []error
	for _, p := range slices.Backward(added) {
		steps := p.drop
		if p.undo != nil {
			steps = p.undo
		}
		if p.remains() {
			for _, step := range steps {
				failures = append(failures, do(step))
			}
		}
	}
	aside, err := k.forceSettings(was)
	if err = errors.Join(append(failures, err)...); err == nil {
		err = k.writeLedger(before)
	}
	if err != nil {
		return fmt.Sprintf("Not everything could be taken back; `leopold %s remove` tries again.\n%v", k.name, err)
	}
	left := "The installation was taken back, and Claude Code's settings are as they were."
	if aside != "" {
		left += " What had been written to them meanwhile is in " + aside + "."
	}
	return left
}

// remove drops the parts that Leopold added, or all the parts of a whole installation that someone else made.
func (k kit) remove(c Change) (Change, error) {
	if k.status().State == Absent {
		return Change{Outcome: k.name + " is not installed."}, nil
	}
	book, err := k.open()
	if err != nil {
		return c, err
	}
	for _, p := range slices.Backward(k.parts) {
		switch {
		case len(p.drop) == 0 || !p.remains():
		case slices.Contains(book.Found[k.name], p.name):
			c.Notes = append(c.Notes, "Keeps "+p.name+", which you had before.")
		default:
			c.Steps = append(c.Steps, p.drop...)
		}
	}
	c.Outcome = k.name + " is removed."
	c.commit = func() error { return k.closeEntry(k.name) }
	return c.checked()
}

func (k kit) update(c Change) (Change, error) {
	if err := k.requireComplete(); err != nil {
		return c, err
	}
	c.Outcome = k.name + " is up to date."
	return c.checked()
}
