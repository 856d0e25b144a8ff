package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/git"
	"leopold/internal/project"
)

// Worktrees returns the projects in the worktrees that AddWorktree has made in p's repository, by name.
// If the repository has moved, it points them at its new place.
func Worktrees(p project.Project) ([]project.Project, error) {
	var found []project.Project
	for _, link := range linkedWorktrees(p.CommonDir) {
		mark := project.ReadWorktree(link.gitDir)
		if mark.Name == "" {
			continue
		}

		if link.pointsTo != link.gitDir {
			mark.Home = p.Top
			if err := errors.Join(mark.Mark(link.gitDir), link.repair()); err != nil {
				return nil, fmt.Errorf("tell the worktree %s that the project has moved: %w", mark.Name, err)
			}
		}
		found = append(found, link.project(p.CommonDir, mark))
	}

	slices.SortFunc(found, func(a, b project.Project) int { return strings.Compare(a.Worktree.Name, b.Worktree.Name) })
	return found, nil
}

func (l worktreeLink) project(commonDir string, mark project.Worktree) project.Project {
	return project.Project{
		Root:      filepath.Join(l.top, mark.Prefix),
		Top:       l.top,
		GitDir:    l.gitDir,
		CommonDir: commonDir,
		Worktree:  mark,
	}
}

// AddWorktree makes a furnished worktree at HEAD, on a new branch. The caller keeps two calls apart.
// It calls prepare before the worktree counts as made, so one whose making is cut short is made anew.
func (r *Repo) AddWorktree(
	ctx context.Context, name string, prepare func(project.Project) error,
) (project.Project, error) {
	mark := project.Worktree{Name: name, Home: r.project.Top, Prefix: r.project.Prefix()}
	head, err := r.History().Head(ctx)
	if err != nil {
		return project.Project{}, err
	}
	if err := r.checkNewWorktree(ctx, mark, head); err != nil {
		return project.Project{}, err
	}

	link, err := r.linkWorktree(ctx, name, head.Commit)
	if err != nil {
		return project.Project{}, fmt.Errorf("make the worktree %s: %w", name, err)
	}
	made := link.project(r.project.CommonDir, mark)
	w := r.laneAt(link.top, link.gitDir, 0)
	w.savedIndex = made.Private("index")

	if err = w.fillWorktree(ctx, head.Tree); err == nil {
		err = prepare(made)
	}
	if err == nil {
		err = w.git.Run(ctx, "switch", "--quiet", "--no-track", "--create", mark.Branch())
	}
	if err != nil {
		return project.Project{}, errors.Join(fmt.Errorf("make the worktree %s: %w", name, err), w.removeWorktree())
	}
	return made, mark.Mark(link.gitDir)
}

func (r *Repo) checkNewWorktree(ctx context.Context, mark project.Worktree, head Head) error {
	switch {
	case head.Commit == "":
		return errors.New("a worktree starts from your last commit, and there is none; commit first")
	case stateDir() == "" || disk.Within(r.project.Top, stateDir()):
		return errors.New("a worktree needs a place outside the checkout; set XDG_STATE_HOME to one")
	}

	err := r.git.Run(ctx, "show-ref", "--verify", "--quiet", branchPrefix+mark.Branch())
	switch {
	case err == nil:
		return fmt.Errorf("the branch %s exists already, and has no worktree; choose another name, "+
			"or remove it with `git worktree prune; git branch -d %[1]s`", mark.Branch())
	case git.SaidNo(err):
		return nil
	default:
		return fmt.Errorf("look for the branch %s: %w", mark.Branch(), err)
	}
}

// linkWorktree has git make an empty worktree.
func (r *Repo) linkWorktree(ctx context.Context, name, commit string) (worktreeLink, error) {
	dir := filepath.Join(stateDir(), "worktrees", dirNameFor(r.project.Top))
	for _, link := range linkedWorktrees(r.project.CommonDir) {
		halfMade := link.top == filepath.Join(dir, name) && project.ReadWorktree(link.gitDir).Name == "" &&
			!disk.Exists(filepath.Join(link.gitDir, "logs", treesRef)) // No run has taken a checkpoint there.
		if halfMade {
			if err := r.laneAt(link.top, link.gitDir, 0).removeWorktree(); err != nil {
				return worktreeLink{}, err
			}
		}
	}

	// What is there belongs to a project that has moved away, or to a name that differs only in case.
	top := filepath.Join(dir, name)
	for n := 2; disk.Exists(top); n++ {
		top = filepath.Join(dir, fmt.Sprintf("%s-%d", name, n))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return worktreeLink{}, err
	}
	if err := r.inheritInstructions(dir); err != nil {
		return worktreeLink{}, err
	}

	err := r.git.Run(ctx, "worktree", "add", "--force", "--force", "--detach", "--no-checkout", top, commit)
	gitDir := disk.Resolve(project.ReadPointer(filepath.Join(top, ".git")))
	return worktreeLink{top: top, gitDir: gitDir}, err
}

