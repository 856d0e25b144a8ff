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
	// name is shown after the word "lacks", and stands for the part in the receipt.
	name    string
	present func() bool
	// leftovers, if set, reports whether there is anything to drop. Otherwise present does.
	leftovers func() bool
	// server marks a part that is missing only in that it is not running.
	server bool

	add, drop []Step
	// undo, if set, takes the place of drop after a failed installation.
	undo []Step
}

// remains reports whether there is anything of the part to drop.
func (p part) remains() bool {
	if p.leftovers != nil {
		return p.leftovers()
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
	for _, p := range k.parts {
		if !p.server && !p.present() {
			lacks = append(lacks, p.name)
		}
	}
	if len(lacks) > 0 {
		// Pieces that people set up for themselves, in their own way, are no fault.
		if record, _ := k.readReceipt(); !record.has(k.name) {
			return Status{State: Absent}
		}
		return Status{State: Broken, Detail: "lacks " + strings.Join(lacks, " and ")}
	}

	state := Ready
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
		check := strings.TrimPrefix(p.name, "the ")
		switch {
		case p.present():
			findings = append(findings, Finding{Check: check, OK: true})
		case p.server:
			findings = append(findings, finding(check, errors.New("not running"), "leopold "+k.name+" start"))
		default:
			findings = append(findings, finding(check, errors.New("missing"), "leopold "+k.name+" install"))
		}
	}
	return findings
}

// open checks that the settings can be changed, and returns the receipt.
func (k kit) open() (receipt, error) {
	if k.home == "" {
		return receipt{}, errors.New("HOME is not set, and the tools keep their files there")
	}

	file, err := settings.Load(k.claudeDir)
	if err == nil {
		err = file.Writable()
	}
	if err != nil {
		return receipt{}, err
	}
	return k.readReceipt()
}

// install adds the parts that are missing, so it also repairs or completes an installation.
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

	var before receipt
	var was snapshot
	c.begin = func() (err error) {
		if before, err = k.readReceipt(); err != nil {
			return err
		}
		if was, err = k.snapshot(); err != nil {
			return err
		}
		return k.writeReceipt(before.with(k.name, found, was))
	}
	c.undo = func(do func(Step) error) string { return k.undo(added, before, was, do) }
	return k.keepingLayout(c).withNeedsChecked()
}

// keepingLayout returns c, made to end by giving the settings the layout that they had at its start.
// The makers' installers write the file anew in their own.
func (k kit) keepingLayout(c Change) Change {
	var was snapshot
	kept := c
	kept.begin = func() (err error) {
		if was, err = k.snapshot(); err != nil || c.begin == nil {
			return err
		}
		return c.begin()
	}
	kept.finish = func() error {
		now, err := k.snapshot()
		if err == nil && now != nil {
			err = k.restore(settings.Relayout(was, now), now)
		}
		if err != nil || c.finish == nil {
			return err
		}
		return c.finish()
	}
	return kept
}

// undo goes on past failures, so that the settings are put back whatever else is not.
func (k kit) undo(added []part, before receipt, was snapshot, do func(Step) error) string {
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

	aside, err := k.restoreSettings(was)
	if err = errors.Join(append(failures, err)...); err == nil {
		err = k.writeReceipt(before)
	}
	if err != nil {
		return fmt.Sprintf("Not everything could be taken back; `leopold %s remove` tries again.\n%v", k.name, err)
	}

	outcome := "The installation was taken back, and Claude Code's settings are as they were."
	if aside != "" {
		outcome += " What had been written to them meanwhile is in " + aside + "."
	}
	return outcome
}

// remove drops the parts that Leopold added, or all the parts of a whole installation that someone else made.
func (k kit) remove(c Change) (Change, error) {
	if k.status().State == Absent {
		return Change{Outcome: k.name + " is not installed."}, nil
	}
	record, err := k.open()
	if err != nil {
		return c, err
	}

	for _, p := range slices.Backward(k.parts) {
		switch {
		case len(p.drop) == 0 || !p.remains():
		case slices.Contains(record.Found[k.name], p.name):
			c.Notes = append(c.Notes, "Keeps "+p.name+", which you had before.")
		default:
			c.Steps = append(c.Steps, p.drop...)
		}
	}

	c.Outcome = k.name + " is removed."
	c.finish = func() error { return k.finishRemoval(k.name) }
	return k.keepingLayout(c).withNeedsChecked()
}

func (k kit) update(c Change) (Change, error) {
	if err := k.requireComplete(); err != nil {
		return c, err
	}
	c.Outcome = k.name + " is up to date."
	return k.keepingLayout(c).withNeedsChecked()
}
