// Package brief reads what a person wrote in .leopold, and keeps the decisions and amendments that runs add to it.
package brief

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// A Brief is everything that a run is told, except the plan, which may change under it.
type Brief struct {
	Mission string `json:"mission"`
	Charter string `json:"charter"`
	// Guardrails is the prose of that file, without its settings and checks.
	Guardrails string   `json:"guardrails"`
	Checks     []string `json:"checks"`
	Settings   Settings `json:"settings"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Load reads the brief of p. A flag beats the environment, which beats GUARDRAILS.md. flags may be nil.
// The error names every problem, each with its file and line.
func Load(p project.Project, flags *Overrides, getenv func(string) string) (*Brief, error) {
	b := &Brief{Settings: Defaults()}
	var missionErr, charterErr error
	b.Mission, missionErr = readProse(p, project.Mission)
	b.Charter, charterErr = readProse(p, project.Charter)
	if missionErr == nil && strings.TrimSpace(b.Mission) == "" {
		missionErr = fmt.Errorf("%s:1: the mission is empty; say what is to be built and why", project.Mission.Name())
	}

	guardrailsErr := b.loadGuardrails(p)
	overrideErr := b.Settings.override(flags, getenv)
	if err := errors.Join(missionErr, charterErr, guardrailsErr, overrideErr); err != nil {
		return nil, err
	}

	b.Checks = distinct(b.Checks)
	return b, nil
}

// LoadPlan reads the plan of p. One that is missing, invalid or still the template is an error.
func LoadPlan(p project.Project) (*plan.Plan, error) {
	parsed, err := ReadPlan(p)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(parsed.Err(), CheckFilledIn(parsed)); err != nil {
		return nil, err
	}
	return parsed, nil
}

// ReadPlan reads the plan of p, whatever is wrong with it. Only one that is missing, unreadable or too big is an error.
func ReadPlan(p project.Project) (*plan.Plan, error) {
	source, err := read(p, project.Plan)
	if err != nil {
		return nil, err
	}
	return plan.Parse(project.Plan.Name(), source), nil
}

func (b *Brief) loadGuardrails(p project.Project) error {
	if !disk.Exists(p.Path(project.Guardrails)) {
		return checkNotMisnamed(p, project.Guardrails)
	}
	doc, _, err := readDocument(p, project.Guardrails)
	if err != nil {
		return err
	}
	return b.readGuardrails(project.Guardrails.Name(), doc)
}

// checkNotMisnamed refuses a file whose name differs from the given one only in case or by ".txt".
// A run would otherwise go ahead without the limits in it.
func checkNotMisnamed(p project.Project, file project.File) error {
	// A directory that cannot be listed is reported with the files that are required.
	entries, _ := os.ReadDir(p.Dir())
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimSuffix(entry.Name(), ".txt"), string(file)) {
			return fmt.Errorf("%s is not read; rename it to %s", project.File(entry.Name()).Name(), file)
		}
	}
	return nil
}

func readProse(p project.Project, file project.File) (string, error) {
	doc, source, err := readDocument(p, file)
	if err != nil {
		return "", err
	}
	return markdown.Decode(source), checkProseFilledIn(file.Name(), doc)
}

func readDocument(p project.Project, file project.File) (*markdown.Document, []byte, error) {
	source, err := read(p, file)
	if err != nil {
		return nil, nil, err
	}
	doc, err := markdown.Parse(source)
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%w", file.Name(), err)
	}
	return doc, source, nil
}

func read(p project.Project, file project.File) ([]byte, error) {
	source, err := markdown.ReadFile(p.Path(file))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing; `leopold init` writes one to fill in", file.Name())
	}
	if err != nil {
		return nil, fmt.Errorf("read the brief: %w", err)
	}
	return source, nil
}
