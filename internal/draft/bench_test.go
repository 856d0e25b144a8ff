package draft

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/git/gittest"
	"leopold/internal/plan"
)

// BenchmarkChecklist archives a mission and puts a checklist in its place. Half of its boxes must be nested.
func BenchmarkChecklist(b *testing.B) {
	for _, boxes := range []int{200, 2000} {
		b.Run(fmt.Sprint(boxes), func(b *testing.B) {
			var source strings.Builder
			for n := range boxes / 2 {
				fmt.Fprintf(&source, "- [ ] %d. Add a part\n- [ ] %[1]d.1 Test it\n  - _Requirements: 1.1_\n", n+1)
			}
			p := gittest.New(b, "").Project()
			file := &File{Path: p.Root + "/tasks.md", Checklist: plan.Parse("tasks.md", []byte(source.String()))}

			for b.Loop() {
				author, err := Begin(b.Context(), Request{Project: p, Dir: p.Root, Source: Source{File: file}, Replace: true})
				require.NoError(b, err)
				_, err = author.Accept()
				require.NoError(b, err)
				author.Close()
			}
		})
	}
}
