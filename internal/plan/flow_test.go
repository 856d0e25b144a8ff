package plan_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/plan"
)

// states shows a survey as a letter for each item: Done, Bypassed, Settled, Ready or Waiting.
func states(p *plan.Plan, flow *plan.Flow) string {
	var letters strings.Builder
	for _, standing := range p.Standings(flow) {
		letters.WriteString(strings.ToUpper(string(standing.State[:1])))
	}
	return letters.String()
}

// play runs a plan in one lane, with a restart after each item. ends gives an item's signals, with "fail" among them if it fails.
func play(t require.TestingT, p *plan.Plan, ends map[int]string) (ran []int, final string) {
	var flow plan.Flow
	for p = p.InFileOrder(); ; {
		ready := slices.DeleteFunc(p.Standings(&flow), func(s plan.Standing) bool { return s.State != plan.Ready })
		if len(ready) == 0 {
			return ran, states(p, &flow)
		}
		item := ready[max(slices.IndexFunc(ready, func(s plan.Standing) bool { return s.Routed }), 0)].Item
		ran = append(ran, item.Number)
		signals := plan.ParseSignals(ends[item.Number])
		_, failed := signals["fail"]
		if settled := flow.RecordEnd(item, p, !failed, signals); !failed {
			p = p.Tick(item.ID)
		} else if !settled.Routed {
			return ran, states(p, &flow)
		}
		saved, err := json.Marshal(flow)
		require.NoError(t, err)
		flow = plan.Flow{}
		require.NoError(t, json.Unmarshal(saved, &flow))
	}
}

