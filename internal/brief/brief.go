// Package brief reads what a person wrote in .leopold, and keeps the decisions and amendments that runs add to it.
package brief

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/evidence"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// A Brief is everything that a run is told, except the plan, which may change under it.
type Brief struct {
	Mission string `json:"mission"`
	// Charter is the project's and the person's own, of which either may be missing.
	Charter string `json:"charter"`
	// Guardrails is the prose of that file, without its settings and checks.
	Guardrails string   `json:"guardrails"`
	Checks     []string `json:"checks"`
	// FinalChecks run only when the plan is done.
	FinalChecks []string `json:"final_checks,omitempty"`
	// Allowed are the beginnings of the commands that workers may run although the lock would deny them.
	Allowed []string `json:"allowed,omitempty"`
	// Writable are the paths that commands may also write in the sandbox.
	Writable []WritablePath `json:"writable,omitempty"`
	// DoneMeans is the part of the mission that says when it is met, if it has one.
	DoneMeans string   `json:"done_means,omitempty"`
	Settings  Settings `json:"settings"`
	Warnings  []string `json:"warnings,omitempty"`

	// checkLines has the line of GUARDRAILS.md on which each check stands.
	checkLines map[string]int
}

// Load reads the brief of p, of which every file is optional.
// A flag beats the environment, which beats GUARDRAILS.md. flags may be nil.
// The error names every problem, each with its file and line.
func Load(p project.Project, flags *Overrides, getenv func(string) string) (*Brief, error) {
	b := &Brief{Settings: Defaults()}
	missionErr := b.loadMission(p)
	charterErr := b.loadCharter(p, getenv)
	guardrailsErr := b.loadGuardrails(p)
	overrideErr := b.Settings.override(flags, getenv)
	if err := errors.Join(missionErr, charterErr, guardrailsErr, overrideErr); err != nil {
		return nil, err
	}

	b.Checks = distinct(b.Checks)
	b.FinalChecks = distinct(b.FinalChecks)
	b.Allowed = distinct(b.Allowed)
	b.DoneMeans = doneMeans(b.Mission)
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
	source, err := markdown.ReadFile(p.Path(project.Plan))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing; `leopold init` writes one to fill in", project.Plan.Name())
	}
	if err != nil {
		return nil, fmt.Errorf("read the brief: %w", err)
	}
	return plan.Parse(project.Plan.Name(), source), nil
}

func (b *Brief) loadMission(p project.Project) (err error) {
	b.Mission, err = readProse(p, project.Mission)
	if err == nil && strings.TrimSpace(b.Mission) == "" && disk.Exists(p.Path(project.Mission)) {
		return fmt.Errorf("%s:1: the mission is empty; say what is to be built and why, or delete the file",
			project.Mission.Name())
	}
	return err
}

// loadGuardrails reads the mission's guardrails and then the project's, so that the project's settings win.
// With neither, it has what `leopold init` would write, so that a plan alone is tested and confined too.
func (b *Brief) loadGuardrails(p project.Project) error {
	if !disk.Exists(p.Path(project.MissionGuardrails)) && !disk.Exists(p.Path(project.Guardrails)) {
		b.Settings.Sandbox = SandboxAuto
		b.Checks = slices.DeleteFunc(DetectChecks(p, p.Root), func(check string) bool {
			_, program := evidence.MissingProgram(p.Root, []string{check})
			return program != ""
		})
	}

	missionErr := b.loadGuardrailsFile(p, project.MissionGuardrails)
	missionProse := b.Guardrails
	b.Guardrails = ""

	projectErr := b.loadGuardrailsFile(p, project.Guardrails)
	b.Guardrails = strings.TrimSpace(b.Guardrails + "\n\n" + missionProse)
	return errors.Join(missionErr, projectErr)
}

func (b *Brief) loadGuardrailsFile(p project.Project, file project.File) error {
	if !disk.Exists(p.Path(file)) {
		return checkNotMisnamed(p, file)
	}
	doc, _, err := readDocument(p.Path(file), file.Name())
	if err != nil {
		return err
	}
	return b.readGuardrails(file.Name(), doc)
}

// checkNotMisnamed refuses a file whose name differs from the given one only in case or by ".txt".
// A run would otherwise go ahead without what it says.
func checkNotMisnamed(p project.Project, file project.File) error {
	// A directory that cannot be listed is reported with the plan.
	entries, _ := os.ReadDir(p.Dir())
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimSuffix(entry.Name(), ".txt"), string(file)) {
			return fmt.Errorf("%s is not read; rename it to %s", project.File(entry.Name()).Name(), file)
		}
	}
	return nil
}

// readProse returns the text of a file of the brief, or nothing if there is no such file.
func readProse(p project.Project, file project.File) (string, error) {
	if !disk.Exists(p.Path(file)) {
		return "", checkNotMisnamed(p, file)
	}
	return readProseAt(p.Path(file), file.Name())
}

// readProseAt reads the file at path, which messages call name.
func readProseAt(path, name string) (string, error) {
	doc, source, err := readDocument(path, name)
	if err != nil {
		return "", err
	}
	return markdown.Decode(source), checkProseFilledIn(name, doc)
}

func readDocument(path, name string) (*markdown.Document, []byte, error) {
	source, err := markdown.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("read the brief: %w", err)
	}
	doc, err := markdown.Parse(source)
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%w", name, err)
	}
	return doc, source, nil
}
