package project_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/project"
)

func TestAdviceInAWorktreeNamesIt(t *testing.T) {
	const advice = "Reply with `leopold answer \"...\"`, then `leopold run`. See `leopold runs` or `leopold doctor`."
	const aimed = "Reply with `leopold answer --worktree x \"...\"`, then `leopold run --worktree x`. " +
		"See `leopold runs` or `leopold doctor`."

	assert.Equal(t, advice, project.Worktree{}.Advise(advice))
	assert.Equal(t, aimed, project.Worktree{Name: "x"}.Advise(advice))
	assert.Equal(t, aimed, project.Worktree{Name: "x"}.Advise(aimed))
}
