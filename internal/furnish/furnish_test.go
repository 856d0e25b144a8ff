package furnish

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/git/gittest"
)

// pair returns an original, in which script has run, and an empty directory for its copy.
func pair(t *testing.T, script string) (from, to gittest.Dir, m Mirror) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dir := gittest.Dir{T: t, Path: base}
	dir.Sh("mkdir 'my app' copy; cd 'my app'; " + script)

	from = dir.In("my app")
	to = dir.In("copy")
	return from, to, Mirror{From: from.Path, To: to.Path, Redirect: NewRedirect(from.Path, to.Path)}
}

func TestOnlyPathsIntoTheOriginalAreRedirected(t *testing.T) {
	r := NewRedirect("/home/my app", "/lane")
	for text, want := range map[string]string{
		"/home/my app":                         "/lane",
		"#!/home/my app/.venv/bin/python\n":    "#!/lane/.venv/bin/python\n",
		"/home/my app/a:/home/my app/b:/usr":   "/lane/a:/lane/b:/usr",
		`{"url": "file:///home/my%20app/src"}`: `{"url": "file:///lane/src"}`,
		"cc -I/home/my app/include":            "cc -I/lane/include",
		"/home/my app/.github":                 "/lane/.github",
	} {
		assert.Equal(t, want, string(r.Text([]byte(text))))
	}

	for _, text := range []string{
		"/home/my apple", "/home/my app-old/x", "/mnt/home/my app", "/home/my app/.git/hooks", "/home/my app/.leopold",
		"\x00/home/my app",
	} {
		assert.Equal(t, text, string(r.Text([]byte(text))))
	}
}

func TestTheOriginalIsKnownByTheNameThatTheShellHasForIt(t *testing.T) {
	from, to, _ := pair(t, "ln -s 'my app' ../alias")
	alias := from.In("../alias").Path
	t.Setenv("PWD", alias+"/src")

	assert.Equal(t, to.Path+"/x", string(NewRedirect(from.Path, to.Path).Text([]byte(alias+"/x"))))
}

func TestVariablesFollowButForThePersonsOwn(t *testing.T) {
	env := []string{
		"PATH=/old", "PATH=/app/.git/shim:/app/.venv/bin:/bin", "VIRTUAL_ENV=/app/.venv", "A=/app", "A=1",
		"LEOPOLD_PROJECT=/app", "HOME=/app/home", "AGENT_HOME=/app/.agent",
	}
	assert.ElementsMatch(t,
		[]string{"PATH=/app/.git/shim:/lane/.venv/bin:/bin", "VIRTUAL_ENV=/lane/.venv"},
		NewRedirect("/app", "/lane").Env(env, "AGENT_"))
}

func FuzzARedirectCanBeReversed(f *testing.F) {
	f.Add("a=/from/x:/from -I/from /fromage x/from /from/.git")
	there := NewRedirect("/from", "/to/here")
	back := NewRedirect("/to/here", "/from")
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "/to/here") && len(text) < sniffed/2 {
			assert.Equal(t, text, string(back.Text(there.Text([]byte(text)))))
		}
	})
}

func TestACopyStandsOnItsOwn(t *testing.T) {
	from, to, m := pair(t, `
		mkdir -p deps/node_modules/.bin deps/node_modules/a deps/site-packages/__pycache__ deps/empty ../store
		cd deps; echo stored > ../../store/file; ln ../../store/file linked; chmod 600 linked; mkfifo pipe
		echo "$PWD" | tee node_modules/.bin/a node_modules/a/index.js site-packages/a.pth site-packages/__pycache__/a
		ln -s "$PWD/linked" absolute; ln -s ../src near; ln -s ../../store beside
		mkdir worktree; echo "gitdir: /app/.git/worktrees/w" > worktree/.git`)

	done, err := m.Update(t.Context(), []string{"deps"})
	require.NoError(t, err)
	assert.Equal(t, []string{"deps/worktree"}, done.Worktrees)
	assert.Equal(t, map[string]string{
		"linked":                  "stored\n",
		"node_modules/.bin/a":     to.Path + "/deps\n",
		"node_modules/a/index.js": from.Path + "/deps\n",
		"site-packages/a.pth":     to.Path + "/deps\n",
		"absolute":                "->" + to.Path + "/deps/linked",
		"near":                    "->../src",
		"beside":                  "->" + from.In("../store").Path,
	}, to.In("deps").Files())

	assert.Equal(t, "deps/linked", to.Sh("test -d deps/empty; echo changed > deps/linked; find deps -perm 600"))
	assert.Equal(t, "stored", from.Sh("cat ../store/file"))
}

