// Package gitlock is the lock's second layer, for what scripts do where no shell parser can see.
//
// Install writes git settings, hooks and shims, and Env carries them to a command's descendants.
// Where a task runner passes on only PATH, the shim for git puts the settings back.
// Nothing is written to the project's own configuration, and no other repository is affected.
// The hooks and shims call back into `leopold lock`, which is Callback and applies guard's rules.
package gitlock

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/git"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// The files of a lock.
const (
	stateFile  = "lock.json"
	refsConfig = "refs.gitconfig"
	pushConfig = "push.gitconfig"
	hooksDir   = "hooks"
	binDir     = "bin"
)

// A Lock is the second layer for one run of one project.
type Lock struct {
	state
	dir string
}

// state is what the hooks and shims need to know.
type state struct {
	Project  project.Project `json:"project"`
	Tokens   guard.Tokens    `json:"tokens"`
	LanesDir string          `json:"lanes_dir"`
	// GitDirs are the spellings of the project's git directory, and Remotes the addresses of its remotes.
	GitDirs []string `json:"git_dirs"`
	Remotes []string `json:"remotes"`
	// ProjectHooks is where git would look for hooks without the lock. It may be relative to a worktree.
	ProjectHooks string `json:"project_hooks"`
	DenialsDir   string `json:"denials_dir"`
}

// Config is what a Lock is installed from.
type Config struct {
	Project project.Project
	Tokens  guard.Tokens
	// LanesDir is the directory of all lanes.
	LanesDir string
	// Leopold is the path of the program that the hooks and shims call back into.
	Leopold string
}

// Install sets up the lock for a run.
func Install(ctx context.Context, config Config) (*Lock, error) {
	p := config.Project
	l := &Lock{
		dir:   p.Private("lock"),
		state: state{Project: p, Tokens: config.Tokens, LanesDir: config.LanesDir, DenialsDir: denialsDir(p)},
	}
	if strings.ContainsAny(l.dir, ":\n") {
		return nil, fmt.Errorf("cannot lock git in %q, as PATH cannot hold a colon or a line break; move the project",
			p.Top)
	}

	theirs, err := l.readConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("read git's configuration, to lock it: %w", err)
	}
	l.ProjectHooks = theirs.hooks
	l.GitDirs = slices.Compact([]string{p.CommonDir, theirs.commonDir})
	for _, remote := range theirs.remotes {
		l.Remotes = append(l.Remotes, remote.url)
	}

	if err := l.write(theirs, config.Leopold); err != nil {
		return nil, fmt.Errorf("lock git: %w", err)
	}
	return l, l.verify(ctx)
}

// ErrUnseen says that the lock is installed and has no effect.
var ErrUnseen = errors.New("git does not take up the lock's settings, so a script could commit or push; " +
	"see that `git` on your PATH is 2.31 or later, and is no wrapper that drops variables or sets core.hooksPath")

// verify makes sure that git, in the environment that commands will have, sees the lock.
func (l *Lock) verify(ctx context.Context) error {
	locked := git.Runner{Dir: l.Project.Top, Env: append(os.Environ(), l.configEnv()...)}
	hooks, err := locked.Text(ctx, "config", "core.hooksPath")
	if err != nil && !git.SaidNo(err) {
		return fmt.Errorf("see whether git is locked: %w", err)
	}
	if hooks != l.path(hooksDir) {
		return ErrUnseen
	}
	return nil
}

// open returns the lock that is installed in dir, for its hooks and shims.
func open(dir string) (*Lock, error) {
	l := &Lock{dir: dir}
	data, err := os.ReadFile(l.path(stateFile))
	if err == nil {
		err = json.Unmarshal(data, &l.state)
	}
	if err != nil {
		return nil, fmt.Errorf("read the git lock: %w", err)
	}
	return l, nil
}

// Env returns the entries that put a command, and all that it starts, under the lock.
func (l *Lock) Env() []string {
	shimsFirst := "PATH=" + l.shimDirs() + ":" + os.Getenv("PATH")
	return slices.Concat(l.configEnv(), l.Project.WorkerEnv(), []string{shimsFirst})
}

// Exports is Env as shell commands, for a session of the person's own, whose shell has a PATH of its own.
// It does not mark them as a worker's, since the person types there too.
func (l *Lock) Exports() string {
	entries := shell.Quote(l.configEnv()...)
	return fmt.Sprintf("export %s\nexport PATH=%s:\"$PATH\"\n", entries, shell.Quote(l.shimDirs()))
}

func (l *Lock) shimDirs() string { return l.path(git.ShimDir) + ":" + l.path(binDir) }

func (l *Lock) path(elem ...string) string { return filepath.Join(l.dir, filepath.Join(elem...)) }

func (l *Lock) write(config gitConfig, self string) error {
	saved, err := json.Marshal(l.state)
	if err != nil {
		return fmt.Errorf("encode the lock's state: %w", err)
	}

	callback := func(kind caller, args ...string) []byte {
		return execScript(append([]string{self, "lock", l.dir, string(kind)}, args...)...)
	}
	hooks := map[string][]byte{}
	for _, name := range l.hookNames() {
		hooks[name] = callback(fromHook, name)
	}

	bin := map[string][]byte{
		"leopold":                 execScript(self),
		"git-remote-" + transport: callback(fromPush),
	}
	for _, program := range guard.Publishers(l.Tokens) {
		if _, err := l.findReal(program); err == nil {
			bin[program] = callback(fromShim, program)
		}
	}

	realGit, err := l.findReal("git")
	if err != nil {
		return err
	}

	return errors.Join(
		replaceScripts(l.path(hooksDir), hooks),
		replaceScripts(l.path(git.ShimDir), map[string][]byte{"git": l.gitShim(self, realGit)}),
		replaceScripts(l.path(binDir), bin),
		writeIfChanged(l.path(stateFile), saved, 0o644),
		writeIfChanged(l.path(refsConfig), l.refsSettings(config), 0o644),
		writeIfChanged(l.path(pushConfig), l.pushSettings(config), 0o644),
		os.MkdirAll(l.DenialsDir, 0o755),
	)
}

// execScript returns a script that becomes the command, with its own arguments added.
func execScript(command ...string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", shell.Quote(command...))
}

// replaceScripts makes dir hold these scripts and nothing else.
func replaceScripts(dir string, scripts map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}

	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if scripts[entry.Name()] == nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	for name, script := range scripts {
		err = errors.Join(err, writeIfChanged(filepath.Join(dir, name), script, 0o755))
	}
	return err
}

// writeIfChanged writes a file unless it is right already.
// It does not wait for the disk, as every start checks the file again.
func writeIfChanged(path string, data []byte, perm fs.FileMode) error {
	const executable = 0o100
	old, _ := os.ReadFile(path) // What cannot be read is written anew.
	info, err := os.Lstat(path)
	if err == nil && info.Mode().IsRegular() && info.Mode()&executable >= perm&executable && bytes.Equal(old, data) {
		return nil
	}

	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, data, perm)
}
