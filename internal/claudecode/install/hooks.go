package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/claudecode/install/settings"
)

// stopTimeout outlasts what the Stop hook may do for one item: checks, reviews, and a wait for a usage limit.
// Each of those has a limit of its own.
const stopTimeout = 24 * time.Hour

// endTimeout is the time to stop a run when its session closes. Claude Code's default for that is too short.
const endTimeout = 30 * time.Second

// What follows the binary in the command of each hook.
const (
	sessionStartArgs = " hook session-start"
	preToolUseArgs   = " hook pre-tool-use"
	postBatchArgs    = " hook post-tool-batch"
	stopArgs         = " hook stop"
	sessionEndArgs   = " hook session-end"
)

// If the binary is gone, the guard's hook denies every call of a session that is under the lock, and of no other.
// Asking Claude Code to block when the hook fails would block every session. The reason is the first line of
// the session's exports, since Claude Code quotes this whole command to the model with each ordinary denial.
const (
	ifPresent = "[ -x "
	thenRun   = " ] && exec "
	otherwise = "; ! head -n 1 " + ExportsWord + " >&2 2>/dev/null || exit 2"
)

// hooksFor returns Leopold's hooks, which Claude Code hands to /bin/sh.
func hooksFor(binary string) ([]settings.Hook, error) {
	program, err := syntax.Quote(binary, syntax.LangPOSIX)
	if err != nil {
		return nil, fmt.Errorf("name %q in a hook: %w", binary, err)
	}

	guard := ifPresent + program + thenRun + program + preToolUseArgs + otherwise
	return []settings.Hook{
		{Event: "SessionStart", Command: program + sessionStartArgs},
		{Event: "PreToolUse", Matcher: "*", Command: guard},
		{Event: "PostToolBatch", Command: program + postBatchArgs},
		{Event: "Stop", Command: program + stopArgs, Timeout: stopTimeout},
		{Event: "SessionEnd", Command: program + sessionEndArgs, Timeout: endTimeout},
	}, nil
}

// program returns the binary that one of Leopold's hooks runs, and false for anyone else's hook.
func (in *Installation) program(hook settings.Hook) (string, bool) {
	command := hook.Command
	if _, guarded, found := strings.Cut(command, thenRun); found && strings.HasPrefix(command, ifPresent) {
		command = strings.SplitAfter(guarded, preToolUseArgs)[0]
	}

	allArgs := []string{sessionStartArgs, preToolUseArgs, postBatchArgs, stopArgs, sessionEndArgs}
	if !slices.ContainsFunc(allArgs, func(args string) bool { return strings.HasSuffix(command, args) }) {
		return "", false
	}

	words, err := shell.Fields(command, os.Getenv)
	if err != nil || len(words) != 3 {
		return "", false
	}
	return words[0], words[0] == in.receipt.Binary || strings.HasPrefix(filepath.Base(words[0]), "leopold")
}

func (in *Installation) owns(hook settings.Hook) bool {
	_, ok := in.program(hook)
	return ok
}

// HookBinary returns the binary that the installed hooks run, or "" if there are none,
// and whether all the hooks are there as Install writes them.
func (in *Installation) HookBinary() (binary string, complete bool) {
	present := in.settings.Hooks()
	isMissing := func(hook settings.Hook) bool { return !slices.Contains(present, hook) }

	for _, hook := range present {
		if binary, ok := in.program(hook); ok {
			wanted, err := hooksFor(binary)
			return binary, err == nil && !slices.ContainsFunc(wanted, isMissing)
		}
	}
	return "", false
}
