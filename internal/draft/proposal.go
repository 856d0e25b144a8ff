package draft

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/launch"
	"leopold/internal/markdown"
	"leopold/internal/project"
)

// files are some of a brief's files, with what they hold.
type files map[project.File]string

// A Proposal is a whole brief in a scratch directory: its new files, and links to those that the project keeps.
type Proposal struct {
	// Drafted says that a model wrote it.
	Drafted bool
	// Notes say how it differs from its source.
	Notes []string

	request Request
	staged  project.Project
	// written are the new files as they were before any edit.
	written files
}

// stage returns a proposal of the new files. The caller discards it.
func stage(r Request, kept []project.File, written files) (*Proposal, error) {
	root, err := os.MkdirTemp("", "leopold-draft-")
	if err != nil {
		return nil, fmt.Errorf("make a directory for the draft: %w", err)
	}
	p := &Proposal{request: r, staged: project.Project{Root: root}, written: written}

	errs := []error{os.Mkdir(p.staged.Dir(), 0o700)}
	for _, file := range kept {
		errs = append(errs, os.Symlink(r.Project.Path(file), p.staged.Path(file)))
	}
	for file, content := range written {
		errs = append(errs, os.WriteFile(p.staged.Path(file), []byte(content), 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		p.discard()
		return nil, fmt.Errorf("write the draft: %w", err)
	}
	return p, nil
}

func (p *Proposal) discard() {
	if p != nil {
		_ = os.RemoveAll(p.staged.Root) // The system clears its temporary directory in the end.
	}
}

// Preview reads the proposal as its run would, with the person's edits. The error says why it could not run.
func (p *Proposal) Preview() (*launch.Launch, error) {
	if !disk.Exists(p.Path(project.Plan)) {
		return nil, fmt.Errorf("%s is gone", project.Plan.Name())
	}
	return launch.ReadProposed(p.request.Project, p.staged, p.request.Options)
}

// Path returns where the person can edit a file of the proposal.
func (p *Proposal) Path(file project.File) string {
	if _, own := p.written[file]; own {
		return p.staged.Path(file)
	}
	return p.request.Project.Path(file)
}

// GuardrailsFile returns the file that has the proposal's own checks and limits, or else the project's.
func (p *Proposal) GuardrailsFile() project.File {
	if _, own := p.written[project.MissionGuardrails]; own {
		return project.MissionGuardrails
	}
	return project.Guardrails
}

// Aims returns the mission without its title and without what it was made from.
func (p *Proposal) Aims() string {
	aims, _, _ := strings.Cut(p.text(project.Mission), "\n"+sourceHeading+"\n")
	return strings.TrimSpace(strings.TrimPrefix(aims, "# Mission\n"))
}

// text returns what a file holds now. One that cannot be read is for Preview to report.
func (p *Proposal) text(file project.File) string {
	content, _ := markdown.ReadFile(p.Path(file))
	return markdown.Decode(content)
}

// newFiles returns the names of the files that the proposal brings, with the plan last.
func (p *Proposal) newFiles() []project.File {
	names := slices.Sorted(maps.Keys(p.written))
	names = slices.DeleteFunc(names, func(file project.File) bool { return file == project.Plan })
	return append(names, project.Plan)
}

// String returns the proposal as the drafter is shown it, to change it.
func (p *Proposal) String() string {
	shown := []string{p.Aims(), p.text(project.Plan)}
	if _, own := p.written[p.GuardrailsFile()]; own {
		shown = append(shown, p.text(p.GuardrailsFile()))
	}
	return strings.Join(shown, "\n\n")
}

// carryEdits gives next the mission and guardrails of p where the person has edited them.
func (p *Proposal) carryEdits(next *Proposal) error {
	for file, was := range p.written {
		now := p.text(file)
		if file == project.Plan || now == was {
			continue
		}

		if err := os.WriteFile(next.Path(file), []byte(now), 0o644); err != nil {
			return fmt.Errorf("keep your edits of %s: %w", file, err)
		}
		next.Notes = append(next.Notes, string(file)+" is as you edited it.")
	}
	return nil
}

// install copies the new files into .leopold. They are all on its disk before makeWay is called to clear their places,
// so a full disk leaves the old brief whole.
func (p *Proposal) install(makeWay func() error) error {
	target := p.request.Project
	if err := os.MkdirAll(target.Dir(), 0o755); err != nil {
		return err
	}
	pending, err := os.MkdirTemp(target.Dir(), ".new")
	if err != nil {
		return err
	}
	defer os.RemoveAll(pending)

	for _, file := range p.newFiles() {
		content, err := os.ReadFile(p.Path(file))
		if err != nil {
			return err
		}
		if err := disk.Replace(filepath.Join(pending, string(file)), content, 0o644); err != nil {
			return err
		}
	}

	if err := makeWay(); err != nil {
		return err
	}
	for _, file := range p.newFiles() {
		if err := os.Rename(filepath.Join(pending, string(file)), target.Path(file)); err != nil {
			return err
		}
	}
	return project.OptOut(target.Dir())
}
