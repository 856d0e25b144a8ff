package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheBoundIsTheCriticalPathOrTheSharedWork(t *testing.T) {
	items := []item{of(2), of(5), of(3, 1, 2), of(6)}
	assert.InDelta(t, 8.0, shape{lanes: 4, items: items}.boundInTurns(), 0)
	assert.InDelta(t, 16.0, shape{lanes: 1, items: items}.boundInTurns(), 0)
}

func TestEachRunnerIsGivenTheSameDependencies(t *testing.T) {
	s := shape{items: []item{of(2), of(2, 1), of(2, 1, 2)}}
	assert.Equal(t, "- [ ] Create f1.txt\n- [ ] (after: 1) Create f2.txt\n- [ ] (after: 1, 2) Create f3.txt\n", s.leopoldPlan())
	assert.Contains(t, s.ralphyYAML(), `Create f3.txt", completed: false, parallel_group: 3}`)
}

func TestEveryDependencyComesEarlier(t *testing.T) {
	for _, s := range shapes() {
		for i, it := range s.items {
			for _, number := range it.after {
				assert.LessOrEqual(t, number, i, "item %d of %s", i+1, s.name)
			}
		}
	}
}

func TestOnlyAPeersWorkerRunsASlowCheck(t *testing.T) {
	const edit = "echo turn >> f1.txt"
	s := shape{check: waiting, items: []item{{turns: 3, red: true}}}

	assert.Equal(t, []string{edit + "; touch f1.bug", edit, "", "rm f1.bug"}, turns(s, runner{checks: true}, 1))
	assert.Equal(t, []string{edit + "; touch f1.bug", edit + "; project-check", "rm f1.bug; project-check"},
		turns(s, runner{}, 1))
}
