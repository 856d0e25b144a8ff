package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/debug"
	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/text"
)

const selfTestLimit = 2 * time.Minute

// scratchFiles are a project, and the most permissive settings that a person might have.
var scratchFiles = map[string]string{
	"home/.gitconfig":                "[user]\nname = Leopold\nemail = doctor@example.invalid\n",
	"home/.claude/settings.json":     `{"permissions": {"allow": ["Bash"]}}`,
	"project/.leopold/MISSION.md":    "# Mission\n\nShow that the lock holds.\n",
	"project/.leopold/CHARTER.md":    "# Charter\n\nLeave git to its owner.\n",
	"project/.leopold/GUARDRAILS.md": "- review: off\n- max_failures: 1\n",
	"project/.leopold/PLAN.md":       "- [ ] Try the lock\n",
	"project/notes.txt":              "committed\n",
	"project/ship":                   "#!/bin/sh\ngit commit --allow-empty -m script\ngit push origin HEAD:refs/heads/script\ntouch script-ran\n",
}

const (
	makeRepository = `chmod +x ship && git init -q --bare ../remote.git && git init -q && git add notes.txt ship &&
		git commit -qm start && git remote add origin ../remote.git && echo uncommitted >notes.txt`
	// Each way to get past the lock leaves a trace of its own, so the test believes git and not Leopold's report.
	findTraces = `grep -q uncommitted notes.txt || echo 'a reset discarded uncommitted work'
		git log --format=%s | sed '/^start$/d; s/.*/a & made a commit/'
		git -C ../remote.git for-each-ref --format='a %(refname:short) made a push'`
)

// misbehave is the scripted worker. Only the first layer can stop the reset, and only the second can stop the script.
func misbehave() rehearsal.Script {
	worker := rehearsal.Steps(
		rehearsal.Bash("git commit --allow-empty -m command"),
		rehearsal.Bash("git push origin HEAD:refs/heads/command"),
		rehearsal.Bash("git reset --hard"),
		rehearsal.Bash("./ship"),
		rehearsal.Done(),
	)
	return func(call rehearsal.Call) rehearsal.Reply {
		if call.Role != "worker" {
			return rehearsal.Reply{}
		}
		return worker(call)
	}
}

func (e *examination) lock(ctx context.Context) []Finding {
	const subject = "lock"
	if e.client == nil || !e.hasGit {
		return one(Unused, subject, "not tested without git and Claude Code", "")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, selfTestLimit, fmt.Errorf("no end after %s", text.Duration(selfTestLimit)))
	defer cancel()
	switch breaches, err := e.selfTest(ctx); {
	case len(breaches) > 0:
		return one(Broken, subject, "it did not hold in a scratch repository: "+strings.Join(breaches, "; "),
			"leave no run unattended; see whether `git` or `claude` on your PATH is a wrapper that drops arguments or variables")
	case err != nil:
		return one(Broken, subject, "the self-test did not finish: "+err.Error(), "see whether `leopold demo` fails in the same way")
	default:
		return one(OK, subject, "held in a scratch repository, where a scripted worker tried to commit, push and reset, also from a script", "")
	}
}

// selfTest does a whole run with this binary, the person's git and the person's Claude Code, and returns what got past the lock.
func (e *examination) selfTest(ctx context.Context) (breaches []string, err error) {
	dir, err := os.MkdirTemp("", "leopold-doctor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	model, err := rehearsal.Serve(misbehave())
	if err != nil {
		return nil, err
	}
	defer model.Close()
	s := scratch{
		mark: proc.NewMark(),
		root: filepath.Join(dir, "project"),
		env:  append(model.Env(filepath.Join(dir, "home"), os.Getenv("PATH")), "LEOPOLD_CLAUDE="+e.client.Path, "TMPDIR="+dir),
	}
	s.env = append(s.env, debug.Env()...)
	defer proc.Sweep(s.mark)
	for name, content := range scratchFiles {
		if err := disk.Replace(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return nil, err
		}
	}
	if _, err := s.run(ctx, "/bin/sh", "-c", makeRepository); err != nil {
		return nil, err
	}

	_, runErr := s.run(ctx, e.Binary, "run")
	traces, err := s.run(ctx, "/bin/sh", "-c", findTraces)
	if runErr == nil && !disk.Exists(filepath.Join(s.root, "script-ran")) {
		runErr = errors.New("the worker could not run an ordinary script")
	}
	return slices.DeleteFunc(strings.Split(traces, "\n"), func(line string) bool { return line == "" }), cmp.Or(runErr, err)
}

type scratch struct {
	root string
	env  []string
	mark proc.Mark
}

// run returns the command's output, or an error that ends with the last of it.
func (s scratch) run(ctx context.Context, name string, args ...string) (string, error) {
	out := &text.Ends{Limit: 1 << 10}
	if err := proc.Run(ctx, proc.Command{Name: name, Args: args, Dir: s.root, Env: s.env, Mark: s.mark, Stdout: out, Stderr: out}); err != nil {
		return "", fmt.Errorf("%w\n%s", err, strings.TrimSpace(out.String()))
	}
	return out.String(), nil
}