func TestAnUpdateUndoesWhatWasDoneToTheCopy(t *testing.T) {
	from, to, m := pair(t, "mkdir -p d/sub; for f in same edited gone sub/a; do echo 1 > d/$f; done; ln -s same d/link")
	_, err := m.Update(t.Context(), []string{"d"})
	require.NoError(t, err)
	inode := to.Sh("ls -i d/same")

	to.Sh(`echo store > ../file; rm -r d/gone d/sub d/edited; ln ../file d/edited; touch d/sub extra
		mkdir -p d/new/locked; chmod 500 d/new; ln -sf other d/link`)
	_, err = m.Update(t.Context(), []string{"d", "extra"})
	require.NoError(t, err)
	assert.Equal(t, from.Files(), to.Files())
	assert.Equal(t, inode, to.Sh("ls -i d/same"))
	assert.Equal(t, "store", to.Sh("cat ../file"), "a hard link was written through")
}

func TestNothingIsWrittenThroughALinkInTheCopy(t *testing.T) {
	_, to, m := pair(t, "mkdir d ../elsewhere; touch d/file; ln -s ../elsewhere ../copy/d")

	_, err := m.Update(t.Context(), []string{"d/file"})
	require.NoError(t, err)
	assert.Empty(t, to.In("../elsewhere").Files())
}

func TestTheLargestAreLeftOutWhole(t *testing.T) {
	from, _, m := pair(t, "mkdir big; printf 123456 | tee big/a big/b > medium; printf 1 > small")
	if m.canClone(from.In("small").Path) {
		assert.Empty(t, m.Excess([]string{"big", "medium", "small"}, 1))
		return
	}

	assert.Empty(t, m.Excess([]string{"big", "medium", "small"}, 19))
	assert.Equal(t, []string{"big"}, m.Excess([]string{"big", "medium", "small"}, 18))
	assert.Equal(t, []string{"big", "medium"}, m.Excess([]string{"big", "medium", "small"}, 6))
}

func TestAnEnvironmentOutsideTheProjectImportsTheCopy(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	from, to, m := pair(t, `
		mkdir src lib; echo "WHERE = 'original'" | tee src/by_path.py > lib/renamed.py
		python3 -m venv --without-pip ../env; site=$(echo ../env/lib/*/site-packages)
		printf '%s\nimport __editable___finder\n' "$PWD/src" > "$site/app.pth"
		echo 'import builtins; builtins.OWN_HOOK = "ran"' > "$site/sitecustomize.py"
		cat > "$site/__editable___finder.py" <<END
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, "$PWD/lib/renamed.py") if name == "by_finder" else None
sys.meta_path.append(Finder)
END`)
	to.Sh(`mkdir src lib; echo "WHERE = 'copy'" | tee src/by_path.py > lib/renamed.py`)
	hook := from.In("../hook").Path
	require.NoError(t, WritePythonHook(hook))

	const script = `../env/bin/python -B -c 'import by_path, by_finder; print(by_path.WHERE, by_finder.WHERE)'`
	assert.Equal(t, "original original", to.Sh(script))
	for _, entry := range m.Redirect.PythonEnv(os.Environ(), hook) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	assert.Equal(t, "copy copy", to.Sh(script))

	// Some systems have a sitecustomize of their own, which comes before the environment's.
	const hidden = `../env/bin/python -B -c 'import builtins; print(getattr(builtins, "OWN_HOOK", "hidden"))'`
	assert.Equal(t, to.Sh("PYTHONPATH= "+hidden), to.Sh(hidden))
}

func TestAnInstallFromALaneLeavesASharedEnvironmentPointingAtTheOriginal(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	from, _, _ := pair(t, `python3 -m venv --without-pip ../env; cd ..; mkdir -p lane-1/src lane-2/src
		for n in 1 2; do echo "LANE = $n" > lane-$n/src/app.py; touch lane-$n/.git; done
		cd env/lib/*/site-packages; mkdir app.dist-info; lane=$(cd ../../../../lane-1; pwd)
		printf '%s\n' "$lane/src" "$lane-other" > app.pth; echo "file://$lane" > app.dist-info/direct_url.json`)
	hook := from.In("../hook").Path
	require.NoError(t, WritePythonHook(hook))
	for _, entry := range NewRedirect(from.Path, from.In("../lane-2").Path).PythonEnv(os.Environ(), hook) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}

	assert.Equal(t, "2", from.Sh(`../env/bin/python -B -c 'import app; print(app.LANE)'`))
	assert.Equal(t, from.Path+"/src\n"+from.In("../lane-1-other").Path+"\nfile://"+inURL(from.Path),
		from.Sh("cd ../env/lib/*/site-packages; cat app.pth app.dist-info/*"))
}