func (w *Workspace) fillWorktree(ctx context.Context, tree Tree) error {
	if err := w.git.Run(ctx, "read-tree", "--reset", "-u", string(tree)); err != nil {
		return err
	}
	if _, err := w.mirrorSubmodules(ctx, tree); err != nil {
		return err
	}

	s, err := w.newStocking(ctx, tree)
	if err != nil {
		return err
	}
	if err := s.copyFromCheckout(ctx, true); err != nil {
		return err
	}
	if err := s.removeStrays(ctx); err != nil {
		return err
	}
	if _, err := s.matchCheckout(ctx, s.source); err != nil {
		return err
	}

	// The dependencies were installed for the lock files in the checkout, which may not be those of HEAD.
	s.record.Owed = s.installsDue()
	s.record.NeedsSetup = true
	return s.saveFurnishings(s.record)
}

// WorktreeEnv returns the variables that, after env, make a command use the worktree's files and not those of its home.
func (r *Repo) WorktreeEnv(env []string) ([]string, error) {
	record, err := r.checkout.furnishings()
	return r.redirectEnv(env, r.project.Worktree.Home, r.project.Top, record), err
}

// Uncommitted returns the files of the checkout, outside the brief, that differ from HEAD.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	var files []string
	err := r.git.EachRecord(ctx, func(record string) {
		if file := record[3:]; !r.inBrief(strings.TrimSuffix(file, "/")) {
			files = append(files, file)
		}
	}, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	if err != nil {
		return nil, fmt.Errorf("list what is uncommitted in %s: %w", r.project.Top, err)
	}
	return files, nil
}

// OnlyInWorktree returns the ignored files of a worktree, other than build output, that its home lacks or has older.
func (r *Repo) OnlyInWorktree(ctx context.Context) ([]string, error) {
	survey, err := r.checkout.SurveyIgnored(ctx)
	if err != nil {
		return nil, err
	}

	var files []string
	for file := range survey.Files {
		ours := r.checkout.lstat(file)
		theirs, err := os.Lstat(filepath.Join(r.project.Worktree.Home, file))
		isNewer := ours != nil && (err != nil || ours.Mode().IsRegular() && ours.ModTime().After(theirs.ModTime()))
		if isNewer && !isScratch(file) && !isLog(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files, nil
}

// RemoveWorktree removes the worktree that r is in, with its lanes and its records. Its branch stays.
func (r *Repo) RemoveWorktree() error {
	if r.project.Worktree.Name == "" {
		return errors.New("only a worktree that Leopold made can be removed")
	}

	for _, w := range append(r.Lanes(), r.checkout) {
		if err := w.removeWorktree(); err != nil {
			return fmt.Errorf("remove %s: %w", w.top, err)
		}
	}
	r.removeIfUnused(r.lanesDir)
	r.removeIfUnused(filepath.Dir(r.project.Top))
	return nil
}

// Watched returns refs without what may move while a run goes on. In a worktree that is all but its own branch,
// since the person goes on working. Anywhere else it is the branches of such worktrees.
func (r *Repo) Watched(refs Refs) Refs {
	others := map[string]bool{}
	for _, link := range linkedWorktrees(r.project.CommonDir) {
		if mark := project.ReadWorktree(link.gitDir); mark.Name != "" {
			others[branchPrefix+mark.Branch()] = true
		}
	}

	own := r.project.Worktree
	watched := Refs{Branch: refs.Branch, Head: refs.Head, Targets: map[string]string{}}
	for name, object := range refs.Targets {
		if own.Name == "" && !others[name] || own.Name != "" && name == branchPrefix+own.Branch() {
			watched.Targets[name] = object
		}
	}
	return watched
}
