package workspace

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALookSeesTheIgnoredFilesToo(t *testing.T) {
	f := newFixture(t, withSecrets)

	sight, err := f.w.Look(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, Sight{Checkpoint: f.checkpoint(), Ignored: f.survey()}, sight)
	assert.Len(t, sight.Ignored.Files, 2)
}

func TestAGlanceStoresNothingOfAFlood(t *testing.T) {
	f := newFixture(t, fmt.Sprintf("for i in $(seq %d); do echo FLOOD > f$i; done", glanceLimit+1))

	_, err := f.w.Glance(t.Context(), "")
	require.ErrorIs(t, err, ErrNoGlance)
	assert.NotContains(t, f.Sh(allObjects), "FLOOD")
}

func TestAGlanceStoresNoSecretThatIsPutAside(t *testing.T) {
	f := newPrivateFixture(t)
	glance := func(script string) error {
		f.Sh(script)
		_, err := f.w.Glance(t.Context(), "")
		return err
	}

	require.NoError(t, glance("echo KEY= > .env.example"))
	require.ErrorIs(t, glance("cp .env .env.bak"), ErrNoGlance)
	require.ErrorIs(t, glance("rm .env"), ErrNoGlance)
	assert.NotContains(t, f.Sh(allObjects), "SECRET")
}

func TestWhatAPullWroteIsToldFromWhatWasOnlyCommitted(t *testing.T) {
	f := newFixture(t, `echo 1 | tee gone edited > pulled; commit
		git clone -q . ../colleague; cd ../colleague; rm gone; echo 2 | tee edited > pulled; commit`)
	since := time.Now().Add(-time.Second)

	now := f.after("git pull -q --ff-only ../colleague; echo 3 > edited; echo 4 > committed; commit")
	brought, err := f.w.BroughtIn(t.Context(), since, now, []string{"committed", "edited", "gone", "pulled"})
	require.NoError(t, err)
	assert.Equal(t, []string{"gone", "pulled"}, brought)

	brought, err = f.w.BroughtIn(t.Context(), time.Now().Add(time.Hour), now, []string{"pulled"})
	require.NoError(t, err)
	assert.Empty(t, brought)
}
