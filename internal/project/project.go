// Package project finds a project's root and names the files that Leopold keeps for it.
//
// It starts no process, because the installed hooks call it on every tool call.
package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
)

// DirName is the directory, in the project root, that holds the brief and the journal.
const DirName = ".leopold"

// A File is the name of a file in .leopold.
type File string

// Name returns the file's path from the project root, which is how messages name it.
func (f File) Name() string { return filepath.Join(DirName, string(f)) }

// The brief, and what a run writes beside it.
const (
	Mission      File = "MISSION.md"
	Charter      File = "CHARTER.md"
	Guardrails   File = "GUARDRAILS.md"
	Plan         File = "PLAN.md"
	Decisions    File = "DECISIONS.md"
	Amendments   File = "CHARTER-amendments.md"
	WorkflowArgs File = "workflow-args.json"
	State        File = "state.json"
	Events       File = "events.jsonl"
	Ledger       File = "ledger.jsonl"
	Stop         File = "STOP"
	Inbox        File = "inbox"
	Archive      File = "runs"
	Unlanded     File = "unlanded"
	Displaced    File = "displaced"
)

// MissionGuardrails has the checks and limits of one mission, in a project that has guardrails of its own.
const MissionGuardrails File = "MISSION-guardrails.md"

// Why no project was found.
var (
	ErrNoRepository = errors.New("not in a git repository; run `git init` in the project first")
	ErrNoBrief      = errors.New("no .leopold directory here or above; begin with `leopold run \"what you want done\"`, " +
		"or write a brief with `leopold init`")
)

// A Project is a directory with a brief, inside a git checkout. Its paths are absolute and free of symlinks.
type Project struct {
	// Root holds .leopold. It is Top or a directory under it.
	Root string
	// Top is the top level of the checkout.
	Top string
	// GitDir is the checkout's own git directory, and CommonDir the one that it shares with other worktrees.
	GitDir, CommonDir string
	// Worktree is set in a checkout that `run --worktree` has made.
	Worktree Worktree `json:",omitzero"`

	// archive is set in an earlier mission, and is the directory that has its files.
	archive string
}

// Find returns the nearest project at or above dir.
// With ErrNoBrief it also returns the checkout, rooted at its top level.
func Find(dir string) (Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Project{}, fmt.Errorf("find the project: %w", err)
	}

	p := Project{Root: dir, Top: dir}
	for !disk.Exists(filepath.Join(p.Top, ".git")) {
		if p.Top == filepath.Dir(p.Top) {
			return Project{}, ErrNoRepository
		}
		p.Top = filepath.Dir(p.Top)
	}
	if p.GitDir, p.CommonDir, err = gitDirs(p.Top); err != nil {
		return Project{}, fmt.Errorf("find the git directory of %s: %w", p.Top, err)
	}
	if p.GitDir != p.CommonDir {
		p.Worktree = ReadWorktree(p.GitDir)
	}

	for !disk.Exists(p.Dir()) {
		if p.Root == p.Top {
			return p, ErrNoBrief
		}
		p.Root = filepath.Dir(p.Root)
	}
	return p, nil
}

// gitDirs follows the two pointer files of gitrepository-layout(5).
func gitDirs(top string) (own, common string, err error) {
	own = filepath.Join(top, ".git")
	if own, err = filepath.EvalSymlinks(cmp.Or(ReadPointer(own), own)); err != nil {
		return "", "", err
	}

	common, err = filepath.EvalSymlinks(cmp.Or(ReadPointer(filepath.Join(own, "commondir")), own))
	return own, common, err
}

// Dir returns the path of .leopold.
func (p Project) Dir() string { return cmp.Or(p.archive, filepath.Join(p.Root, DirName)) }

// Path returns the path of a file in .leopold.
func (p Project) Path(file File) string { return filepath.Join(p.Dir(), string(file)) }

// AllPaths returns where each archived run keeps a file, oldest first, and then its Path.
func (p Project) AllPaths(file File) []string {
	var paths []string
	runs, _ := os.ReadDir(p.Path(Archive)) // No directory, no archived runs. Their names sort by time.
	for _, run := range runs {
		if run.IsDir() {
			paths = append(paths, filepath.Join(p.Path(Archive), run.Name(), string(file)))
		}
	}
	return append(paths, p.Path(file))
}

// MissionSuffix ends the name of an archive that holds the end of a mission, and not only of a run.
const MissionSuffix = "-mission"

// MissionPaths is AllPaths less those of earlier missions.
func (p Project) MissionPaths(file File) []string {
	paths := p.AllPaths(file)
	for i, path := range slices.Backward(paths) {
		if strings.HasSuffix(filepath.Dir(path), MissionSuffix) {
			return paths[i+1:]
		}
	}
	return paths
}

// EarlierMissions returns the project as each archived mission left it, the latest first. They are only for reading.
func (p Project) EarlierMissions() []Project {
	var missions []Project
	for _, path := range slices.Backward(p.AllPaths(Plan)) {
		if dir := filepath.Dir(path); strings.HasSuffix(dir, MissionSuffix) {
			missions = append(missions, p.ArchivedIn(dir))
		}
	}
	return missions
}

// ArchivedIn returns the project as the mission that is archived in dir left it.
func (p Project) ArchivedIn(dir string) Project {
	p.archive = dir
	return p
}

// Prefix returns Root relative to Top: "." when they are the same.
func (p Project) Prefix() string { return filepath.Clean("./" + strings.TrimPrefix(p.Root, p.Top)) }

// Private returns a path in the project's own directory inside git's,
// for what must outlive a deleted .leopold and is no concern of the person's.
func (p Project) Private(elem ...string) string {
	sum := sha256.Sum256([]byte(p.Prefix()))
	dir := filepath.Join(p.GitDir, "leopold", hex.EncodeToString(sum[:4]))
	if p.archive != "" {
		dir = filepath.Join(dir, "missions", filepath.Base(p.archive))
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
