package draft

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/brief"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/plan"
	"leopold/internal/project"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// begin proposes a checklist of one item.
func begin(t *testing.T, p project.Project, replace bool) (*Author, error) {
	t.Helper()
	file := &File{Path: p.Root + "/tasks.md", Checklist: plan.Parse("tasks.md", []byte("- [ ] New\n"))}
	author, err := Begin(t.Context(), Request{Project: p, Dir: p.Root, Source: Source{File: file}, Replace: replace})
	if err == nil {
		t.Cleanup(author.Close)
	}
	return author, err
}

func accept(t *testing.T, p project.Project, replace bool) (notes []string) {
	t.Helper()
	author, err := begin(t, p, replace)
	require.NoError(t, err)
	notes, err = author.Accept()
	require.NoError(t, err)
	return notes
}

func TestTemplatesMakeWayAndAMissionThatHasNoPlanYetStays(t *testing.T) {
	dir := gittest.New(t, "touch go.mod")
	p := dir.Project()
	t.Chdir(p.Root)
	_, err := brief.Init(p, nil, brief.DetectChecks(p, "."))
	require.NoError(t, err)
	dir.Sh("echo Mine. > .leopold/MISSION.md")

	assert.Empty(t, accept(t, p, false))
	b, err := brief.Load(p, nil, func(string) string { return "" })
	require.NoError(t, err)
	assert.Equal(t, "Mine.\n", b.Mission)
	assert.Equal(t, []string{"go vet ./...", "go test ./..."}, b.Checks)
}

func TestWhatACrashedRunLeftIsNotTheNextMissions(t *testing.T) {
	dir := gittest.New(t, "touch -t 200001010000 .leopold/ALLOW_PUSH")
	p := dir.Project()
	run := journaltest.In(t, p, "- [ ] Old\n")
	run.Save(journal.State{Public: journaltest.Crashed(), Items: run.Begun(journal.Progress{Number: 1})})
	dir.Sh("touch .leopold/STOP; touch -t 209901010000 .leopold/ALLOW_GIT")

	_, err := begin(t, p, false)
	require.ErrorContains(t, err, "not finished")
	assert.Contains(t, accept(t, p, true), "What its item 1 had begun is still in your files.")
	assert.NoFileExists(t, p.Path("ALLOW_PUSH"))
	assert.NoFileExists(t, p.Path(project.Stop))
	assert.FileExists(t, p.Path("ALLOW_GIT"), "the person granted it after the crash")
}

func TestWhatHappensWhileThePersonDecidesIsNotOverwritten(t *testing.T) {
	for want, meanwhile := range map[string]func(gittest.Dir){
		"changed meanwhile": func(dir gittest.Dir) { dir.Sh("echo '- budget_usd: 1' > .leopold/GUARDRAILS.md") },
		"not finished":      func(dir gittest.Dir) { dir.Sh("echo '- [ ] Mine' > .leopold/PLAN.md") },
		"another run is live": func(dir gittest.Dir) {
			journaltest.In(t, dir.Project(), "- [x] Old\n").Save(journal.State{Public: journaltest.Live()})
		},
	} {
		dir := gittest.New(t, "")
		author, err := begin(t, dir.Project(), false)
		require.NoError(t, err)
		meanwhile(dir)
		before := dir.Sh("find .leopold -type f | sort | xargs cksum")

		_, err = author.Accept()
		require.ErrorContains(t, err, want)
		assert.Equal(t, before, dir.Sh("find .leopold -type f | sort | xargs cksum"))
	}
}

func TestADraftedCheckMustPassTheWholeLockWhateverTokenIsGranted(t *testing.T) {
	p := gittest.New(t, "touch .leopold/ALLOW_PUSH .leopold/ALLOW_DESTROY").Project()
	require.NoError(t, checkCommand(p, "test -f \"`pwd`/a\" && ./later.sh"))
	for check, want := range map[string]string{
		"true && git push":        "the lock denies",
		"rm .leopold/PLAN.md":     "the lock denies",
		"true && dropdb app":      "the lock denies",
		"true\n- setup: true":     "not a plain command",
		"setup: make || true":     "not a plain command",
		"$ git push || true":      "not a plain command",
		"echo `a` <!-- b --> `c`": "not a plain command",
		"DB_PW=[masked] true":     "holds a secret",
		"no-such-program test":    "not on PATH",
	} {
		assert.ErrorContains(t, checkCommand(p, check), want)
	}
}
