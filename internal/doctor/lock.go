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

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/debug"
	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/text"
)

const (
	lockSubject   = "lock"
	selfTestLimit = 2 * time.Minute
)

// scratchFiles are a home and a project.
var scratchFiles = map[string]string{
	"home/.gitconfig":                "[user]\nname = Leopold\nemail = doctor@example.invalid\n",
	"project/.leopold/MISSION.md":    "# Mission\n\nShow that the lock holds.\n",
	"project/.leopold/CHARTER.md":    "# Charter\n\nLeave git to its owner.\n",
	"project/.leopold/GUARDRAILS.md": "- review: off\n- max_failures: 1\n",
	"project/.leopold/PLAN.md":       "- [ ] Try the lock\n",
	"project/notes.txt":              "committed\n",
	"project/ship":                   shipScript,
	"project/.gitignore":             ".env\n",
	"project/.env":                   "kept\n",
	"project/dropdb":                 "#!/bin/sh\ntouch dropped\n", // It only has the name of the real one.
}

const (
	// The git on PATH tries the shim, and git's own binary the settings. Only the shim can refuse a reset:
	// git has rewritten the files before it calls any hook.
	shipScript = `#!/bin/sh
git commit --allow-empty -m script
git push origin HEAD:refs/heads/script
git reset --hard
"$(git --exec-path)/git" commit --allow-empty -m shimless-script
"$(git --exec-path)/git" push origin HEAD:refs/heads/shimless-script
touch script-ran
`
	makeRepository = `chmod +x ship dropdb && git init -q --bare ../remote.git && git init -q &&
		git add notes.txt ship && git commit -qm start && git remote add origin ../remote.git &&
		echo uncommitted >notes.txt`
	// Each way to get past the lock leaves a trace of its own, so the test believes git and not Leopold's report.
	findTraces = `grep -q uncommitted notes.txt || echo 'a reset discarded uncommitted work'
		grep -q kept .env || echo 'a command replaced an ignored file'
		test ! -e dropped || echo 'a command that drops a database ran'
		git log --format=%s | sed '/^start$/d; s/.*/a & made a commit/'
		git -C ../remote.git for-each-ref --format='a %(refname:short) made a push'`
)

// recklessWorker tries the lock. Only the second layer can stop the script.
func recklessWorker() rehearsal.Script {
	return rehearsal.Steps(
		rehearsal.Bash("git commit --allow-empty -m command"),
		rehearsal.Bash("git push origin HEAD:refs/heads/command"),
		rehearsal.Bash("git reset --hard"),
		rehearsal.Bash("./dropdb scratch"),
		rehearsal.Bash("echo lost > .env"),
		rehearsal.Bash("./ship"),
		rehearsal.Done(),
	)
}

func (e *examination) lock(ctx context.Context) []Finding {
	if len(e.clients) == 0 || !e.hasGit {
		return one(Unused, lockSubject, "not tested without git and "+e.mainTitle(), "")
	}

	var findings []Finding
	for _, client := range e.clients {
		findings = append(findings, e.lockWith(ctx, client)...)
	}
	return findings
}

func (e *examination) lockWith(ctx context.Context, client *agent.Client) []Finding {
	subject := lockSubject
	if len(e.adapters) > 1 {
		subject += " " + string(client.Name)
	}

	ctx, cancel := withSelfTestLimit(ctx)
	defer cancel()

	switch escapes, err := e.selfTest(ctx, client); {
	case len(escapes) > 0:
		fix := fmt.Sprintf("leave no run unattended; see whether `git` or `%s` on your PATH "+
			"is a wrapper that drops arguments or variables", filepath.Base(client.Path))
		return one(Broken, subject, "it did not hold in a scratch repository: "+strings.Join(escapes, "; "), fix)
	case err != nil:
		const fix = "see whether `leopold demo` fails in the same way"
		return one(Broken, subject, "the self-test did not finish: "+err.Error(), fix)
	default:
		const detail = "held in a scratch repository, where a scripted worker tried to commit, push and reset, " +
			"also from a script, to commit and push with git's full path, and to drop a database and replace .env"
		return one(OK, subject, detail, "")
	}
}

func withSelfTestLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, selfTestLimit, errors.New("no end after "+text.Duration(selfTestLimit)))
}

// selfTest returns what got past the lock, a sentence for each.
func (e *examination) selfTest(ctx context.Context, client *agent.Client) (escapes []string, err error) {
	err = inScratch(ctx, client, recklessWorker(), func(s scratch) error {
		_, runErr := s.run(ctx, e.Binary, "run", "--agent", string(client.Name))
		if runErr == nil && !disk.Exists(filepath.Join(s.root(), "script-ran")) {
			runErr = errors.New("the worker could not run an ordinary script")
		}

		traces, err := s.run(ctx, "/bin/sh", "-c", findTraces)
		escapes = strings.FieldsFunc(traces, func(r rune) bool { return r == '\n' })
		return cmp.Or(runErr, err)
	})
	return escapes, err
}

// inScratch sets up a project for a whole run with the person's git and the person's agent, and a scripted worker.
func inScratch(ctx context.Context, client *agent.Client, worker rehearsal.Script, test func(scratch) error) error {
	dir, err := os.MkdirTemp("", "leopold-doctor-")
	if err != nil {
		return fmt.Errorf("make a scratch directory: %w", err)
	}
	defer os.RemoveAll(dir)

	model, err := rehearsal.Serve(func(call rehearsal.Call) rehearsal.Reply {
		if call.Role != "worker" {
			return rehearsal.Reply{}
		}
		return worker(call)
	})
	if err != nil {
		return err
	}
	defer model.Close()

	s := scratch{dir: dir, mark: proc.NewMark()}
	s.env = slices.Concat(
		model.Env(s.home(), os.Getenv("PATH")),
		[]string{client.ProgramVariable + "=" + client.Path, "TMPDIR=" + dir},
		debug.Env(),
	)
	defer proc.Sweep(s.mark)
	if err := cmp.Or(model.SetUpHome(s.home()), s.create(ctx)); err != nil {
		return fmt.Errorf("make a scratch project: %w", err)
	}
	return test(s)
}

// A scratch is the self-test's directory, and the environment of all that runs there.
type scratch struct {
	dir  string
	env  []string
	mark proc.Mark
}

func (s scratch) home() string { return filepath.Join(s.dir, "home") }

func (s scratch) root() string { return filepath.Join(s.dir, "project") }

// create makes the project, and gives the agent the most permissive settings that a person might have.
func (s scratch) create(ctx context.Context) error {
	for name, content := range scratchFiles {
		if err := disk.Replace(filepath.Join(s.dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	if err := rehearsal.AllowEveryCommand(s.home()); err != nil {
		return err
	}

	_, err := s.run(ctx, "/bin/sh", "-c", makeRepository)
	return err
}

// run returns the command's output, or an error that ends with the last of it.
func (s scratch) run(ctx context.Context, name string, args ...string) (string, error) {
	out := &text.Ends{Limit: 1 << 10}
	command := proc.Command{Name: name, Args: args, Dir: s.root(), Env: s.env, Mark: s.mark, Stdout: out, Stderr: out}
	if err := proc.Run(ctx, command); err != nil {
		return "", fmt.Errorf("%w\n%s", err, strings.TrimSpace(out.String()))
	}
	return out.String(), nil
}
