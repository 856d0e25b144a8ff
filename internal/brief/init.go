package brief

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/plan"
	"leopold/internal/project"
)

//go:embed templates/*.md
var templates embed.FS

// Started says what Init did.
type Started struct {
	// Written and Kept hold the names of files, from the project root.
	Written, Kept []string
	// Checks are those that a new GUARDRAILS.md lists.
	Checks []string
}

// ErrExists is Init's refusal to replace what a person wrote.
var ErrExists = errors.New("init never overwrites a brief")

// Init writes a template for each file of the brief that p lacks. With own, that is the plan, byte for byte.
func Init(p project.Project, own *plan.Plan) (Started, error) {
	var started Started
	if own != nil && disk.Exists(p.Path(project.Plan)) {
		return started, fmt.Errorf("%s is already there, and %w; move it away first", nameOf(project.Plan), ErrExists)
	}
	for _, file := range []project.File{project.Mission, project.Charter, project.Guardrails, project.Plan} {
		if disk.Exists(p.Path(file)) {
			started.Kept = append(started.Kept, nameOf(file))
			continue
		}
		content, err := templates.ReadFile("templates/" + string(file))
		if err != nil {
			return started, err
		}
		if file == project.Guardrails {
			started.Checks = DetectChecks(p.Root)
			content = append(content, checkList(started.Checks)...)
		}
		if file == project.Plan && own != nil {
			content = own.Source()
		}
		if err := disk.Replace(p.Path(file), content, 0o644); err != nil {
			return started, err
		}
		started.Written = append(started.Written, nameOf(file))
	}
	if len(started.Written) == 0 {
		return started, fmt.Errorf("%s already holds all four files, and %w; edit them, or move them away first", p.Dir(), ErrExists)
	}
	return started, nil
}

func checkList(checks []string) string {
	if len(checks) == 0 {
		return "\n<!-- - `make test` -->\n"
	}
	return "\n- `" + strings.Join(checks, "`\n- `") + "`\n"
}