func TestRouting(t *testing.T) {
	const fork = "f\n  @on ok -> 2\n  @on fail -> 3"
	for name, c := range map[string]struct {
		items       []string
		ends        map[int]string
		ran, states string
	}{
		"one branch":                   {[]string{fork, "(after: 1) a", "(after: 1) b"}, nil, "[1 2]", "DDB"},
		"a failure with a route":       {[]string{fork, "(after: 1) a", "(after: 1) b"}, map[int]string{1: "fail"}, "[1 3]", "SBD"},
		"a failure with none":          {[]string{"f\n  @on ok -> 2", "(after: 1) a"}, map[int]string{1: "fail"}, "[1]", "RW"},
		"no route matches":             {[]string{"f\n  @on fail -> 3", "(after: 1) a", "(after: 1) b"}, nil, "[1 2 3]", "DDD"},
		"every match is taken":         {[]string{"f\n  @on ok -> 2\n  @on ok -> 3", "(after: 1) a", "(after: 1) b", "(after: 1) c"}, nil, "[1 2 3]", "DDDB"},
		"a target ignores its after":   {[]string{"f\n  @on ok -> 3", "a", "(after: 2) b"}, nil, "[1 3 2]", "DDD"},
		"a whole branch is bypassed":   {[]string{fork, "(after: 1) a", "(after: 1) b", "(after: 3) c", "(after: 4) d"}, nil, "[1 2]", "DDBBB"},
		"a join runs":                  {[]string{fork, "(after: 1) a", "(after: 1) b", "(after: 2) c", "(after: 3) d", "(after: 4, 5) e"}, nil, "[1 2 4 6]", "DDBDBD"},
		"an unrelated item is no join": {[]string{fork, "(after: 1) a", "(after: 1) b", "c", "(after: 3, 4) d"}, nil, "[1 2 4]", "DDBDB"},
		"a join of nested forks":       {[]string{fork, "(after: 1) g\n  @on ok -> 4", "(after: 1) b", "(after: 2) c", "(after: 2) d", "(after: 3, 4, 5) e"}, nil, "[1 2 4 6]", "DDBDBD"},
		"a bypassed fork's targets":    {[]string{fork, "(after: 1) a", "(after: 1) g\n  @on ok -> 4", "c"}, nil, "[1 2]", "DDBB"},
		"a shared handler":             {[]string{fork, "(after: 1) g\n  @on fail -> 3", "(after: 1) fix"}, map[int]string{2: "fail"}, "[1 2 3]", "DSD"},
		"an ordered list goes on":      {[]string{fork, "a", "b", "c"}, nil, "[1 2 4]", "DDBD"},
		"a jump in an ordered list":    {[]string{"f\n  @on ok -> 3", "a", "b", "c"}, nil, "[1 3 2 4]", "DDDD"},
		"a route back up a list":       {[]string{"a", "f\n  @on ok -> 1", "b"}, nil, "[2 1 3]", "DDD"},
		"exit status":                  {[]string{"@tool x\n  @on exit=0 -> 2\n  @on exit!=0 -> 3", "(after: 1) a", "(after: 1) b"}, map[int]string{1: "fail, exit=2"}, "[1 3]", "SBD"},
		"a later exit undoes nothing":  {[]string{"@tool x\n  @on exit=0 -> 2\n  @on exit!=0 -> 3", "(after: 1) a", "(after: 1) @tool y"}, map[int]string{1: "fail, exit=2"}, "[1 3]", "SBD"},
		"values ignore case":           {[]string{"f\n  @emit db=pg\n  @emit db=my\n  @on db=PG -> 2", "(after: 1) a", "(after: 1) b"}, map[int]string{1: "DB=Pg"}, "[1 2]", "DDB"},
		"absent matches neither way":   {[]string{"f\n  @emit db=pg\n  @emit db=my\n  @on db=pg -> 2\n  @on db!=pg -> 2", "(after: 1) a", "(after: 1) b"}, nil, "[1 2 3]", "DDD"},
		"false is not truthy":          {[]string{"f\n  @emit go\n  @on go -> 2", "(after: 1) a", "(after: 1) b"}, map[int]string{1: "go=false"}, "[1 2 3]", "DDD"},
		"a need waits for its signal":  {[]string{"a\n  @needs k", "b\n  @emit k=false", "c"}, nil, "[2 1 3]", "DDD"},
		"a need never met is stuck":    {[]string{"a\n  @emit k=1\n  @emit k=2", "b\n  @needs k"}, nil, "[1]", "DW"},
		"a bypassed emitter":           {[]string{fork, "(after: 1) a", "(after: 1) b\n  @emit k", "c\n  @needs k"}, nil, "[1 2]", "DDBB"},
		"either emitter will do":       {[]string{fork, "(after: 1) a\n  @emit k", "(after: 1) b\n  @emit k", "c\n  @needs k"}, nil, "[1 2 4]", "DDBD"},
	} {
		t.Run(name, func(t *testing.T) {
			ran, final := play(t, valid(t, list(c.items...)), c.ends)
			assert.Equal(t, c.ran, fmt.Sprint(ran))
			assert.Equal(t, c.states, final)
		})
	}
}

func TestAnUnusableRouteIsNotedAndIgnored(t *testing.T) {
	p := valid(t, "- [ ] f\n  @on fail -> 2\n  @on fail -> 3\n- [x] a\n- [ ] b\n  @needs k\n- [ ] c\n  @emit k\n")
	var flow plan.Flow
	settled := flow.RecordEnd(p.Items[0], p, false, map[string]string{"k": "true"})
	assert.False(t, settled.Routed)
	assert.Zero(t, flow)
	assert.Equal(t, []string{
		"the signal \"k\" is refused: the item has no `@emit k`",
		"the route `@on fail` is ignored: item 2 (a) is finished",
		"the route `@on fail` is ignored: item 3 (b) lacks the signal \"k\"",
	}, settled.Notes)
}

func TestARouteStaysTakenUntilItIsForgotten(t *testing.T) {
	p := valid(t, list("f\n  @on ok -> 2\n  @on fail -> 3", "(after: 1) a", "(after: 1) b"))
	var flow plan.Flow
	first := flow.RecordEnd(p.Items[0], p, false, nil)
	assert.Equal(t, first, flow.RecordEnd(p.Items[0], p, true, nil))

	p, _ = follow(t, p, list("new", "f\n  @on ok -> 2\n  @on fail -> 3", "(after: 1) a", "(after: 1) b, reworded"))
	assert.Equal(t, "RSBR", states(p, &flow))
	flow.Forget(p.Items[1].ID)
	assert.Equal(t, "RRWW", states(p, &flow))
}

