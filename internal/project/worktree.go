package project

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lazy"
)

// BranchPrefix and a worktree's name make the name of its branch.
const BranchPrefix = "leopold/"

// worktreeFile marks, in a worktree's own git directory, one that `run --worktree` has made.
const worktreeFile = "leopold-worktree.json"

// A Worktree is a checkout that Leopold made for runs of its own. The zero value is one of the person's.
type Worktree struct {
	Name string `json:"name"`
	// Home is the top level of the checkout that it was made from, and Prefix the project's root within either.
	Home   string `json:"home"`
	Prefix string `json:"prefix"`
}

// ReadWorktree returns the mark in a worktree's git directory, or the zero value.
func ReadWorktree(gitDir string) (w Worktree) {
	_ = disk.ReadJSON(filepath.Join(gitDir, worktreeFile), &w) // Without a readable mark it is the person's.
	return w
}

// Mark writes what ReadWorktree reads.
func (w Worktree) Mark(gitDir string) error {
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(gitDir, worktreeFile), data, 0o644)
}

// Branch returns the name of the worktree's branch.
func (w Worktree) Branch() string { return BranchPrefix + w.Name }

var suggestedCommand = lazy.Regexp("`leopold (run|plan|answer|steer|stop|revise|status|report|log|watch|graph|" +
	"diff|undo|commit|pr)\\b( --worktree \\S*\\w)?")

// Advise returns a message of Leopold's with the commands that it suggests aimed at the worktree.
// Typed as they are in the person's checkout, they would act on another run.
func (w Worktree) Advise(message string) string {
	if w.Name == "" {
		return message
	}
	return suggestedCommand().ReplaceAllStringFunc(message, func(command string) string {
		if strings.Contains(command, " --worktree ") {
			return command
		}
		return command + " --worktree " + w.Name
	})
}

// ReadPointer returns the path in one of git's pointer files, such as a worktree's .git, or "" if there is none.
func ReadPointer(file string) string {
	pointer, err := os.ReadFile(file)
	if err != nil {
		return ""
	}

	target := strings.TrimRight(strings.TrimPrefix(string(pointer), "gitdir: "), "\r\n")
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}
