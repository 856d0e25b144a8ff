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

// What follows the binary in the command of each hook.
const (
	preToolUseArgs = " hook pre-tool-use"
	postBatchArgs  = " hook post-tool-batch"
	stopArgs       = " hook stop"
)

// hooksFor returns Leopold's hooks, which Claude Code hands to /bin/sh.
//
// They do not ask Claude Code to block when they fail: once the binary was removed, that would
// block every tool in every session. The guard fails closed by itself, for the session that owns a run.
func hooksFor(binary string) ([]settings.Hook, error) {
	program, err := syntax.Quote(binary, syntax.LangPOSIX)
	if err != nil {
		return nil, fmt.Errorf("name %q in a hook: %w", binary, err)
	}
	return []settings.Hook{
		{Event: "PreToolUse", Matcher: "*", Command: program + preToolUseArgs},
		{Event: "PostToolBatch", Command: program + postBatchArgs},
		{Event: "Stop", Command: program + stopArgs, Timeout: stopTimeout},
	}, nil
}

// program returns the binary that one of Leopold's hooks runs, and false for anyone else's hook.
func (in *Installation) program(hook settings.Hook) (string, bool) {
	endsWith := func(args string) bool { return strings.HasSuffix(hook.Command, args) }
	if !slices.ContainsFunc([]string{preToolUseArgs, postBatchArgs, stopArgs}, endsWith) {
		return "", false
	}

	words, err := shell.Fields(hook.Command, os.Getenv)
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
