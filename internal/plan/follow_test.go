package plan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
)

// follow also checks that a restart reads the result in the same way.
func follow(t require.TestingT, p *plan.Plan, source string) (*plan.Plan, plan.Edits) {
	next, edits, err := p.Follow([]byte(source))
	require.NoError(t, err)
	requireResumes(t, next)
	return next, edits
}

func requireResumes(t require.TestingT, p *plan.Plan) {
	saved, err := json.Marshal(p.Bindings())
	require.NoError(t, err)
	var bindings plan.Bindings
	require.NoError(t, json.Unmarshal(saved, &bindings))
	resumed := plan.Resume(p.Name, p.Source(), bindings)
	require.NoError(t, resumed.Err())
	require.Equal(t, outline(p), outline(resumed))
	for i, item := range p.Items {
		require.Equal(t, item.ID, resumed.Items[i].ID)
		require.Equal(t, item.Routes, resumed.Items[i].Routes)
	}
}

func summary(edits plan.Edits) string {
	var parts []string
	for i, items := range [][]*plan.Item{edits.Restored, edits.Forged, edits.Added, edits.Removed} {
		for _, item := range items {
			parts = append(parts, fmt.Sprint([]string{"restored ", "forged ", "added ", "left "}[i], item.Number))
		}
	}
	return strings.Join(parts, ", ")
}

func TestFollowingAnEdit(t *testing.T) {
	for name, c := range map[string]struct{ before, edited, want, edits string }{
		"a stale buffer":           {"- [x] a\n  - [x] s\n- [ ] b", "- [ ] new\n- [ ] a\n  - [ ] s\n- [ ] b", "1 new; 2x a; 4 b", "restored 2, added 1"},
		"a forged tick":            {"- [ ] a\n  - [ ] s", "- [x] a\n  - [ ] s", "1 a", "forged 1"},
		"a forged step":            {"- [ ] a\n  - [ ] s", "- [ ] a\n  - [x] s", "1 a", "forged 1"},
		"a new ticked box":         {"- [x] a", "- [x] a\n- [x] b", "1x a; 2 b", "forged 2, added 2"},
		"a forged task":            {"# Task 1: a\n- [x] s\n- [ ] t", "# Task 1: a\n- [x] s\n- [x] t", "1 Task 1: a", "forged 1"},
		"renumbered tasks":         {"# Task 1: a\n- [x] s", "# Task 1: b\n- [ ] s\n# Task 2: a\n- [ ] s", "1 Task 1: b; 2x Task 2: a", "restored 2, added 1"},
		"a box outside the tasks":  {"- [ ] mine\n# Task 1: a\n- [ ] s", "- [x] mine\n# Task 1: a\n- [ ] s", "2 Task 1: a", ""},
		"reworded while open":      {"- [ ] a b", "- [ ] a c", "1 a c", "added 1, left 1"},
		"reworded and ticked":      {"- [x] a\n- [ ] b", "- [x] b too", "1 b too", "forged 1, added 1, left 1, left 2"},
		"a typo in finished work":  {"- [x] thhe a\n- [ ] b", "- [x] the a\n- [ ] b", "1x the a; 2 b", ""},
		"stale and reworded":       {"- [x] a", "- [ ] a\n  and more", "1 a", "added 1, left 1"},
		"a step added to finished": {"- [x] a\n  - [x] s", "- [x] a\n  - [x] s\n  - [ ] t", "1x a; 3 t", "added 3"},
		"skipped":                  {list("a", "(after: 1) b", "(after: 2) c"), "- [-] a\n" + list("(after: 1) b", "(after: 2) c"), "1 b; 2 c<1", "left 1"},
		"deleted":                  {list("a", "b", "(after: 2) c"), list("a", "(after: 2) c"), "1 a; 2 c", "left 2"},
		"inserted above":           {list("a", "(after: 1) b"), list("new", "a", "(after: 1) b"), "1 new; 2 a; 3 b<2", "added 1"},
		"inserted and renumbered":  {list("a", "b", "(after: 1, 2) c"), list("new", "a", "b", "(after: 2, 3) c"), "1 new; 2 a; 3 b; 4 c<2,3", "added 1"},
		"a dependency reworded":    {list("add the cache", "(after: 1) b"), list("new", "add the new cache", "(after: 1) b"), "1 new; 2 add the new cache; 3 b<2", "added 1, added 2, left 1"},
		"a dependent reworded":     {list("a", "(after: 1) b"), list("new", "a", "(after: 1) c"), "1 new; 2 a; 3 c<2", "added 1, added 3, left 2"},
		"moved":                    {"- [x] a\n  - [x] test\n- [ ] b\n  - [ ] test", "- [ ] b\n  - [ ] test\n- [x] a\n  - [x] test", "1 b; 3x a", ""},
		"stale twins":              {"- [x] t\n- [ ] t", "- [ ] t\n- [ ] t", "1x t; 2 t", "restored 1"},
		"a finished twin deleted":  {"- [x] t\n- [ ] t", "- [ ] t", "1 t", "left 1"},
		"an open twin deleted":     {"- [x] t\n- [ ] t", "- [x] t", "1x t", "left 2"},
		"a twin added above":       {"- [ ] a\n- [x] t", "- [ ] t\n- [ ] a\n- [x] t", "1 t; 2 a; 3x t", "added 1"},
		"a ticked twin added":      {"- [x] t", "- [x] t\n- [x] t", "1x t; 2 t", "forged 2, added 2"},
		"saved another way":        {"- [x] a\n- [ ] b c", "\ufeff* [X] a\r\n* [ ] b\r\n  c\r\n", "1x a; 2 b", ""},
	} {
		t.Run(name, func(t *testing.T) {
			next, edits := follow(t, valid(t, c.before), c.edited)
			assert.Equal(t, c.want, outline(next))
			assert.Equal(t, c.edits, summary(edits))
		})
	}
}

func TestAnInvalidEditLeavesThePlanInForce(t *testing.T) {
	p := valid(t, list("a", "b"))
	for _, source := range []string{"", list("a", "(after: 7) b")} {
		next, _, err := p.Follow([]byte(source))
		require.ErrorContains(t, err, "PLAN.md:")
		assert.Same(t, p, next)
	}
}

func TestACutThatIsPastedBackLosesNothing(t *testing.T) {
	p := valid(t, "- [x] a\n- [ ] b\n- [ ] (after: 2) c\n")
	p, _ = follow(t, p, "- [ ] (after: 2) c\n")
	p, edits := follow(t, p, "- [ ] (after: 2) c\n- [x] a\n- [ ] b\n")
	assert.Equal(t, "1 c<3; 2x a; 3 b", outline(p))
	assert.Empty(t, edits.Forged)
}

func TestANestedItemStaysAnItemOnceTicked(t *testing.T) {
	p := valid(t, "- [x] a\n  - [ ] b\n")
	ticked := p.Tick(p.Items[1].ID)
	requireResumes(t, ticked)
	next, edits := follow(t, ticked, string(ticked.Source())+"- [ ] c\n")
	assert.Equal(t, "1x a; 2x b; 3 c", outline(next))
	assert.Equal(t, "added 3", summary(edits))
}

func TestAPlanThatReadsTheSameAfreshHasNoBindings(t *testing.T) {
	p, _ := follow(t, valid(t, list("a", "a", "(after: 2) b")), list("a", "a", "(after: 2) b", "c"))
	assert.Zero(t, p.Bindings())
}
