package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"leopold/internal/proc"
)

// noHooks turns off the hooks directory, and the hooks that newer versions of git take from the configuration.
var noHooks = [...]string{
	"core.hooksPath=" + os.DevNull, "hook.post-index-change.enabled=false", "hook.reference-transaction.enabled=false",
}

// A git runs Leopold's own plumbing in one directory.
type git struct {
	dir string
	env []string
	// settings override the person's configuration, and the lock's in a worker's environment.
	settings []string
	stdin    []byte
}

func newGit(dir string) git {
	return git{
		dir: dir,
		env: append(personalEnv(), "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
			// Objects and reflog entries need a name, and the person may have configured none.
			"GIT_AUTHOR_NAME=Leopold", "GIT_AUTHOR_EMAIL=leopold@localhost",
			"GIT_COMMITTER_NAME=Leopold", "GIT_COMMITTER_EMAIL=leopold@localhost"),
		settings: append(noHooks[:],
			"core.fsmonitor=false", "core.untrackedCache=false",
			"core.splitIndex=false", "index.sparse=false", "core.sparseCheckout=false", "submodule.recurse=false",
			"core.ignoreStat=false", "core.safecrlf=false", "core.quotePath=false"),
	}
}

// personalEnv returns the environment without what would point git elsewhere or change its formats,
// as happens when Leopold is started from a git hook or alias.
func personalEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_DIFF_OPTS",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		default:
			return false
		}
	})
}

// at ties g to one work tree, so that a deleted .git file cannot send it to a repository further up.
func (g git) at(top, gitDir string) git {
	g.dir = top
	return g.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+top)
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) set(settings ...string) git {
	g.settings = slices.Concat(g.settings, settings)
	return g
}

// fed gives the command NUL-terminated records as its input.
func (g git) fed(records []string) git {
	g.stdin = nil
	for _, record := range records {
		g.stdin = append(append(g.stdin, record...), 0)
	}
	return g
}

func (g git) stream(ctx context.Context, out io.Writer, args ...string) error {
	command := proc.Command{Name: "git", Dir: g.dir, Env: g.env, Stdout: out}
	for _, setting := range g.settings {
		command.Args = append(command.Args, "-c", setting)
	}
	command.Args = append(command.Args, args...)
	if g.stdin != nil {
		command.Stdin = bytes.NewReader(g.stdin)
	}
	if err := proc.Run(ctx, command); err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

func (g git) run(ctx context.Context, args ...string) error { return g.stream(ctx, nil, args...) }

// text returns the output without its last line feed, also when the command fails.
func (g git) text(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// each visits the NUL-terminated records of the output without holding them all.
func (g git) each(ctx context.Context, visit func(record string), args ...string) error {
	return g.stream(ctx, &splitter{visit: visit}, args...)
}

func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	var records []string
	err := g.each(ctx, func(record string) { records = append(records, record) }, args...)
	return records, err
}

type splitter struct {
	visit   func(record string)
	pending []byte
}

func (s *splitter) Write(p []byte) (int, error) {
	for piece := range bytes.SplitAfterSeq(p, []byte{0}) {
		s.pending = append(s.pending, piece...)
		if record, whole := bytes.CutSuffix(s.pending, []byte{0}); whole {
			s.visit(string(record))
			s.pending = s.pending[:0]
		}
	}
	return len(p), nil
}

// saidNo reports whether git exited with status 1, which for many commands is an answer and no fault.
func saidNo(err error) bool {
	code, _ := proc.ExitCode(err)
	return code == 1
}
