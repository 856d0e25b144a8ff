package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

type row struct{ label, value string }

// table lays rows out in two columns.
func table(p feed.Printer, rows []row) string {
	width := 0
	for _, r := range rows {
		width = max(width, len(r.label))
	}

	var b strings.Builder
	for _, r := range rows {
		fmt.Fprintf(&b, "  %s  %s\n", p.Paint(feed.Faint, fmt.Sprintf("%-*s", width, r.label)), r.value)
	}
	return b.String()
}

// largestFirst returns the keys of m, from that with the largest value down.
func largestFirst[K ~string, V cmp.Ordered](m map[K]V) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int {
		return cmp.Or(cmp.Compare(m[b], m[a]), cmp.Compare(a, b))
	})
}

// counts lists the largest few counts, as in "3 green, 1 red".
func counts[K ~string](m map[K]int) string {
	const most = 6
	var parts []string
	for _, key := range largestFirst(m)[:min(len(m), most)] {
		name := strings.ReplaceAll(text.Line(string(key), 40), string(journal.StillRed), "red before the run")
		parts = append(parts, fmt.Sprintf("%d %s", m[key], name))
	}
	if len(m) > most {
		parts = append(parts, "…")
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// shares draws each part of a whole as a bar.
func shares[K ~string](p feed.Printer, m map[K]float64, show func(float64) string) []row {
	total := 0.0
	for _, value := range m {
		total += max(value, 0)
	}

	var rows []row
	for _, key := range largestFirst(m) {
		if m[key] > 0 {
			share := m[key] / total
			bar := fmt.Sprintf("%s %3.0f%%  %s", p.Bar(feed.Choice, share, 20), 100*share, show(m[key]))
			rows = append(rows, row{text.Line(string(key), 20), bar})
		}
	}
	return rows
}
