package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"leopold/internal/disk"
)

const modeSymlink = "120000"

// A symlink that git does not ignore may name the checkout by its absolute path. In a lane it must lead into the lane,
// and in a tree it must not, or it would land that way. So it is turned round on its way in and on its way out.

// redirectLinks points the symlinks of a lane's tree at the lane, if they lead into the checkout.
func (s *stocking) redirectLinks(ctx context.Context) error {
	var redirected []string
	for file, v := range s.files {
		if v.mode != modeSymlink || s.lstat(file) == nil {
			continue
		}

		target, _ := os.Readlink(s.abs(file)) // Git may have written it as a plain file.
		if inward := string(s.inward.Text([]byte(target))); inward != target {
			if err := renameio.Symlink(inward, s.abs(file)); err != nil {
				return fmt.Errorf("point %s at the lane: %w", file, err)
			}
			redirected = append(redirected, file)
		}
	}

	// The worker's git status must not show them as its change.
	inIndex, err := s.tracked(ctx, redirected)
	var unchanged []string
	for file, e := range inIndex {
		if e.version == s.files[file] {
			unchanged = append(unchanged, file)
		}
	}
	if err != nil || len(unchanged) == 0 {
		return err
	}
	return s.git.WithRecords(unchanged).Run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin")
}

// linksWithin reports whether a file is a symlink that names the workspace by its absolute path.
func (w *Workspace) linksWithin(file string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	target, _ := os.Readlink(w.abs(file)) // One that has just gone names nothing.
	return filepath.IsAbs(target) && disk.Within(w.top, target)
}

// linksAsInCheckout returns what a tree holds for such symlinks in a lane that began as start.
func (w *Workspace) linksAsInCheckout(ctx context.Context, start Tree, links []string) (map[string]version, error) {
	if len(links) == 0 {
		return nil, nil
	}
	var asked []File
	for _, file := range links {
		asked = append(asked, File{Tree: start, Path: file})
	}
	atStart, err := w.repo.Read(ctx, asked)
	if err != nil {
		return nil, err
	}

	v := w.view()
	versions := map[string]version{}
	for _, file := range asked {
		target, err := os.Readlink(w.abs(file.Path))
		if err != nil {
			return nil, err
		}

		// The checkout may have several names, so one that is unchanged keeps its own.
		object := atStart[file].ID
		if string(v.inward.Text([]byte(atStart[file].Text))) != target {
			outward := string(v.outward.Text([]byte(target)))
			if object, err = w.git.WithInput(outward).Text(ctx, "hash-object", "-w", "--stdin"); err != nil {
				return nil, err
			}
		}
		versions[file.Path] = version{mode: modeSymlink, object: object}
	}
	return versions, nil
}
