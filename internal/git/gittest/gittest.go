// Package gittest makes real git repositories for tests, cut off from the machine's own configuration.
package gittest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leopold/internal/proc"
	"leopold/internal/project"

	"github.com/stretchr/testify/require"
)

// RefFormatVariable is the one variable of git's that tests keep, so that they can be run on reftable too.
const RefFormatVariable = "GIT_DEFAULT_REF_FORMAT"

// Main runs a package's tests in a scratch home whose git configuration holds only an identity.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err == nil {
		const identity = "[user]\nname = Test\nemail = test@example.invalid\n"
		err = os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(identity), 0o644)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)

	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		prefix, _, _ := strings.Cut(name, "_")
		if name != RefFormatVariable && (prefix == "GIT" || prefix == "XDG" || prefix == "LEOPOLD") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("HOME", home)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	m.Run()
}

// A Dir is a directory in which a test runs commands.
type Dir struct {
	T    testing.TB
	Path string
}

// New returns a repository on the branch main with no commit and an empty .leopold, after running script in it.
func New(t testing.TB, script string) Dir {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	d := Dir{t, filepath.Join(base, "my project")}
	require.NoError(t, os.MkdirAll(filepath.Join(d.Path, project.DirName), 0o755))
	d.Sh("git init -q --template= -b main; mkdir .git/hooks .git/info\n" + script)
	return d
}

// In returns another directory: an absolute path, or one relative to d.
func (d Dir) In(path string) Dir {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Path, path)
	}
	return Dir{d.T, path}
}

// Sh runs a shell script that must succeed, and returns its output without the last line feed.
// In it, `commit` commits everything.
func (d Dir) Sh(script string) string {
	d.T.Helper()
	const prelude = `commit() { git add -A && git commit -qm "${1:-start}"; }` + "\n"
	shell := proc.Command{Name: "sh", Args: []string{"-ec", prelude + script}, Dir: d.Path}
	out, err := proc.Output(d.T.Context(), shell)
	require.NoError(d.T, err, script)
	return strings.TrimSuffix(string(out), "\n")
}

// Project returns the project that d is in.
func (d Dir) Project() project.Project {
	d.T.Helper()
	p, err := project.Find(d.Path)
	require.NoError(d.T, err)
	return p
}

// Files describes every file outside .git and .leopold: its content, after "x:" if it is
// executable, or "->" and the target of a symlink.
func (d Dir) Files() map[string]string {
	d.T.Helper()
	files := map[string]string{}
	require.NoError(d.T, filepath.WalkDir(d.Path, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && (entry.Name() == ".git" || entry.Name() == project.DirName); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || entry.IsDir():
			return err
		}
		files[strings.TrimPrefix(path, d.Path+"/")], err = describe(path)
		return err
	}))
	return files
}

func describe(path string) (string, error) {
	if target, err := os.Readlink(path); err == nil {
		return "->" + target, nil
	}
	content, err := os.ReadFile(path)
	if info, _ := os.Stat(path); info != nil && info.Mode()&0o100 != 0 {
		return fmt.Sprintf("x:%s", content), err
	}
	return string(content), err
}

// Become replaces everything outside .git and .leopold with files, described as Files does.
func (d Dir) Become(files map[string]string) {
	d.T.Helper()
	entries, err := os.ReadDir(d.Path)
	require.NoError(d.T, err)
	for _, entry := range entries {
		if entry.Name() != ".git" && entry.Name() != project.DirName {
			require.NoError(d.T, os.RemoveAll(filepath.Join(d.Path, entry.Name())))
		}
	}

	for name, description := range files {
		path := filepath.Join(d.Path, name)
		require.NoError(d.T, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(description, "->"); ok {
			require.NoError(d.T, os.Symlink(target, path))
		} else if content, ok := strings.CutPrefix(description, "x:"); ok {
			require.NoError(d.T, os.WriteFile(path, []byte(content), 0o755))
		} else {
			require.NoError(d.T, os.WriteFile(path, []byte(description), 0o644))
		}
	}
}
