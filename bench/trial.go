package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// A trial is what one runner did with one plan.
type trial struct {
	took  time.Duration
	calls []rehearsal.Call
	// peakKB is the most memory that the runner's own process held, or 0 where the system does not tell.
	peakKB int
	// beganEarly counts the items that began without the files of those that they come after.
	beganEarly int
	// checks counts the runs of the check, also those that were cut short.
	checks int
}

// runTrial runs r in a fresh project and home, and fails unless all of the work ends up in the project.
func (b *bench) runTrial(ctx context.Context, s shape, r runner, script rehearsal.Script) (trial, error) {
	model, err := rehearsal.Serve(script)
	if err != nil {
		return trial{}, fmt.Errorf("start the scripted model: %w", err)
	}
	defer model.Close()

	box, err := os.MkdirTemp("", "leopold-bench-")
	if err != nil {
		return trial{}, fmt.Errorf("make a scratch directory: %w", err)
	}
	defer os.RemoveAll(box)

	output := &text.Ends{Limit: 4 << 10}
	env := model.Env(filepath.Join(box, "home"), filepath.Join(box, "bin")+":"+os.Getenv("PATH"))
	if s.onCodex {
		env = append(env, "LEOPOLD_AGENT=codex", "LEOPOLD_CODEX="+b.codex)
		if err := warmCodex(ctx, model, filepath.Join(box, "home"), env); err != nil {
			return trial{}, fmt.Errorf("set Codex up: %w", err)
		}
	}
	command := proc.Command{
		Name:   r.command[0],
		Args:   r.command[1:],
		Dir:    filepath.Join(box, "project"),
		Env:    append(env, "LEOPOLD_CLAUDE="+b.claude, "DO_NOT_TRACK=1"),
		Mark:   proc.NewMark(),
		Stdout: output,
		Stderr: output,
	}
	defer proc.Sweep(command.Mark)
	tally := filepath.Join(box, "checks")
	check, err := b.checkScript(s, tally)
	if err != nil {
		return trial{}, err
	}
	if err := makeProject(ctx, command, check, r.files); err != nil {
		return trial{}, fmt.Errorf("make the project: %w", err)
	}

	t, err := runMeasured(ctx, command)
	if err == nil {
		runs, _ := os.ReadFile(tally) // No file, no runs.
		t.checks = len(runs)
		t.calls = model.Calls()
		t.beganEarly, err = verifyWork(s, command.Dir)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w\n%s", r.name, err, output)
	}
	return t, nil
}

func makeProject(ctx context.Context, command proc.Command, check string, files map[string]string) error {
	all := map[string]string{
		"README.md":              "A project to measure in.\n",
		"../home/.gitconfig":     "[user]\nname = Bench\nemail = bench@example.invalid\n",
		"../bin/claude":          claudeForPeers,
		"../bin/" + checkCommand: check,
	}
	maps.Copy(all, files)
	for name, content := range all {
		if err := disk.Replace(filepath.Join(command.Dir, name), []byte(content), 0o755); err != nil {
			return fmt.Errorf("write %s: %w", name, err)
		}
	}

	// Claude Code's first start in a home is its slowest, so it is made here, where no runner is timed.
	const script = "git init -q -b main && git add -A && git commit -qm start && claude auth status"
	return proc.Run(ctx, proc.Command{Name: "sh", Args: []string{"-c", script}, Dir: command.Dir, Env: command.Env})
}

// warmCodex makes Codex's databases, which its first start in a home would do while a runner is timed.
func warmCodex(ctx context.Context, model *rehearsal.Server, home string, env []string) error {
	if err := model.SetUpHome(home); err != nil {
		return err
	}

	const script = `"$LEOPOLD_CODEX" app-server` // With no input it ends at once.
	return proc.Run(ctx, proc.Command{Name: "sh", Args: []string{"-c", script}, Dir: home, Env: env})
}

// runMeasured runs a command to its end, and notes its time and its peak memory.
func runMeasured(ctx context.Context, command proc.Command) (trial, error) {
	var t trial
	began := time.Now()
	process, err := proc.Start(command)
	if err != nil {
		return t, fmt.Errorf("start %s: %w", command.Name, err)
	}
	defer process.Stop()

	for {
		select {
		case <-ctx.Done():
			return t, context.Cause(ctx)
		case <-process.Done():
			t.took = time.Since(began)
			return t, process.Wait()
		case <-time.After(50 * time.Millisecond):
			t.peakKB = max(t.peakKB, peakKB(process.PID()))
		}
	}
}

// peakKB reads Linux's high-water mark. The figure that wait(2) gives would be that of the biggest child.
func peakKB(pid int) (kb int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &kb) // With no figure it stays 0.
	return kb
}
