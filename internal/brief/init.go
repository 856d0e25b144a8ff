package brief

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

//go:embed templates/*.md
var templates embed.FS

// An InitNote tells the person what Init did with one file, or what is left for them to do.
type InitNote struct {
	File project.File
	Note string
}

// ErrExists is Init's refusal to replace what a person wrote.
var ErrExists = errors.New("init never overwrites a brief")

// Init writes a template for each file of the brief that p lacks.
// If own is not nil, the plan is a copy of it, byte for byte.
func Init(p project.Project, own *plan.Plan, checks []string) ([]InitNote, error) {
	files := []project.File{project.Mission, project.Charter, project.Plan, project.Guardrails}
	missing := func(file project.File) bool { return !disk.Exists(p.Path(file)) }
	if own != nil && !missing(project.Plan) {
		return nil, fmt.Errorf("%s is already there, and %w; move it away first", project.Plan.Name(), ErrExists)
	}
	if !slices.ContainsFunc(files, missing) {
		return nil, fmt.Errorf("%s already holds all four files, and %w; edit them, or move them away first",
			p.Dir(), ErrExists)
	}

	var notes []InitNote
	for _, file := range files {
		if !missing(file) {
			notes = append(notes, InitNote{file, "kept as it was"})
			continue
		}

		content, note := initialContent(file, own, checks)
		if err := disk.Replace(p.Path(file), content, 0o644); err != nil {
			return nil, fmt.Errorf("create %s: %w", file.Name(), err)
		}
		notes = append(notes, InitNote{file, note})
	}
	return notes, project.OptOut(p.Dir())
}

// initialContent returns what Init writes in a file, and what it tells the person of it.
func initialContent(file project.File, own *plan.Plan, checks []string) ([]byte, string) {
	template, _ := templates.ReadFile("templates/" + string(file)) // Each of the four is embedded.
	switch {
	case file == project.Mission:
		return template, "fill in, or delete: what to build, and why"
	case file == project.Charter:
		return template, "fill in, or delete: how you would decide"
	case file == project.Plan && own == nil:
		return template, "fill in: a box for each piece of work"
	case file == project.Plan:
		note := fmt.Sprintf("a copy of %s: %s, %d open", own.Name, text.Count(len(own.Items), "item"), own.Open())
		return own.Source(), note
	}

	if len(checks) == 0 {
		content := fmt.Append(template, "\n<!-- - `make test` -->\n")
		return content, "add the commands that test this project; none was detected"
	}
	content := fmt.Appendf(template, "\n- `%s`\n", strings.Join(checks, "`\n- `"))
	return content, "ready, with these checks: " + strings.Join(checks, ", ")
}

// IsBlank reports whether a file of the brief is missing, empty or still the template.
func IsBlank(p project.Project, file project.File) bool {
	doc, source, err := readDocument(p.Path(file), file.Name())
	switch {
	case err != nil:
		return !disk.Exists(p.Path(file))
	case strings.TrimSpace(markdown.Decode(source)) == "":
		return true
	case file == project.Plan:
		parsed := plan.Parse(file.Name(), source)
		return len(parsed.Items) == 1 && CheckFilledIn(parsed) != nil
	case file == project.Guardrails:
		template, _ := initialContent(file, nil, DetectChecks(p, "."))
		return bytes.Equal(source, template)
	default:
		return checkProseFilledIn(file.Name(), doc) != nil
	}
}
