package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/agent/rehearsal"
)

// work is the model's part in a trial of r. Its planner finds no dependency.
func work(s shape, r runner) rehearsal.Script {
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
		if commands := turns(s, r, number); call.Step < len(commands) && commands[call.Step] != "" {
			return rehearsal.Bash(commands[call.Step])
		}
		return rehearsal.Done()
	}
}

// turns returns the command for each turn of an item's worker, which reports done where there is none.
//
// A peer's worker runs a slow check itself, after its last edit, and again after a fix.
// Leopold's leaves that to Leopold, and so hears of a bug only after it has reported done.
func turns(s shape, r runner, number int) []string {
	it := s.items[number-1]
	bug := fmt.Sprintf("f%d.bug", number)

	commands := make([]string, it.turns-1)
	for i := range commands {
		commands[i] = "echo turn >> " + file(number)
	}
	for _, earlier := range it.after {
		commands[0] += fmt.Sprintf("; test -e %s || echo blind >> %s", file(earlier), file(number))
	}
	if it.red {
		commands[0] += "; touch " + bug
	}

	var check string
	if s.check != instant && !r.checks {
		check = "; " + checkCommand
	}
	commands[len(commands)-1] += check
	if it.red && r.checks {
		commands = append(commands, "")
	}
	if it.red {
		commands = append(commands, "rm "+bug+check)
	}
	if r.commits {
		commands[len(commands)-1] += "; git add " + file(number) + "; git commit -qm work"
	}
	return commands
}

// verifyWork checks that each item's file holds all of its work, and counts the items that began too early.
func verifyWork(s shape, dir string) (beganEarly int, err error) {
	if bugs, _ := filepath.Glob(filepath.Join(dir, "*.bug")); len(bugs) > 0 {
		return 0, fmt.Errorf("%s was never fixed", filepath.Base(bugs[0]))
	}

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
