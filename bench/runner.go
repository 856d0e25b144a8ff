package main

import (
	"fmt"
	"slices"
	"strconv"
)

// A runner is a way to get a plan done.
type runner struct {
	name string
	// files are added to the project, and command is run in it.
	files   map[string]string
	command []string
	// commits is set where a worker's files reach the project only if it commits them.
	commits bool
	// checks is set where the runner, and not its worker, runs the check.
	checks bool
}

const (
	loopName      = "`claude -p` loop"
	codexLoopName = "`codex exec` loop"
	yamlName      = "ralphy, YAML groups"
)

// loop is the plainest conductor: one `claude -p` for each item, in order.
func loop(s shape) runner {
	script := "set -e\n" + s.lines(func(number int, _ item) string {
		return fmt.Sprintf("claude -p '%s' --allowedTools Bash", prompt(number))
	})
	return runner{name: loopName, command: []string{"sh", "-c", script}}
}

// codexLoop is the same with Codex. It has no sandbox, as Leopold has none unasked.
func codexLoop(s shape) runner {
	script := "set -e\n" + s.lines(func(number int, _ item) string {
		return fmt.Sprintf(`"$LEOPOLD_CODEX" exec --sandbox danger-full-access '%s'`, prompt(number))
	})
	return runner{name: codexLoopName, command: []string{"sh", "-c", script}}
}

func (b *bench) leopoldOn(plan string, lanes int) runner {
	return runner{
		name:    "Leopold",
		checks:  true,
		command: []string{b.leopold, "run", "--parallel", strconv.Itoa(lanes)},
		files: map[string]string{
			".leopold/MISSION.md":    "# Mission\n\nCreate the files that the plan names.\n",
			".leopold/CHARTER.md":    "# Charter\n\n## Never\n- Add a dependency.\n",
			".leopold/GUARDRAILS.md": "# Guardrails\n\n## Verification commands\n- `" + checkCommand + "`\n",
			".leopold/PLAN.md":       plan,
		},
	}
}

// rivals returns the peers that race on a shape.
func (b *bench) rivals(s shape) []runner {
	if s.onCodex {
		return []runner{codexLoop(s)}
	}

	peers := b.peers(s)
	if i := slices.IndexFunc(peers, func(r runner) bool { return r.name == s.rival }); i >= 0 {
		return peers[i : i+1]
	}
	return peers
}

// peers returns the loop, and ralphy at its best: with no tests, lint or browser in its prompt,
// and in parallel wherever that respects the plan. Its Markdown cannot state a dependency.
// This version of it has no telemetry to switch off.
func (b *bench) peers(s shape) []runner {
	peers := []runner{loop(s)}
	if b.ralphy == "" {
		return peers
	}

	ralphy := func(name, flag, file, content string, parallel bool) runner {
		r := runner{
			name:    name,
			files:   map[string]string{file: content},
			command: []string{b.ralphy, "--fast", "--no-browser", flag, file},
		}
		if parallel {
			r.command = append(r.command, "--parallel", "--max-parallel", strconv.Itoa(s.lanes))
			r.commits = true
		}
		return r
	}

	independent := s.lanes > 1 && !s.hasDependencies()
	peers = append(peers, ralphy("ralphy, Markdown", "--prd", "PRD.md", s.ralphyMarkdown(), independent))
	if s.lanes > 1 {
		peers = append(peers, ralphy(yamlName, "--yaml", "tasks.yaml", s.ralphyYAML(), true))
	}
	return peers
}

// claudeForPeers is the `claude` on PATH. ralphy asks it to skip all permissions, which Claude Code refuses to do
// for root and which the scripted work does not need, so it gets the loop's one permission instead.
const claudeForPeers = `#!/bin/sh
if [ "$1" = --dangerously-skip-permissions ]; then
	shift
	set -- "$@" --allowedTools Bash
fi
exec "$LEOPOLD_CLAUDE" "$@"
`
