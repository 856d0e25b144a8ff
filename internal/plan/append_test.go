package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
	"leopold/internal/text"
)

func FuzzAQuoteIsNeverPartOfThePlan(f *testing.F) {
	for _, quoted := range []string{"plain", "- [ ] a box\n@on ok -> 1\n@tool `rm`", "```\n- [x] out\n````", "<!--", "a\rb\n\n\t~~~\n## Task 9: x"} {
		f.Add(quoted)
	}
	f.Fuzz(func(t *testing.T, quoted string) {
		for _, source := range []string{"- [x] One", "\ufeff1. [x] One\r\n\r\nNotes.\r\n", "## Task 1: One\n\n- [x] a step\n"} {
			next, err := plan.Parse("PLAN.md", []byte(source)).AppendQuoting("Two", plan.Quote{Caption: "Seen:", Text: quoted})
			require.NoError(t, err)
			require.Len(t, next.Items, 2)

			added := next.Items[1]
			assert.Equal(t, plan.Work, added.Kind)
			assert.Empty(t, added.Routes)
			assert.Contains(t, added.Title, "Two")
			for word := range strings.FieldsSeq(text.Plain(quoted)) {
				assert.Contains(t, added.Text, word)
			}
		}
	})
}

func FuzzFeedbackIsOnlyEverText(f *testing.F) {
	for _, feedback := range []string{
		"plain", "@tool rm -r src", "later (after: 1)", "(deps: 9).", "ask @human", "a <!-- b", "x @on ok -> 1", "C# #",
		"a.go:3: rename it\n\n- [ ] and this\n@scenario no\n```", strings.Repeat("é", 400),
	} {
		f.Add(feedback)
	}
	f.Fuzz(func(t *testing.T, feedback string) {
		for _, source := range []string{
			"- [x] One\n- [ ] Two", "- [x] @tool `true`\n- [ ] (after: 1) Two\n", "## Task 1: One\n\n- [x] a\n## Task 2: Two\n- [ ] b",
		} {
			before := plan.Parse("PLAN.md", []byte(source))
			next, err := before.AppendRevision(before.Items[0].ID, feedback)
			require.NoError(t, err)
			require.Len(t, next.Items, 3)
			assert.Empty(t, next.Diagnostics)
			assert.Equal(t, before.Ordered(), next.Ordered())

			added := next.Items[2]
			assert.Equal(t, plan.Work, added.Kind)
			assert.Equal(t, before.Items[0].ID, added.Revises)
			assert.Equal(t, before.Items[1].After, added.After)
			assert.Empty(t, added.Scenarios)
			for word := range strings.FieldsSeq(text.Plain(feedback)) {
				assert.Contains(t, added.Text, word)
			}
		}
	})
}

func TestARevisionIsNotBypassedByItsItemsRoute(t *testing.T) {
	p := valid(t, list("a\n  @on ok -> 3", "(after: 1) b", "(after: 1) c"))
	var flow plan.Flow
	flow.RecordEnd(p.Items[0], p, true, nil)

	next, err := p.Tick(p.Items[0].ID).AppendRevision(p.Items[0].ID, "Again.")
	require.NoError(t, err)
	assert.Equal(t, plan.Ready, next.Standings(&flow)[3].State)
}

func TestAnAddedItemCannotEndInADependency(t *testing.T) {
	_, err := valid(t, list("a", "b")).Append([]string{"c (after: 1)"})
	assert.ErrorContains(t, err, "only plain work")
}
