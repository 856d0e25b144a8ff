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
}

// work is the model's part: for each item, a command in every turn but the last. Its planner finds no dependency.
func work(s shape, commits bool) rehearsal.Script {
	return func(call rehearsal.Call) rehearsal.Reply {
		if call.Role == "planner" {
			var items []any
			for i := range s.items {
				items = append(items, rehearsal.Fields{"item": i + 1})
			}
			return rehearsal.Structured(rehearsal.Fields{"items": items})
		}

		var number int
		if _, err := fmt.Sscanf(call.File(), "f%d.txt", &number); err != nil || call.Role != "worker" {
			return rehearsal.Reply{}
		}
		it := s.items[number-1]
		if call.Step >= it.turns-1 {
			return rehearsal.Done()
		}

		commands := []string{fmt.Sprintf("echo turn >> %s", file(number))}
		if call.Step == 0 {
			for _, earlier := range it.after {
				probe := fmt.Sprintf("test -e %s || echo blind >> %s", file(earlier), file(number))
				commands = append(commands, probe)
			}
		}
		if commits && call.Step == it.turns-2 {
			commands = append(commands, "git add "+file(number), "git commit -qm work")
		}
		return rehearsal.Bash(strings.Join(commands, "; "))
	}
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
	if err := makeProject(ctx, command, r.files); err != nil {
		return trial{}, fmt.Errorf("make the project: %w", err)
	}

	t, err := runMeasured(ctx, command)
	if err == nil {
		t.calls = model.Calls()
		t.beganEarly, err = verifyWork(s, command.Dir)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w\n%s", r.name, err, output)
	}
	return t, nil
}

func makeProject(ctx context.Context, command proc.Command, files map[string]string) error {
	all := map[string]string{
		"README.md":          "A project to measure in.\n",
		"../home/.gitconfig": "[user]\nname = Bench\nemail = bench@example.invalid\n",
		"../bin/claude":      claudeForPeers,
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

// verifyWork checks that each item's file holds all of its work, and counts the items that began too early.
func verifyWork(s shape, dir string) (beganEarly int, err error) {
	for i, it := range s.items {
		content, err := os.ReadFile(filepath.Join(dir, file(i+1)))
		if err != nil {
			return 0, fmt.Errorf("read the work of item %d: %w", i+1, err)
		}
		if turns := strings.Count(string(content), "turn"); turns != it.turns-1 {
			return 0, fmt.Errorf("%s holds the work of %d turns, not %d", file(i+1), turns, it.turns-1)
		}
		if strings.Contains(string(content), "blind") {
			beganEarly++
		}
	}
	return beganEarly, nil
}
