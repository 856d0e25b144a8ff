package draft

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
)

// adopted returns a line for each open item, with the number of its steps.
func adopted(t *testing.T, source string) (items []string, p *plan.Plan) {
	t.Helper()
	p, _ = Adopt(plan.Parse("tasks.md", []byte(source)))
	require.Empty(t, p.Diagnostics, "%s", p.Source())
	for _, item := range p.Items {
		if !item.Done {
			items = append(items, fmt.Sprintf("%s +%d", item.Title, item.Steps))
		}
	}
	return items, p
}

func TestAPlainChecklistIsTakenByteForByte(t *testing.T) {
	for _, source := range []string{
		"\ufeff* [ ] One\r\n* [-] Skipped\r\n* [ ] Two\r\n",
		"- [ ] 1. One\n  - [ ] 1.1 Nested already\n- [ ] 2. Two\n",
		"## 1. Parser\n- [ ] 1.1 Lex\n- [ ] 1.2 Parse\n- [ ] 11 Other\n",
		"- [ ] 1. One\n- [ ] (after: 1) 1.1 Laid out for Leopold\n",
		"## Tests first\n- [ ] Write tests\n## Implementation\n- [ ] Write code\n",
		"## Implementation\n- [ ] T001 Code\n## Tests for it\n- [ ] T002 Tests\n## Polish\n- [ ] T003 Fix failing tests\n",
		"## Tests first\n- [ ] T001 Tests\n## Implementation\n- [x] T002 Code\n",
	} {
		p, notes := Adopt(plan.Parse("tasks.md", []byte(source)))
		assert.Equal(t, source, string(p.Source()))
		assert.Empty(t, notes)
	}
}

const kiro = `# Implementation Plan

- [x] 1. Set up
- [x] 1.1 Add the module
- [ ] 1.2 Add the linter

- [-] 2. Add the model
- [ ] 2.1 Write the type
  - Keep cents, not floats
  - _Requirements: 1.1_

- [ ] 2.1.1 Name it
- [ ]* 2.2 Write property tests
  - _Requirements: 1.2_
- [~] 2.3 Validate it

- [ ] 20. Checkpoint
`

func TestKirosNumberedPartsAreStepsOfTheirTask(t *testing.T) {
	for _, source := range []string{kiro, strings.ReplaceAll(kiro, "\n", "\r\n")} {
		items, p := adopted(t, source)
		assert.Equal(t, []string{"1.2 Add the linter +0", "2. Add the model +3", "20. Checkpoint +0"}, items)
		assert.Contains(t, p.Items[2].Text, "Keep cents, not floats")
		assert.Contains(t, p.Items[2].Text, "Optional, and not to be done now: 2.2")
	}
}

func TestTestsThatMustFailAreOneItemWithWhatMakesThemPass(t *testing.T) {
	items, p := adopted(t, `# Tasks: Export

## Phase 1: Setup
- [ ] T001 Add the package

## Phase 2: User Story 1 - Export orders (Priority: P1)

### Tests for User Story 1 (before implementation)

> They must fail at first.

- [x] T002 [P] [US1] Test the header
- [ ] T003 [P] [US1] Test quoting

### Implementation for User Story 1
- [ ] T004 [US1] Write the header
- [ ] T005 [US1] Quote fields

## Phase 3: Polish
- [ ] T006 Write a failing test for empty input
- [ ] T007 Handle empty input
- [ ] T008 Update the manual
`)
	assert.Equal(t, []string{
		"T001 Add the package +0",
		"T002 to T005: Phase 2: User Story 1 - Export orders (Priority: P1) +4",
		"T006 to T007: tests, and what makes them pass +2",
		"T008 Update the manual +0",
	}, items)
	assert.Contains(t, p.Items[1].Text, "They must fail at first.")

	items, _ = adopted(t, `# Tasks: Export
## Phase 3.2: Tests First (TDD)
- [ ] **T001** Contract test
## Phase 3.3: Core Implementation (only once the tests fail)
- [ ] **T002** Model
## Phase 3.4: Integration
- [ ] **T003** Database
## Phase 3.5: Polish
- [ ] **T004** Unit tests
## Validation Checklist
- [ ] Each task names its file
`)
	assert.Equal(t, []string{"T001 to T003: Tasks: Export +3", "**T004** Unit tests +0"}, items)
}

func TestTestsFollowAnImplementationThatIsTooMuchForOneItem(t *testing.T) {
	source := "## Tests First\n- [ ] T001 Contract test\n\n## Implementation\n" +
		strings.Repeat("- [ ] T002 Model\n", maxSteps) + "## Polish\n- [ ] T003 Manual\n"
	items, p := adopted(t, source)
	assert.Equal(t, []string{"T002 Model +0", "T001 Contract test +0", "T003 Manual +0"}, items[maxSteps-1:])
	assert.Contains(t, p.Items[maxSteps].Text, "so it is to pass")
}

func FuzzAdoptingLosesNoBox(f *testing.F) {
	f.Add(kiro)
	f.Add("## Tests first\n- [ ] T1 a\n## Implementation\n1. [ ] T2 add failing tests\n\t- [ ] T3 b\n")
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(strings.ToLower(source), "validation checklist") {
			t.Skip("That section is meant to lose its boxes.")
		}
		before := plan.Parse("tasks.md", []byte(source))
		after, _ := Adopt(before)
		require.GreaterOrEqual(t, countBoxes(after), countBoxes(before))
		if before.Err() == nil {
			require.NoError(t, after.Err())
			require.False(t, before.Open() > 0 && after.Open() == 0)
		}
	})
}
