package custody

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) untilLull() {
	f.T.Helper()
	require.Eventually(f.T, func() bool { return len(readState(f.Project()).Lull.Calls) > 0 }, time.Minute, pulse/10)
}

func TestAServerThatWritesNothingHasNoClaimOnThePersonsEdits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo ONLY > .env; mkfifo ../requests")

	f.worker(`echo 10 >> list; (while read name < ../requests; do echo served >> "$name"; done) >/dev/null 2>&1 &`)
	f.untilLull()
	f.person("touch notes; echo MINE >> .env; sed -i 1d list")
	lines, files := f.change()
	assert.Equal(t, "+10", lines)
	assert.Equal(t, []string{"list"}, files)

	f.untilLull()
	f.Sh("echo upload > ../requests; until test -s upload; do sleep 0.02; done")
	assert.Equal(t, []string{"list", "upload"}, f.files(), "what it does write is the item's")
	assert.Empty(t, f.look().Ignored.Changed)
}
