// Package cli is the command line, with a file for each command: flags in, one call, text out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	runtimedebug "runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/debug"
	"leopold/internal/text"
)

// version is set by the linker in a packaged build.
var version string

// The groups of `leopold --help`.
const (
	groupRun     = "run"
	groupSee     = "see"
	groupChanges = "changes"
	groupSetup   = "setup"
)

// Main runs the command line of this process and returns its exit status.
func Main() int {
	return execute(newRootCmd())
}

func execute(root *cobra.Command) int {
	var inWorktree visit
	defer inWorktree.end(root)

	// Whatever fails before a command's own code begins is a mistake on the command line.
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		// Cobra itself checks these only after this hook.
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		if err != nil {
			return err
		}
		began = true
		if err := startDebugLog(cmd); err != nil {
			return err
		}
		return inWorktree.begin(cmd, args)
	}

	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if !began {
		err = refuse(fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath()))
	}

	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		exit = &exitError{code: exitFailed, cause: err}
	}
	if exit.cause != nil {
		root.PrintErrln("leopold:", text.Safe(advise(err.Error())))
	}
	return exit.code
}

// startDebugLog opens the log that LEOPOLD_DEBUG asks for, which stays open until the process ends.
func startDebugLog(cmd *cobra.Command) error {
	_, err := debug.Start()
	if err != nil && !isCallback(cmd) {
		return refuse(err)
	}
	if debug.On() {
		command := strings.Join(os.Args[1:], " ")
		debug.Logf("leopold %s (version %s, %s/%s)", command, buildVersion(), runtime.GOOS, runtime.GOARCH)
	}
	return nil
}

// isCallback reports whether a program runs cmd, and not a person. Such a command goes on without
// a log that cannot be opened: a hook that failed for it would block every tool call.
func isCallback(cmd *cobra.Command) bool {
	return cmd.Hidden || cmd.HasParent() && cmd.Parent().Name() == "hook"
}

func newRootCmd() *cobra.Command {
	root := &cobra.Command{
		Use:   "leopold",
		Short: "Run a checkbox plan with Claude Code or Codex while you are away",
		Long: `Leopold works through a checkbox plan while you are away. Each item goes to a
worker, a fresh Claude Code or Codex session. Leopold then runs your checks and
has the change reviewed. Workers cannot commit or push.

  leopold run "add CSV export"    see the plan, say yes, and walk away
  leopold report                  read what happened
  leopold pr                      commit each item, and open a pull request

It keeps the brief in .leopold/: the plan, the mission (your goal), the charter
(how you would decide) and the guardrails (limits and checks).

New here? ` + "`leopold demo` shows a whole run, with no login.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}

	root.AddGroup(
		&cobra.Group{ID: groupRun, Title: "Plan and run:"},
		&cobra.Group{ID: groupSee, Title: "See what happened:"},
		&cobra.Group{ID: groupChanges, Title: "Work with the changes:"},
		&cobra.Group{ID: groupSetup, Title: "Set up:"},
	)

	root.AddCommand(commands()...)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.HasSubCommands() {
			refuseUnknownSubcommands(cmd)
		}
		bindWorktree(cmd)
	}
	return root
}

// refuseUnknownSubcommands gives a group something to run. Without it, Cobra answers any word with help and status 0.
func refuseUnknownSubcommands(group *cobra.Command) {
	group.Args = cobra.NoArgs
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := runtimedebug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
