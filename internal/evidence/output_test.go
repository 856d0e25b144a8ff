package evidence_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/evidence"
)

const excerptLimit = 10 << 10

func passing(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "=== RUN   TestErrorCase%d\n--- PASS: TestErrorCase%d (0.00s)\n", i, i)
	}
	return lines.String()
}

func TestAShortOutputIsKeptWhole(t *testing.T) {
	for _, printed := range []string{"", "\n", "one\n\ntwo", "one\n", strings.Repeat("long ", 1500) + "\n"} {
		assert.Equal(t, printed, outputOf(checkout, printed).Excerpt())
	}
	assert.Equal(t, "red\nnext\n", outputOf(checkout, "\x1b[31mred\x1b[0m\r\nnext\a\n").Excerpt())
}

func TestAnExcerptKeepsTheFailuresInTheMiddle(t *testing.T) {
	for tool, printed := range recordings(t) {
		excerpt := outputOf(checkout, "START\n"+passing(500)+printed["broken"]+passing(500)+"END\n").Excerpt()

		assert.LessOrEqual(t, len(excerpt), excerptLimit, tool)
		assert.True(t, strings.HasPrefix(excerpt, "START\n") && strings.HasSuffix(excerpt, "END\n"), tool)
		assert.Contains(t, excerpt, "lines left out", tool)
		if tool != "script" && tool != "prettier" { // Nothing marks their lines as failures.
			assert.Contains(t, strings.ToLower(excerpt), "adds", tool)
		}
	}
}

func TestAnExcerptNamesEveryFailureBeforeItExplainsOne(t *testing.T) {
	var printed strings.Builder
	for i := range 80 {
		fmt.Fprintf(&printed, "--- FAIL: TestCase%d (0.00s)\n    why%d\n%s", i, i, strings.Repeat("    error: detail\n", 200))
	}

	excerpt := outputOf(checkout, printed.String()).Excerpt()
	for i := range 80 {
		assert.Contains(t, excerpt, fmt.Sprintf("TestCase%d ", i))
	}
	assert.Contains(t, excerpt, "why0")
}

func TestAnEndlessLineKeepsItsEnds(t *testing.T) {
	excerpt := outputOf(checkout, "START"+strings.Repeat("é", 1<<20)+"END").Excerpt()
	assert.Regexp(t, `(?s)^START.*left out.*END$`, excerpt)
	assert.LessOrEqual(t, len(excerpt), excerptLimit)
}

func FuzzOutput(f *testing.F) {
	for _, printed := range recordings(f) {
		f.Add(printed["broken"], uint8(7), uint8(1))
	}
	f.Add("a\r\n\r\x1b[1m\xff --> a.rs:1\n[x] \n", uint8(1), uint8(200))

	f.Fuzz(func(t *testing.T, printed string, step, times uint8) {
		printed = strings.Repeat(printed, min(int(times), 1+(64<<10)/(len(printed)+1)))
		whole := outputOf(checkout, printed)

		pieces := evidence.NewOutput(checkout)
		for rest := printed; rest != ""; {
			n := min(int(step)+1, len(rest))
			_, _ = io.WriteString(pieces, rest[:n])
			rest = rest[n:]
		}
		require.Equal(t, whole.Excerpt(), pieces.Excerpt())
		require.Equal(t, whole.Failures(), pieces.Failures())

		require.LessOrEqual(t, len(whole.Excerpt()), excerptLimit)
		require.True(t, utf8.ValidString(whole.Excerpt()))
		require.NotContains(t, whole.Excerpt(), "\x1b")
		require.Empty(t, evidence.NewFailures(whole.Failures(), pieces.Failures()))
	})
}

func BenchmarkOutput(b *testing.B) {
	for _, lines := range []int{100, 100_000} {
		printed := passing(lines/2) + "--- FAIL: TestOld (0.00s)\n"
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			b.SetBytes(int64(len(printed)))
			for b.Loop() {
				output := outputOf(checkout, printed)
				output.Excerpt()
				output.Failures()
			}
		})
	}
}
