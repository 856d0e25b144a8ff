package launch

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// instant is an agent that takes no time, so that all the time is Leopold's own.
type instant struct{ spec agent.Spec }

func (instant) Start(spec agent.Spec) agent.Session { return instant{spec} }
func (instant) Close()                              {}

func (a instant) Send(context.Context, agent.Message) (agent.Turn, error) {
	a.spec.Charge(agent.Usage{USD: 0.01})
	if a.spec.Access != agent.Work {
		return agent.Turn{Calls: 1, Reply: []byte(`{"verdict": "finish", "findings": []}`)}, nil
	}
	return agent.Turn{Calls: 1, Text: "```leopold-status\nSTATUS: done\n```"}, os.WriteFile(filepath.Join(a.spec.Dir, rand.Text()), []byte("made\n"), 0o644)
}

// BenchmarkOwnTime is a serial run with everything real but the agent: git, the lock, a check and the journal on disk.
// The large plan is ticked but for the same twenty items.
func BenchmarkOwnTime(b *testing.B) {
	const open = 20
	for _, size := range []struct{ files, boxes int }{{50, open}, {50, 10_000}, {100_000, open}} {
		b.Run(fmt.Sprintf("files=%d,boxes=%d", size.files, size.boxes), func(b *testing.B) {
			dir := gittest.New(b, fmt.Sprintf(`
				for d in $(seq %d); do mkdir d$d; (cd d$d && seq 50 | xargs touch); done; commit
				echo Ship it. | tee .leopold/MISSION.md > .leopold/CHARTER.md
				printf '## Verification commands\n- true\n' > .leopold/GUARDRAILS.md`, size.files/50))
			var plan strings.Builder
			for n := range size.boxes {
				fmt.Fprintf(&plan, "- [%s] Make part %d\n", map[bool]string{true: " ", false: "x"}[n < open], n)
			}
			for b.Loop() {
				require.NoError(b, os.WriteFile(dir.Path+"/.leopold/PLAN.md", []byte(plan.String()), 0o644))
				conductInstantly(b, dir)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*open), "ms/item")
		})
	}
}

func conductInstantly(b *testing.B, dir gittest.Dir) {
	b.Helper()
	l, err := Read(dir.Project(), Options{})
	require.NoError(b, err)
	openWith(b, l, instant{})
	defer l.Close()
	run, err := l.Begin(b.Context(), journal.Owner{}, showNothing)
	require.NoError(b, err)
	result := run.Conduct(b.Context())
	require.Equal(b, journal.PlanComplete, result.Reason, result.Summary)
}
