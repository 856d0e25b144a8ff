package custody

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	withBrief = `cd .leopold; echo 'Keep Widget.' | tee CHARTER.md > DECISIONS.md; echo '- [ ] Make a Widget' > PLAN.md`
	rename    = `grep -rl Widget . | while read -r file; do perl -pi -e s/Widget/Gadget/ "$file"; done`
)

func TestARewordingThatComesWithACommandIsPutBackAndKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withBrief)

	f.worker(rename + "; echo '- [ ] Write the notes' >> .leopold/PLAN.md")
	assert.Equal(t, "Keep Widget.\nKeep Widget.\n- [ ] Make a Widget\n- [ ] Write the notes",
		f.Sh("cd .leopold; cat CHARTER.md DECISIONS.md PLAN.md"))
	assert.Equal(t, "Keep Gadget.", f.Sh("cat .leopold/displaced/*/CHARTER.md.txt"))
	assert.Contains(t, f.warnings(), f.Sh("ls .leopold/displaced/*/PLAN.md.txt"))
	assert.NotContains(t, f.Sh("git status --porcelain -uall"), "displaced")
}

func TestARewordingBetweenCommandsIsThePersons(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withBrief)

	f.check("true")
	f.person("echo 'Keep it small.' > .leopold/CHARTER.md")
	f.check("echo Formatted > .leopold/CHARTER.md")
	assert.Equal(t, "Keep it small.", f.Sh("cat .leopold/CHARTER.md"))
}

func TestADecisionThatIsLoggedDuringARenameIsKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withBrief)

	end := f.begin()
	f.Sh("echo 'Steer the Widget.' >> .leopold/DECISIONS.md")
	require.NoError(t, f.keeper.GuardBrief())
	f.Sh(rename)
	end()
	assert.Equal(t, "Keep Widget.\nSteer the Widget.", f.Sh("cat .leopold/DECISIONS.md"))
}

func TestNewWordsDuringACheckThatHasLeftTheBriefAloneAreThePersons(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withBrief)

	f.duringCheck(`printf '1. Keep *Widget*.\n2. Use tabs.\n' > .leopold/CHARTER.md`)
	assert.Empty(t, f.warnings())

	f.duringCheck(`printf '1. Keep _Widget_.\n1. Use tabs.\n' > .leopold/CHARTER.md`)
	assert.Equal(t, "1. Keep *Widget*.\n2. Use tabs.", f.Sh("cat .leopold/CHARTER.md"), "that is a formatter")
}

func TestACheckThatHasRewordedTheBriefIsNeverTakenForThePerson(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withBrief)

	for range 2 {
		f.check(rename)
		assert.Equal(t, "Keep Widget.", f.Sh("cat .leopold/CHARTER.md"))
	}
}
