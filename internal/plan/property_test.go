package plan_test

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"leopold/internal/markdown"
	"leopold/internal/plan"
)

// The properties see the same cases on every run, unless -rapid.seed asks for others.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// Whatever is inserted, moved, deleted or wrongly marked, the ticks afterwards are Leopold's and references keep their items.
func TestEditsNeverChangeWhatIsDone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(2, 8).Draw(t, "size")
		var items []string
		after, done := map[string]string{}, map[string]bool{}
		for i := range size {
			title, marker := fmt.Sprint("item", i), ""
			if n := rapid.IntRange(0, i).Draw(t, "after"); n > 0 {
				marker, after[title] = fmt.Sprintf("(after: %d) ", 2*n), fmt.Sprint("item", n-1)
			}
			items = append(items, marker+title+"\n  - [ ] the same step")
		}
		p := valid(t, list(items...))
		for round := range rapid.IntRange(1, 5).Draw(t, "rounds") {
			finished := rapid.SampledFrom(p.Items).Draw(t, "finished")
			p, done[finished.Title] = p.Tick(finished.ID), true
			if rapid.Bool().Draw(t, "insert") {
				items = append(items, fmt.Sprint("new", round))
			} else if len(items) > 1 {
				items = items[1:]
			}
			items = rapid.Permutation(items).Draw(t, "order")
			source := list(items...)
			for strings.Contains(source, "[ ]") {
				source = strings.Replace(source, "[ ]", rapid.SampledFrom([]string{"[_]", "[x]"}).Draw(t, "mark"), 1)
			}
			p, _ = follow(t, p, strings.ReplaceAll(source, "[_]", "[ ]"))

			require.Len(t, p.Items, len(items))
			for _, item := range p.Items {
				require.Equal(t, done[item.Title], item.Done, item.Title)
				if i := slices.IndexFunc(p.Items, func(other *plan.Item) bool { return other.Title == after[item.Title] }); i >= 0 {
					require.Equal(t, []plan.ID{p.Items[i].ID}, item.After)
				} else {
					require.Empty(t, item.After)
				}
			}
		}
	})
}

// However its routes fall, a valid plan runs to its end, and each item at most once.
func TestARoutedPlanNeverDeadlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, declared := rapid.IntRange(1, 10).Draw(t, "size"), rapid.Bool().Draw(t, "declared")
		var items []string
		ends := map[int]string{}
		for n := 1; n <= size; n++ {
			item := fmt.Sprint("item", n, "\n  @emit k", n)
			if earlier := rapid.IntRange(1, max(n-1, 1)); n > 1 && rapid.Bool().Draw(t, "waits") {
				if declared {
					item = fmt.Sprintf("(after: %d, %d) %s", earlier.Draw(t, "after"), earlier.Draw(t, "after"), item)
				} else {
					item += fmt.Sprint("\n  @needs k", earlier.Draw(t, "needs"))
				}
			}
			if n < size && rapid.Bool().Draw(t, "routes") {
				later := rapid.IntRange(n+1, size)
				item += fmt.Sprintf("\n  @on ok -> %d\n  @on fail -> %d", later.Draw(t, "ok"), later.Draw(t, "fail"))
				ends[n] = rapid.SampledFrom([]string{"", "fail"}).Draw(t, "end")
			}
			items = append(items, item)
		}
		ran, final := play(t, valid(t, list(items...)), ends)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(ran))), len(ran))
		if last := ran[len(ran)-1]; final[last-1] != 'R' { // else a failure with no usable route, which a run would retry
			require.Empty(t, strings.Trim(final, "DBS"), final)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(encodings)) {
		f.Add(encodings[name]("# Task 1: é\n- [ ] a\n\t- [x] b <!-- c -->\n"), []byte("- [x] a"))
		f.Add(encodings[name]("- [x] a\n  - [ ] @tool `b`\n  @on exit!=0 -> 3\n1. [ ] (after: 1) c\n   @needs exit\n> ```"), []byte("- [ ] a\n- [x] c"))
	}
	f.Fuzz(func(t *testing.T, source, edited []byte) { requireSound(t, source, edited) })
}

func TestAnyMixOfMarkdownTicksSoundly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\n- [ ] a", "\n- [x] a", "\n  - [ ] b", "\n  - [x] b", "\n\t1. [ ] c", "\n- [~] d", "\n- [ ] (after: 1) e", "\n- ", "\n  ",
		"\n# Task 1: f", "\n# g", "\n---", "\n===", "\n```", "\n> ", "<!--", "-->", "\n<div>", "\n@on ok -> 2", "\n@emit k", "\n@tool x",
		"[ ] ", "[", "`", "\t", "\r", "é", "\u00a0", "\n- [\u00a0] h", "\x1b[0m",
	})
	encoding := rapid.SampledFrom(slices.Sorted(maps.Keys(encodings)))
	rapid.Check(t, func(t *rapid.T) {
		file := func(name string) []byte {
			return encodings[encoding.Draw(t, "encoding")](strings.Join(rapid.SliceOfN(pieces, 4, 20).Draw(t, name), ""))
		}
		requireSound(t, file("source"), file("edited"))
	})
}

// requireSound checks that a plan can be followed and resumed, and that ticking it all changes marks and nothing else.
func requireSound(t require.TestingT, source, edited []byte) {
	p := plan.Parse("PLAN.md", source)
	require.Len(t, p.InFileOrder().Standings(nil), len(p.Items))
	if p.Err() != nil {
		return
	}
	if next, _, err := p.Follow(edited); err == nil {
		requireResumes(t, next)
	}
	require.Equal(t, markdown.Decode(source), markdown.Decode(p.Source()))
	source = p.Source()
	for _, item := range p.Items {
		p = p.Tick(item.ID)
	}
	require.Zero(t, plan.Parse("PLAN.md", p.Source()).Open())
	require.Len(t, p.Source(), len(source))
	for i, b := range p.Source() {
		require.True(t, b == source[i] || b == 'x' && source[i] == ' ', "byte %d changed", i)
	}
	requireResumes(t, p)
}

// Each operation should take the same time for each box at both sizes.
func BenchmarkPlan(b *testing.B) {
	for _, size := range []int{100, plan.MaxBoxes} {
		items := []string{"First"}
		for n := 2; n <= size; n++ {
			items = append(items, fmt.Sprintf("(after: %d) Build part %d of the thing\n  and wrap\n  @scenario in -> out", n/2, n))
		}
		source := []byte(list(items...))
		edited := []byte(strings.Replace(string(source), "First", "The first", 1))
		p := plan.Parse("PLAN.md", source)
		require.NoError(b, p.Err())
		for _, operation := range []struct {
			name string
			run  func()
		}{
			{"parse", func() { plan.Parse("PLAN.md", source) }},
			{"follow", func() { _, _, _ = p.Follow(edited) }},
			{"survey", func() { p.Standings(nil) }},
			{"tick", func() { p.Tick(p.Items[0].ID).Bindings() }},
		} {
			b.Run(fmt.Sprintf("%s/%d", operation.name, size), func(b *testing.B) {
				for b.Loop() {
					operation.run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/box")
			})
		}
	}
}
