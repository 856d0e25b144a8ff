package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
	"leopold/internal/git/gittest"
	"leopold/internal/proc"
)

// A stage is what surrounds one script.
type stage struct {
	model *rehearsal.Server
	// mark is carried by every process that the script starts.
	mark    proc.Mark
	started *proc.Process
	person  person

	mu       sync.Mutex
	webhooks []string
}

type stageKey struct{}

func stageOf(ts *testscript.TestScript) *stage { return ts.Value(stageKey{}).(*stage) }

func setStage(env *testscript.Env, claude string) error {
	model, err := rehearsal.Serve(nil)
	if err != nil {
		return err
	}
	env.Defer(model.Close)
	s := &stage{model: model, mark: proc.NewMark()}
	env.Values[stageKey{}] = s
	receiver := httptest.NewServer(http.HandlerFunc(s.receive))
	env.Defer(receiver.Close)
	env.Defer(func() { s.requireNoProcesses(env) })

	work := env.WorkDir
	env.Cd = filepath.Join(work, "project")
	env.Vars = append(env.Vars, model.Env(filepath.Join(work, "home"), filepath.Join(work, "bin")+":"+env.Getenv("PATH"))...)
	env.Vars = append(env.Vars, "WEBHOOK="+receiver.URL, "LANG=C.UTF-8", string(s.mark))

	// The Makefile runs some scripts again with another shell for the workers, and another way of storing refs.
	env.Setenv("SHELL", cmp.Or(os.Getenv("LEOPOLD_TEST_SHELL"), "/bin/bash"))
	env.Setenv(gittest.RefFormatVariable, cmp.Or(os.Getenv(gittest.RefFormatVariable), "files"))
	return cmp.Or(addDefaultFiles(work, claude), s.play(filepath.Join(work, "model")), commitProject(env))
}

// installCodex gives a script the pinned Codex, which talks to the stage's model.
func installCodex(s *stage, work string, setenv func(name, value string)) error {
	program, err := rehearsal.PinnedCodex()
	setenv("LEOPOLD_CODEX", program)
	return cmp.Or(err, s.model.SetUpHome(filepath.Join(work, "home")))
}

// addDefaultFiles adds the files that the script did not bring.
func addDefaultFiles(work, claude string) error {
	for name, content := range map[string]string{
		"model":                       "",
		"home/.gitconfig":             "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
		"project/README.md":           "hello\n",
		"project/.leopold/MISSION.md": "# Mission\n\nShip the files. MARMALADE.\n",
		// Without this file a run is sandboxed, and a script could not tell which layer had stopped a command.
		"project/.leopold/GUARDRAILS.md": "# Guardrails\n",
		"project/.leopold/CHARTER.md":    "# Charter\n\n## Never\n- Add infrastructure. CHUTNEY.\n",
		"bin/claude":                     "#!/bin/sh\nexec '" + claude + "' \"$@\"\n",
	} {
		if path := filepath.Join(work, name); !disk.Exists(path) {
			if err := writeFile(path, content); err != nil {
				return err
			}
		}
	}
	programs, err := filepath.Glob(filepath.Join(work, "bin", "*"))
	for _, program := range programs {
		err = cmp.Or(err, os.Chmod(program, 0o755))
	}
	return cmp.Or(err, os.MkdirAll(filepath.Join(work, "home", ".claude"), 0o755))
}

func writeFile(path, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

func commitProject(env *testscript.Env) error {
	const script = `git init -q --bare ../remote.git && git init -q && git add -A -- . ':!.leopold' && git commit -qm start &&
		git remote add origin ../remote.git && git push -qu origin main`
	return proc.Run(context.Background(), proc.Command{Name: "sh", Args: []string{"-c", script}, Dir: env.Cd, Env: env.Vars})
}

func (s *stage) play(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	script, err := rehearsal.Parse(string(source))
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	s.model.Play(script)
	return nil
}

func (s *stage) receive(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhooks = append(s.webhooks, strings.TrimSpace(string(body)))
}

func (s *stage) requireNoProcesses(env *testscript.Env) {
	if s.started != nil {
		s.started.Stop()
	}
	if !eventually(timeToExit, func() bool { return len(s.processes()) == 0 }) {
		left := s.processes()
		proc.Sweep(s.mark)
		env.T().Fatal(fmt.Sprintf("the script left processes running: %q", left))
	}
}

// processes returns the command lines of the script's live processes.
func (s *stage) processes() []string {
	ps := func(args ...string) string {
		out, _ := proc.Output(context.Background(), proc.Command{Name: "ps", Args: args}) // It fails for a process that has just ended.
		return strings.TrimSpace(string(out))
	}
	var lines []string
	for withEnvironment := range strings.Lines(ps("axeww", "-o", "pid=,args=")) {
		if strings.Contains(withEnvironment, string(s.mark)) {
			lines = append(lines, ps("ww", "-o", "args=", "-p", strings.Fields(withEnvironment)[0]))
		}
	}
	return lines
}
