package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// mirrorSubmodules gives a lane each submodule of tree as the checkout has it now, uncommitted edits
// included, and returns their paths. What the lane held there is saved in the person's submodule first.
func (w *Workspace) mirrorSubmodules(ctx context.Context, tree Tree) (mirrored []string, err error) {
	checkout := w.repo.checkout
	if !disk.Exists(checkout.abs(".gitmodules")) {
		return nil, nil
	}
	entries, err := w.repo.pick(ctx, tree, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, d := range entries {
		if d.after.mode != modeGitlink || !checkout.isRepository(d.path) {
			continue
		}
		gitDir := filepath.Join(w.gitDir, "leopold-modules", url.PathEscape(d.path))
		if w.isRepository(d.path) && !disk.Exists(gitDir) {
			continue // Setup or a worker has cloned it.
		}
		if err := w.mirror(ctx, d.path, gitDir); err != nil {
			return nil, fmt.Errorf("copy the submodule %s: %w", d.path, err)
		}
		mirrored = append(mirrored, d.path)
	}
	return mirrored, nil
}

func (w *Workspace) mirror(ctx context.Context, submodule, gitDir string) error {
	p, err := project.Find(w.repo.checkout.abs(submodule))
	if err != nil && !errors.Is(err, project.ErrNoBrief) {
		return err
	}
	source, err := Open(ctx, p)
	if err != nil {
		return err
	}
	head, err := source.History().Head(ctx)
	if err != nil || head.Commit == "" {
		return err
	}
	now, err := source.checkout.Glance(ctx, "")
	if err != nil {
		return err
	}
	m := source.laneAt(w.abs(submodule), gitDir, w.lane)
	if err := m.borrowHistory(ctx); err != nil {
		return err
	}
	// Checkpoints of the copy must outlive it.
	m.git = m.git.WithEnv("GIT_OBJECT_DIRECTORY=" + filepath.Join(p.CommonDir, "objects"))
	if err := m.detach(ctx, head.Commit); err != nil {
		return err
	}
	return m.replaceFiles(ctx, "", head.Tree, now.Tree)
}

// borrowHistory makes w a repository of its own that reads the objects of w.repo, and has its tags.
// A worktree would not do: there, git submodule update rewrites the configuration that the person's copy shares.
func (w *Workspace) borrowHistory(ctx context.Context) error {
	pointer, source := w.abs(".git"), w.repo.project.CommonDir
	if disk.Exists(pointer) {
		return nil
	}
	if err := errors.Join(os.MkdirAll(w.top, 0o777), os.MkdirAll(w.gitDir, 0o755)); err != nil {
		return err
	}
	if err := w.git.Run(ctx, "init", "--template=", "--object-format="+w.repo.objectFormat); err != nil {
		return err
	}
	alternates := filepath.Join(w.gitDir, "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.Join(source, "objects")+"\n"), 0o644); err != nil {
		return err
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		if err := clone(filepath.Join(source, name), filepath.Join(w.gitDir, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	var tags strings.Builder
	if err := w.repo.git.Stream(ctx, &tags, "for-each-ref", "--format=update %(refname) %(objectname)", tagPrefix); err != nil {
		return err
	}
	if err := w.git.WithInput(tags.String()).Run(ctx, "update-ref", "--stdin"); err != nil {
		return err
	}
	// The pointer comes last, as the sign that nothing is missing.
	return disk.Replace(pointer, []byte("gitdir: "+w.gitDir+"\n"), 0o644)
}
