package inline_test

import (
	"strings"
	"testing"

	"leopold/internal/lock/inline"
	"leopold/internal/lock/shell"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(language inline.Language, source string) (inline.Reading, error) {
	getenv := func(name string) string { return map[string]string{"HOME": "/h", "TMPDIR": "/t"}[name] }
	return inline.Code{Language: language, Source: source, Dir: "/p", Args: []string{"arg"}, Getenv: getenv}.Read()
}

// spell writes the steps as a line of shell, with no quotes.
func spell(steps []inline.Step) string {
	var commands []string
	for _, step := range steps {
		command := strings.Replace(strings.Join(step.Words, " "), " --", "", 1)
		if step.Dir != "/p" {
			command = "cd " + step.Dir + " && " + command
		}
		commands = append(commands, shell.Show(command))
	}
	return strings.Join(commands, "; ")
}

var examples = map[inline.Language][][2]string{
	inline.Python: {
		{`import os; os.remove("a")`, "rm a"},
		{"from os import remove as r, path\nr(path.join('a', 'b'))", "rm a/b"},
		{"import shutil as sh\nd = 'a'\nsh.rmtree(f'{d}/{{b}}')", "rm -r a/{b}"},
		{`shutil.rmtree(os.path.expanduser("~/a") + name)`, "rm /h/a…"},
		{`(Path.home() / "a" / "b").parent.unlink()`, "rm /h/a"},
		{`os.remove(os.path.join("a", os.environ["HOME"], sys.argv[1]))`, "rm /h/arg"},
		{"for f in ('a', 'b'):\n  os.unlink('x/' + f)", "rm x/a x/b"},
		{`[p.unlink() for p in Path("a").rglob("*.db")]`, "rm a/**/*.db"},
		{`[os.remove(f) for f in glob.glob("*") if old(f)]`, "rm …"},
		{`open("a", "w"); open("b", mode="a"); open("c"); Path("d").write_text("")`, "tee a; tee -a b; tee d"},
		{`s = open("a").read(); open("./a", "w").write(s)`, "sponge ./a"},
		{`if not os.path.exists("b"): shutil.copy("a", "b")`, "cp -n a b"},
		{`subprocess.run(["a"] + ["b", x], cwd="c", env={**os.environ, "K": "v"})`, "cd /p/c && env K=v a b …"},
		{`os.system("a " "b")`, "sh -c a b"},
		{"with tempfile.TemporaryDirectory() as d:\n  os.chdir(d); os.remove('a')", "cd /t/tmp.code1 && rm a"},
		{`os.kill(1, 0); os.kill(2, signal.SIGTERM)`, "kill 2"},

		// What is not known stays so.
		{"p = 'a'\ndef f(p): os.remove(p)", "rm …"},
		{"p = 'a'\nq, p = g()\nos.remove(p)", "rm …"},
		{`os.remove("a" if x else "b")`, "rm …"},
		{`subprocess.run(["git", "commit"], cwd=repo)`, ""},

		// What only looks like a call is none.
		{"# os.remove('a')\nprint(\"os.remove('a')\", '''\nos.remove('a')''')", ""},
		{`xs.remove("a"); "a".replace("b", "c"); os.getcwd().replace("a", "b"); exec("a")`, ""},
	},
	inline.JavaScript: {
		{`require("node:fs").rmSync("a", {recursive: true}); fs.promises.rm("b")`, "rm -r a; rm b"},
		{"const { unlink } = require('fs/promises'), d = os.homedir()\nawait unlink(`${d}/a`)", "rm /h/a"},
		{"import * as f from 'fs'\nimport { exec as x } from 'child_process'\nf.rm('a'); x('b')", "rm a; sh -c b"},
		{`["a", "b"].forEach((f) => fs.unlinkSync(f))`, "rm a b"},
		{`for (const f of ["a"]) { fs.renameSync(f, process.env.HOME) }`, "mv a /h"},
		{`fs.writeFileSync("a", "", {flag: "a"}); fs.writeFileSync("b", "", {mode: 0o600})`, "tee -a a; tee b"},
		{`child_process.spawn("a", ["b"], {cwd: "/c"})`, "cd /c && a b"},
		{`s.replace(/"/g, ""); fs.rmSync("a") // fs.rmSync("b")`, "rm a"},
		{`/a/.exec("b"); db.exec("c"); set.rm("d")`, ""},
	},
	inline.Ruby: {
		{`FileUtils.rm_rf "#{Dir.home}/a" if x`, "rm -r /h/a"},
		{"system 'a', 'b'; puts `c`", "a b; sh -c c"},
	},
	inline.PHP:  {{`$d = getenv("HOME"); unlink("$d/a" . '$b'); exec("c");`, "rm /h/a$b; sh -c c"}},
	inline.Perl: {{`my $f = "$ENV{HOME}/a"; unlink $f or die`, "rm /h/a"}},
}

func TestCallsBecomeTheCommandsThatDoTheSame(t *testing.T) {
	for language, rows := range examples {
		for _, row := range rows {
			reading, err := read(language, row[0])
			require.NoError(t, err)
			assert.Equal(t, row[1], spell(reading.Steps), row[0])
		}
	}
}

func TestWhatCodeTellsADatabaseIsFound(t *testing.T) {
	reading, err := read(inline.Python, "q = 'DROP ' + t # why\nsqlite3.connect('a.db').execute(q)")
	require.NoError(t, err)
	assert.Equal(t, []string{"DROP " + shell.Unknown}, reading.Queries)
	assert.Equal(t, []string{"/p/a.db"}, reading.Databases)
	assert.Equal(t, "q = \"\" + t \nsqlite3.connect(\"\").execute(q)", reading.Outline)
}

func TestCodeThatWouldTakeLongToReadIsRefused(t *testing.T) {
	reuse := "a = '" + strings.Repeat("a", 100_000) + "';" + strings.Repeat("f(a);", 10_000)
	for _, source := range []string{strings.Repeat("(", 1000), strings.Repeat("`${", 1000), reuse} {
		_, err := read(inline.JavaScript, source)
		require.ErrorIs(t, err, shell.ErrTooComplex)
	}
}

// FuzzRead checks that no text makes a reading panic or hang, or hides a call on the line before it.
func FuzzRead(f *testing.F) {
	for _, rows := range examples {
		for _, row := range rows {
			f.Add(row[0])
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for language, rows := range examples {
			if reading, err := read(language, rows[0][0]+";\n"+source); err == nil {
				require.NotEmpty(t, reading.Steps)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const line = "s = Path('src/a.py').read_text().replace('a', f'{b}')\n"
	for name, lines := range map[string]int{"short": 4, "longest": 4096} {
		source := strings.Repeat(line, lines)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				_, _ = read(inline.Python, source)
			}
		})
	}
}