func TestASuccessCountsOnlyOnceItIsTicked(t *testing.T) {
	p := valid(t, list("f\n  @on ok -> 2", "a", "(after: 1) b"))
	var flow plan.Flow
	flow.RecordEnd(p.Items[0], p, true, nil)
	assert.Equal(t, "RWW", states(p, &flow))
	assert.Equal(t, "DRB", states(p.Tick(p.Items[0].ID), &flow))
}

func TestAnItemTickedByHandEndedWell(t *testing.T) {
	p := valid(t, "- [x] @human f\n  @emit k\n  @on ok -> 2\n"+list("(after: 1) a\n  @needs k", "(after: 1) b"))
	assert.Equal(t, "DRB", states(p, nil))
}

func TestANewPlanInheritsNoSignal(t *testing.T) {
	old := valid(t, list("a\n  @emit k"))
	var flow plan.Flow
	flow.RecordEnd(old.Items[0], old, true, nil)
	assert.Equal(t, "RW", states(valid(t, list("b\n  @emit k", "c\n  @needs k")), &flow))
}

func TestAPlainPlanLeavesTheFlowEmpty(t *testing.T) {
	p := valid(t, list("a"))
	var flow plan.Flow
	flow.RecordEnd(p.Items[0], p, true, nil)
	assert.Zero(t, flow)
}

func TestParseSignals(t *testing.T) {
	for line, want := range map[string]map[string]string{
		"":                               {},
		"none":                           {},
		"(none)":                         {},
		"`DB=pg, ready`":                 {"db": "pg", "ready": "true"},
		`why="a, b"; n = 3, 9x=1, it is`: {"why": "a, b", "n": "3"},
	} {
		assert.Equal(t, want, plan.ParseSignals(line), line)
	}
}

func numbers(items []*plan.Item) []int {
	var numbers []int
	for _, item := range items {
		numbers = append(numbers, item.Number)
	}
	return numbers
}

func TestWavesPathAndHeightsCountOpenItems(t *testing.T) {
	p := valid(t, "- [x] a\n"+list("(after: 1) b", "c", "(after: 5) d", "(after: 2) e"))
	var waves [][]int
	for _, wave := range p.Waves() {
		waves = append(waves, numbers(wave))
	}
	assert.Equal(t, [][]int{{2, 3}, {5}, {4}}, waves)
	assert.Equal(t, []int{2, 5, 4}, numbers(p.CriticalPath()))
	var heights []int
	for _, standing := range p.Standings(nil) {
		heights = append(heights, standing.Height)
	}
	assert.Equal(t, []int{0, 3, 1, 1, 2}, heights)
}

func TestFileOrderReachesPastFinishedItems(t *testing.T) {
	p := valid(t, "- [ ] a\n- [x] b\n- [ ] c\n").InFileOrder()
	assert.Equal(t, []plan.ID{p.Items[0].ID}, p.Standings(nil)[2].WaitsFor)
	assert.Equal(t, []int{1, 3}, numbers(p.CriticalPath()))
}

func TestAPlannersOrder(t *testing.T) {
	p := valid(t, list("a", "b", "c", "d"))
	a, b, d := p.Items[0].ID, p.Items[1].ID, p.Items[3].ID
	ordered, err := p.WithOrder(map[plan.ID][]plan.ID{a: nil, b: nil, d: {a, a, "gone"}})
	require.NoError(t, err)
	assert.Equal(t, "1 a; 2 b; 3 c<1,2; 4 d<1", outline(ordered))
	assert.Equal(t, "1 a; 2 b; 3 c; 4 d", outline(p))

	_, err = p.WithOrder(map[plan.ID][]plan.ID{a: {b}, b: {a}})
	assert.ErrorContains(t, err, "cycle")
}
