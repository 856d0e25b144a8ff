package brief

import (
	"fmt"
	"slices"

	"leopold/internal/evidence"
	"leopold/internal/project"
	"leopold/internal/text"
)

// CheckPrograms refuses a check that calls a program which is not installed. It would be red from the start, and so
// let every item pass unchecked. The checks run in root.
func (b *Brief) CheckPrograms(root string) error {
	check, program := evidence.MissingProgram(root, slices.Concat(b.Checks, b.FinalChecks))
	if program == "" {
		return nil
	}

	const width = 100
	return fmt.Errorf("%s:%d: the check `%s` calls %s, which is not on PATH. Install it, or call it by its path or "+
		"through the project's runner, as in `.venv/bin/pytest` or `pnpm exec vitest`",
		project.Guardrails.Name(), b.checkLines[check], text.Line(check, width), text.Line(program, width))
}
