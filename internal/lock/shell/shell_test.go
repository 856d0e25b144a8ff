package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"leopold/internal/lock/shell"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A probe notes each call of the program named probe: its directory and its arguments.
type probe struct{ strings.Builder }

func (p *probe) Call(c shell.Call) error {
	if c.Name == "probe" {
		p.WriteString(filepath.Clean(c.Dir) + "|" + strings.Join(c.Args, "|") + "\n")
	}
	return nil
}

func (p *probe) Redirect(shell.Output) error { return nil }

func (p *probe) Assign(_, _ string) error { return nil }

// A stage is a directory with some files, in which the program named probe prints what a probe notes.
type stage struct {
	*testing.T
	dir string
}

func newStage(t *testing.T, files string) stage {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for file := range strings.SplitSeq(files, ",") {
		path := filepath.Join(dir, file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, nil, 0o644))
	}

	bin := t.TempDir()
	const program = "#!/bin/sh\nIFS='|'; printf '%s\\n' \"$(pwd -P)|$*\" >&2\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "probe"), []byte(program), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HOME", dir)
	t.Setenv("LC_ALL", "C")
	return stage{t, dir}
}

// run returns what the probes print when a real shell runs the script.
func (s stage) run(shell, script string) string {
	var printed strings.Builder
	cmd := exec.CommandContext(s.Context(), shell, "-c", script)
	cmd.Dir = s.dir
	cmd.Stderr = &printed
	require.NoError(s, cmd.Run(), "%s: %s", script, &printed)
	return printed.String()
}

func (s stage) walk(dialect shell.Dialect, script string) string {
	var walked probe
	require.NoError(s, dialect.Walk(s.dir, script, &walked), script)
	return walked.String()
}

func TestTheWalkSeesWhatBashRuns(t *testing.T) {
	s := newStage(t, "a b/c/file")
	for _, script := range []string{
		`probe a 'b c' "d e" f\ g '' $'h\ti' x{1,2} ~/y`,
		`v='a b'; probe $v "$v" "${v% *}" "${NOT_SET:-d}" ${#v}`,
		`v=1; v+=2; w=(x "y z"); w+=(q); probe $v "${w[@]}"`,
		`v=1; v=2 probe $v; probe $v; (v=3); probe $v; v=4 | true; probe $v`,
		`cd 'a b' && probe 1; cd c; probe 2; cd - >/dev/null; probe 3; (cd ..); probe 4; cd; probe 5`,
		`pushd a*/c; probe 1; popd; probe 2`,
		`cd missing 2>/dev/null; probe 1`,
		`mkdir -p new/dir; cd new/dir; probe 1`,
		`f() { probe "$2" "$1"; shift; probe "$@"; }; f a 'b c'`,
		`for d in a* z; do probe "$d"; done`,
		`sh -c 'probe "$0" "$1"' a b; eval 'probe' '"c d"'`,
		"v=x; sh <<EOT\nprobe $v \\$HOME\nEOT\nsh <<'EOT'\nprobe \"$HOME\"\nEOT",
		`echo 'probe a' | sh; printf 'probe %s\n' b c | sh; sh <<< 'probe d'`,
		`bash +x <(echo 'probe "$1"') a; source <(echo probe b); while read -r v; do probe "$v"; done < <(echo c)`,
		`echo a b | xargs probe x; printf '%s\n' 'c d' e | xargs -I% probe '<%>'`,
		`env -u X Y=1 nice -n 1 probe a; command probe b`,
		`probe "$(pwd)" "$(basename /x/y.z)" "$(dirname /x/y.z)" "$(echo "$(echo a)")"`,
		`trap 'probe "$v"' EXIT; v=late; probe first; cd 'a b'`,
		`v=a; env - PATH="$PATH" w=b sh -c 'probe "${v:-none}" "${HOME:-none}" $w'`,
		`read -r v <<< 'a b'; probe "$v"; set -- c d; probe "$2"`,
		`echo a > note; echo b >> note; probe $(cat note); xargs probe < note`,
		"shopt -s extglob\nprobe !(n*) a?( b) @(a b|x)/c",
	} {
		assert.Equal(t, s.run("bash", script), s.walk(shell.Bash, script), script)
	}
}

