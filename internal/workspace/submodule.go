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

// modulesDir is where, in a lane's git directory, its copies of submodules have theirs.
const modulesDir = "leopold-modules"

// submodulePath returns the path of the submodule whose directory in modulesDir has this name.
func submodulePath(name string) string {
	path, _ := url.PathUnescape(name) // PathEscape made it.
	return path
}

// mirrorSubmodules gives a lane each submodule of tree as the checkout has it now, uncommitted edits
// included, and returns their paths. What the lane held there is saved in the person's submodule first.
func (w *Workspace) mirrorSubmodules(ctx context.Context, tree Tree) (mirrored []string, err error) {
	checkout := w.repo.checkout
	if !disk.Exists(checkout.abs(".gitmodules")) {
		return nil, nil
	}
	entries, err := w.repo.entriesOf(ctx, tree, everyFile)
	if err != nil {
		return nil, err
	}

	for _, d := range entries {
		if d.after.mode != modeGitlink || !checkout.isRepository(d.path) {
			continue
		}
		gitDir := filepath.Join(w.gitDir, modulesDir, url.PathEscape(d.path))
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

// mirror makes or updates the lane's copy of one submodule, whose git directory is gitDir.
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
	now, err := source.checkout.TemporaryCheckpoint(ctx, "")
	if err != nil {
		return err
	}

	mirror := source.laneAt(w.abs(submodule), gitDir, w.lane)
	if err := mirror.shareObjects(ctx); err != nil {
		return err
	}
	// Checkpoints of the copy must outlive it, so they are written to the person's submodule.
	mirror.git = mirror.git.WithEnv("GIT_OBJECT_DIRECTORY=" + filepath.Join(p.CommonDir, "objects"))
	if err := mirror.detach(ctx, head.Commit); err != nil {
		return err
	}
	return mirror.replaceFiles(ctx, "", head.Tree, now.Tree)
}

// shareObjects makes w a repository of its own that reads the objects of w.repo, and has its tags.
// A worktree would not do: there, git submodule update rewrites the configuration that the person's copy shares.
func (w *Workspace) shareObjects(ctx context.Context) error {
	pointer := w.abs(".git")
	if disk.Exists(pointer) {
		return nil
	}
	if err := errors.Join(os.MkdirAll(w.top, 0o777), os.MkdirAll(w.gitDir, 0o755)); err != nil {
		return err
	}
	if err := w.git.Run(ctx, "init", "--template=", "--object-format="+w.repo.objectFormat); err != nil {
		return err
	}

	source := w.repo.project.CommonDir
	alternates := filepath.Join(w.gitDir, "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.Join(source, "objects")+"\n"), 0o644); err != nil {
		return err
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		err := copyFile(filepath.Join(source, name), filepath.Join(w.gitDir, name))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}

	var tags strings.Builder
	const asUpdates = "--format=update %(refname) %(objectname)"
	if err := w.repo.git.Stream(ctx, &tags, "for-each-ref", asUpdates, tagPrefix); err != nil {
		return err
	}
	if err := w.git.WithInput(tags.String()).Run(ctx, "update-ref", "--stdin"); err != nil {
		return err
	}

	// The pointer comes last, as the sign that nothing is missing.
	return disk.Replace(pointer, []byte("gitdir: "+w.gitDir+"\n"), 0o644)
}
