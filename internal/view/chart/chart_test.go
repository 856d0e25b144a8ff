package chart_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
	"leopold/internal/view/chart"
	"leopold/internal/view/feed"
)

func parse(source string) *plan.Plan { return plan.Parse("PLAN.md", []byte(source)) }

func TestTextShowsWhatIsLeftAndWhatLanesCouldGive(t *testing.T) {
	p := parse("- [x] @tool `make test`\n  @on exit=0 -> 2\n  @on exit!=0 -> 3\n" +
		"- [ ] (after: 1) Ship\n  @scenario a -> b\n- [ ] (after: 1) Fix\n- [ ] Left\n- [ ] Right\n- [ ] Middle\n- [ ] (after: 2, 3) Tell\n  - [ ] step\n")
	assert.Equal(t, "PLAN.md: 7 items, 1 done, 5 open, 1 bypassed\n\n  1 [x] @tool `make test`\n"+`  2 [ ] Ship
        · after 1; 1 scenario
  3 [ ] Fix
        · bypassed: a route went around it
  4 [ ] Left
  5 [ ] Right
  6 [ ] Middle
  7 [ ] Tell
        · after 2, 3; 1 step

Critical path: 2 → 7 (2 of 5 open items).
Speed-up: up to 1.7x with 2 lanes and 2.5x with 4, if items take equally long.
`, chart.Text(p, nil, 2))
}

func TestTextPromisesNoSpeedUpThatIsNotThere(t *testing.T) {
	assert.Contains(t, chart.Text(parse("- [ ] a\n- [ ] (after: 1) b\n"), nil, 4), "Speed-up: none")
	assert.Contains(t, chart.Text(parse("- [ ] a\n- [ ] b\n"), nil, 4), "Speed-up: not known yet")
	assert.NotContains(t, chart.Text(parse("- [x] a\n"), nil, 4), "Critical path")
}

func TestAnItemsTextStaysText(t *testing.T) {
	p := parse("- [ ] \x1b[2Ja\"] --> x[\"<b>\n- [ ] b\n")
	assert.NotContains(t, chart.Text(p, nil, 1), "\x1b")
	assert.Contains(t, chart.Mermaid(p, nil), `  n1["1: a#34;#93; --#62; x#91;#34;#60;b#62;"]`+"\n  n2[\"2: b\"]\n  n1 --> n2\n")
}

func TestJSONHasListsEvenWhenTheyAreEmpty(t *testing.T) {
	encoded, err := json.Marshal(chart.JSON(parse("- [x] a\n  wrapped\n"), nil))
	require.NoError(t, err)
	assert.JSONEq(t, `{"nodes": [{"index": 1, "line": 1, "text": "a\nwrapped", "done": true, "state": "done", "deps": [], "kind": "work"}],
		"diagnostics": [], "critical_path": []}`, string(encoded))
}

func TestALongBulletWrapsUnderItsText(t *testing.T) {
	assert.Equal(t, "Done means\n  - The orders of the whole year\n    download as CSV.\n",
		chart.Prose(feed.Printer{Width: 34}, "## Done means\n\n- The orders of the whole year download as CSV.\n"))
}