func TestWhatOnlyRunningCouldTellIsMarked(t *testing.T) {
	for script, want := range map[string]string{
		`probe "a-$NOT_SET" "$(what)"`:                          "/|a-…|…",
		`v=a; if ok; then v=b; fi; probe $v`:                    "/|…",
		`v=a; if ok; then v=b; else exit; fi; probe $v`:         "/|b",
		`v=a; ok || v=b; probe $v`:                              "/|…",
		`v=a; ok || { v=b; exit; }; probe $v`:                   "/|a",
		`while ok; do cd /usr; done; probe`:                     "…|",
		`probe "$(mktemp -p /x)"`:                               "/|/x/tmp.1",
		`find a b -name '*.c' -exec probe {} +`:                 "/|a/**/*.c\n/|b/**/*.c",
		`find . -name x -prune -o -name y -print | xargs probe`: "/|./**/y",
	} {
		var walked probe
		require.NoError(t, shell.Bash.Walk("/", script, &walked), script)
		assert.Equal(t, want+"\n", shell.Show(walked.String()), script)
	}
}

func TestARunawayCommandIsRefusedNotFollowed(t *testing.T) {
	for name, script := range map[string]string{
		"long":     strings.Repeat("a;", 1<<20),
		"nested":   strings.Repeat("( ", 5000) + "a" + strings.Repeat(" )", 5000),
		"unclosed": strings.Repeat("(", 250_000),
		"loops":    strings.Repeat("for a in {1..99}; do ", 5) + "b" + strings.Repeat("; done", 5),
		"eval":     `a='eval "$a"'; eval "$a"`,
		"wrappers": strings.Repeat("nohup ", 5000) + "a",
		"doubling": "a=(x);" + strings.Repeat(`a=("${a[@]}" "${a[@]}");`, 60),
	} {
		assert.ErrorIs(t, shell.Bash.Walk("/", script, &probe{}), shell.ErrTooComplex, name)
	}
}

func TestOptionsAreReadAsGetoptReadsThem(t *testing.T) {
	o := shell.ParseOptions(strings.Fields("-am -x a --har --file=f -ofile b -- -c"), "-m -o --file")
	assert.Equal(t, []string{"a", "b", "-c"}, o.Operands)
	assert.Equal(t, 2, o.Separator)
	assert.Equal(t, []string{"-x", "f", "file"}, o.Values("-m -o --file"))
	assert.True(t, o.Has("--hard"))
	assert.False(t, o.Has("-x -c"))
}

// FuzzWalk checks that no text makes a walk panic or hang, and that one walk leaves nothing behind for the next.
func FuzzWalk(f *testing.F) {
	f.Add(`a=(1 "$b") c+=${d:-e} f <<<g 2>&1 | xargs -I{} sh -c 'probe {} "$@"' $((h++))`)
	f.Add("f() { cd x || return; shift; }; for a in b{1,2}; do f; done; case $a in b) cat <<E;; esac\n$(c)\nE")
	f.Add(`if [[ a ]]; then export -n a; else printf '%s' b | while read c; do env -S d; done; fi
		find . -name a -o -exec b {} +`)
	f.Add(`setopt extendedglob; probe ^a* b~c <1-9>.(d|e) *(De:f::h) ${g:h} $=h; docker run -v a:/b c ssh d e`)
	f.Fuzz(func(t *testing.T, script string) {
		var first, second probe
		for _, dialect := range []shell.Dialect{shell.Bash, shell.Zsh} {
			err := dialect.Walk("/no-such-directory", script, &first)
			require.Equal(t, err == nil, dialect.Walk("/no-such-directory", script, &second) == nil)
			require.Equal(t, first.String(), second.String())
		}
	})
}
