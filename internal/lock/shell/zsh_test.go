package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leopold/internal/lock/shell"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newZshStage(t *testing.T) stage {
	if _, err := exec.LookPath("zsh"); err != nil {
		t.Skip("zsh is not installed")
	}

	s := newStage(t, ".env,a.db,b.log,1.txt,07.txt,30.txt,my dir/x,data/dev/local.db,data/.old/c.db,app/(auth)/page.ts")
	require.NoError(t, os.Symlink("data", filepath.Join(s.dir, "link")))
	return s
}

func TestTheWalkSeesWhatZshRuns(t *testing.T) {
	s := newZshStage(t)
	for _, script := range []string{
		`d='my dir'; probe $d ${d}/x ${=d} $(echo $d) ${NOT_SET:-a b}`,
		`e=; w=(x 'y z'); probe $e $w "${w[@]}"; f() { probe $1 $@; }; f 'a b' c`,
		`f=data/dev/local.db; probe ${f:h} ${f:t} ${f:t:r}`,
		`echo a | read v; probe $v`,
		`() { probe anonymous }; repeat 1 probe again; =probe equals; noglob probe plain`,
		`echo 'a\nb' | xargs -n2 probe; print c | xargs probe`,
		`probe 'app/(auth)' app/\(auth\)/page.ts "<1-9>" HEAD^ a#b`,
		`v='a b'; bash -c 'v="c d"; probe $v'; probe $v`,
	} {
		assert.Equal(t, s.run("zsh", script), s.walk(shell.Zsh, script), script)
	}
}

// named returns the files that the walk takes the last command's words for, and those that the real shell gives it.
func (s stage) named(dialect shell.Dialect, script string) (walked, given []string) {
	words := func(line string) []string { return strings.Split(strings.TrimSpace(line), "|")[1:] }
	for _, word := range words(s.walk(dialect, script)) {
		for _, path := range shell.Glob(shell.Join(s.dir, word)) {
			walked = append(walked, strings.TrimPrefix(path, s.dir+"/"))
		}
	}

	given = words(s.run(string(dialect), script))
	slices.Sort(walked)
	slices.Sort(given)
	return slices.Compact(walked), slices.Compact(given)
}

func TestGlobsFitWhatZshGives(t *testing.T) {
	s := newZshStage(t)
	for _, script := range []string{
		"probe **/*.db", "probe data/**/dev", "probe data/**/", "probe [[:digit:]]*", "probe [^a]*.*",
		"probe *.(db|log)", "probe (a|b).*", "probe **/*.(db|ts)", "probe (.env|a.db)", "probe {a,b}.(db|log)",
		"probe <1-9>.txt", "probe <->.txt",
		"probe *(.)", "probe *(/)", "probe *(@)", "probe *(D)", "probe *(.DN)", "probe **/*.db(D)", "probe **/*.db(:h)",
		"setopt nobareglobqual; probe *.(db)",
		"setopt globdots; probe * **/*.db", "setopt extended_glob; probe ^*.txt", "setopt extendedglob; probe *.*~a*",
	} {
		walked, given := s.named(shell.Zsh, script)
		if strings.HasSuffix(script, "(:h)") {
			given[0] = s.dir // The directory of a.db, which zsh calls ".".
		}
		assert.ElementsMatch(t, given, walked, script)
	}
}

func TestAGlobThatIsHalfUnderstoodFitsAllThatZshGives(t *testing.T) {
	s := newZshStage(t)
	for _, script := range []string{
		"probe *(om[1,2])", "probe *(^/)", "probe **/*(.mh-1)", "probe *(-/)", "probe <5->.txt", "probe data/**",
		"probe ***/local.db", "setopt extendedglob; probe a.^log",
		"setopt extendedglob; probe 0#<->.txt", "setopt extendedglob; probe (#i)A.DB",
		"setopt extendedglob; probe *(#q.)", "setopt extendedglob; probe **/*.db~data/*",
	} {
		walked, given := s.named(shell.Zsh, script)
		for _, path := range given {
			same := func(other string) bool { return resolved(s.dir, other) == resolved(s.dir, path) }
			assert.True(t, slices.ContainsFunc(walked, same), "%s: %s is not in %s", script, path, walked)
		}
	}
}

func resolved(dir, path string) string {
	found, _ := filepath.EvalSymlinks(filepath.Join(dir, path))
	return found
}

func TestCodeInAQualifierIsFollowed(t *testing.T) {
	s := newStage(t, "a")
	assert.Equal(t, s.dir+"|inside\n", s.walk(shell.Zsh, `ls *(e:'probe inside':)`))
}

func TestAShellThatIsNeitherMayBeEither(t *testing.T) {
	assert.Equal(t, []shell.Dialect{shell.Zsh}, shell.DialectsOf("/bin/zsh"))
	assert.Equal(t, []shell.Dialect{shell.Bash}, shell.DialectsOf("/opt/homebrew/bin/bash"))
	assert.Len(t, shell.DialectsOf("/usr/bin/fish"), 2)
	assert.Len(t, shell.DialectsOf("/bin/bash", "/bin/zsh"), 2)
}
