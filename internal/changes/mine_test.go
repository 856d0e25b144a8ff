package changes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommitWithMine(t *testing.T) {
	const start = "seq 5 > a; seq 5 > other; commit"
	for name, c := range map[string]struct {
		story       []string
		undo        int
		log, status string
	}{
		"with nothing of mine": {[]string{start, "item: echo 6 >> a"}, 0, "Task 1: +6", ""},
		"on the next line": {
			[]string{start, "echo m >> a; echo m >> other", "item: touch b", "item: echo 6 >> a"},
			0,
			"Update a: +m Task 1: Task 2: +6", " M other",
		},
		"staged":                     {[]string{start, "echo m >> a; git add a", "item: echo 6 >> a"}, 0, "Update a: +m Task 1: +6", ""},
		"an untracked file":          {[]string{start, "echo m > n", "item: echo 6 >> n"}, 0, "Update n: +m Task 1: +6", ""},
		"a file that the item moved": {[]string{start, "echo m > n", "item: mv n moved"}, 0, "Update n: +m Task 1:", ""},
		"between two items": {
			[]string{start, "item: echo 6 >> a", "echo m >> a", "item: echo 7 >> a", "echo later >> a"},
			0,
			"Task 1: +6 Update a: +m Task 2: +7", " M a",
		},
		"not what I have taken back": {[]string{start, "seq 0 5 > a", "item: echo 6 >> a", "seq 6 > a"}, 0, "Task 1: +6", ""},
		"not an undone item":         {[]string{start, "item: seq 0 5 > a", "item: echo 6 >> a"}, 1, "Task 2: +6", ""},
		"nor against a later commit": {
			[]string{start, "echo m >> a", "item: echo 6 >> a", "cp a ../a; seq 0 5 > a; commit; { echo 0; cat ../a; } > a"},
			0,
			"Update a: +m Task 1: +6", "",
		},
		"under a hook": {[]string{start, hook("git add -u"), "echo m >> a", "item: echo 6 >> a"}, 0, "Update a: +m Task 1: +6", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "").play(c.story...)
			if c.undo > 0 {
				_, err := UndoOnly(t.Context(), r.p, c.undo)
				require.NoError(t, err)
			}
			before := r.Files()

			for range 2 {
				_, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path, WithMine: true})
				require.NoError(t, err)
				assert.Equal(t, c.log, r.log())
				assert.Equal(t, strings.TrimSpace(c.status), strings.TrimSpace(r.Sh("git status --porcelain")))
				assert.Equal(t, before, r.Files())
			}
		})
	}
}
