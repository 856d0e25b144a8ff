package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/project"
)

func inDirectoryWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
}

func TestASentenceIsToldFromAMistypedName(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"README.md": "hello", "docs/tasks.md": "- [ ] a", "my plan.md": "Do it.", "src/a.pdf": "%PDF\x00", "empty.md": "\n",
	})
	read := func(words string) (Source, error) { return ReadSource(t.Context(), project.Project{}, words) }

	for _, sentence := range []string{
		"add CSV export", "Fix README.md", "Update docs/tasks.md", "src/a.go is too slow", "make it #333", "导出订单为表格",
	} {
		source, err := read(sentence)
		require.NoError(t, err)
		assert.Equal(t, Source{Sentence: sentence}, source)
	}

	for words, want := range map[string]string{
		"docs/taks.md":                "did you mean docs/tasks.md?",
		"docs/tasks":                  "did you mean docs/tasks.md?",
		"my plans.md":                 "did you mean my plan.md?",
		"doc/the tasks.md":            "there is no file",
		"计划.md":                       "there is no file",
		"todo.txt":                    "there is no file",
		"status":                      "one word is too little",
		"https://example.test/a":      "not the address of a GitHub issue",
		" ":                           "is empty",
		"empty.md":                    "is empty",
		"src":                         "is a directory",
		"src/a.pdf":                   "is not text",
		strings.Repeat("a ", 100_000): "over 128 KiB",
	} {
		_, err := read(words)
		require.ErrorContains(t, err, want)
	}

	for words, isChecklist := range map[string]bool{"docs": true, "docs/tasks.md": true, "my plan.md": false} {
		source, err := read(words)
		require.NoError(t, err)
		require.NotNil(t, source.File)
		assert.Equal(t, isChecklist, source.IsChecklist())
	}
}

func TestBoxesThatOnlySayHowToTryTheWorkAreNoChecklist(t *testing.T) {
	const steps = "# Plan\n\n## Steps\n\n1. Add the model\n2. Add the view\n\n"
	for content, isChecklist := range map[string]bool{
		steps + "## Verification\n\n- [ ] Tests pass\n":                        false,
		steps + "## 3. Success Criteria:\n\n### Manual\n\n- [ ] It opens\n":    false,
		steps + "- [ ] Add the route\n\n## Test plan\n\n- [ ] Tests pass\n":    true,
		steps + "## Verification of e-mail addresses\n\n- [ ] Send the link\n": true,
		"# Export\n\n## Acceptance criteria\n\n- [ ] Orders download as CSV\n": true,
	} {
		inDirectoryWith(t, map[string]string{"plan.md": content})
		source, err := ReadSource(t.Context(), project.Project{}, "plan.md")
		require.NoError(t, err)
		assert.Equal(t, isChecklist, source.IsChecklist(), content)
	}
}

func TestAnIssueIsKnownByItsNumberOrAddress(t *testing.T) {
	const address = "https://github.com/shop/web.app/issues/7"
	for words, want := range map[string]string{
		"#12": "12", "12": "12", "Fix #12, but only the API": "12",
		address + "#issuecomment-1": address, "do " + address + ".": address,
		"12 new colours": "", "use #123456 for links": "", "fix #fff": "", "https://github.com/shop/web/pull/7": "",
	} {
		assert.Equal(t, want, issueIn(words), words)
	}
}

func TestWorkersAreSentToACopyOfTheChecklistThatTheyHave(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"home/same.md": "- [ ] a", "tree/same.md": "- [ ] a", "home/edited.md": "- [ ] b", "tree/edited.md": "- [ ] a",
	})
	dir, err := filepath.Abs(".")
	require.NoError(t, err)
	dir = disk.Resolve(dir)
	p := project.Project{Root: dir + "/tree", Top: dir + "/tree", Worktree: project.Worktree{Name: "x", Home: dir + "/home"}}

	for name, want := range map[string]string{
		"home/same.md":   "in `same.md`.",
		"home/edited.md": "in `.leopold/PLAN.md` or, if your tree lacks that, in `" + dir + "/home/edited.md`.",
	} {
		source, err := ReadSource(t.Context(), p, name)
		require.NoError(t, err)
		assert.Contains(t, checklistMission(p, source.File), want)
	}
}
