package dashboard

import (
	"testing"

	"leopold/internal/workspace"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const twoFiles = `diff --git a/a b/a
--- a/a
+++ b/a
@@ -7,3 +9,3 @@ func a() {
 same

--- a line that began with dashes
+diff --git a/forged b/forged
diff --git a/b b/b
@@ -0,0 +1,2 @@
+one
[… the rest of this file's change is left out …]
`

func TestAPatchIsReadByFileAndSaysWhichIsCut(t *testing.T) {
	files := []workspace.Change{{Path: "a", Added: 1, Removed: 1}, {Path: "b", Added: 2}, {Path: "c", Added: 1}}
	shown := changeOf(workspace.Diff{Files: files, Patch: twoFiles, Cut: true}).Files

	lines := []string{" same", " ", "--- a line that began with dashes", "+diff --git a/forged b/forged"}
	assert.Equal(t, []hunk{{Old: 7, New: 9, Heading: "func a() {", Lines: lines}}, shown[0].Hunks)
	assert.Equal(t, []hunk{{New: 1, Lines: []string{"+one"}}}, shown[1].Hunks)
	assert.Equal(t, []bool{false, true, true}, []bool{shown[0].Cut, shown[1].Cut, shown[2].Cut})
}

func FuzzEveryLineOfAChangeHasItsSign(f *testing.F) {
	f.Add(twoFiles)
	f.Add("diff --git a b\n@@ -1 +1 @@\n+-----BEGIN PRIVATE KEY-----\n \x1b[\n\\ No newline\n@@ -1 +1 @@\n")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, file := range changeOf(workspace.Diff{Files: make([]workspace.Change, 2), Patch: patch}).Files {
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					require.Regexp(t, `^[-+ \\][^\n\x1b]*$`, line)
				}
			}
		}
	})
}
