package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/furnish"
)

// A view reads and writes a workspace's files in the form that the store has them.
type view struct {
	*Workspace
	store extraStore
	// inward turns the checkout's paths into the lane's, and outward turns them back.
	inward, outward furnish.Redirect
}

func (w *Workspace) view() view {
	v := view{Workspace: w, store: w.repo.extras()}
	if home := w.repo.checkout.top; w.top != home {
		v.inward = furnish.NewRedirect(home, w.top)
		v.outward = furnish.NewRedirect(w.top, home)
	}
	return v
}

// verbatim returns the view for tracked files, in which paths are text like any other.
func (v view) verbatim() view { return view{Workspace: v.Workspace, store: v.store} }

// describe returns what a file holds. Whatever would stand in the way of writing one is unknown.
func (v view) describe(file string) (content, error) { return v.digest(file, sumOf) }

// keep is describe, and also stores the bytes.
func (v view) keep(file string) (content, error) { return v.digest(file, v.store.put) }

func (v view) digest(file string, consume func(io.Reader) (string, error)) (content, error) {
	info := v.lstat(file)
	if !storable(info) {
		if info != nil || len(v.obstacles(file, nil)) > 0 {
			return unknown, nil
		}
		return content{}, nil
	}

	data, err := v.open(file, info)
	if err != nil {
		return content{}, fmt.Errorf("read %s: %w", file, err)
	}
	defer data.Close()

	sum, err := consume(data)
	if err != nil {
		return content{}, fmt.Errorf("read %s: %w", file, err)
	}
	return content{Mode: modeOf(info), Sum: sum}, nil
}

func (v view) open(file string, info fs.FileInfo) (io.ReadCloser, error) {
	if !info.Mode().IsRegular() {
		link, err := os.Readlink(v.abs(file))
		return io.NopCloser(strings.NewReader(string(v.outward.Text([]byte(link))))), err
	}

	redirected, err := v.outward.File(v.abs(file))
	if err != nil || redirected != nil {
		return io.NopCloser(strings.NewReader(string(redirected))), err
	}
	return os.Open(v.abs(file))
}

// write gives a path its content in one step, by way of a scratch directory.
func (v view) write(target string, c content, scratch string) error {
	pending := filepath.Join(scratch, "pending")
	if c.Mode == fs.ModeSymlink {
		link, err := v.store.read(c.Sum)
		if err != nil {
			return err
		}
		if err := os.Symlink(string(v.inward.Text([]byte(link))), pending); err != nil {
			return err
		}
		return errors.Join(move(pending, target), disk.Remove(pending))
	}

	file, err := os.OpenFile(pending, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(pending)
	if err := errors.Join(v.store.get(c.Sum, file), file.Close()); err != nil {
		return err
	}

	redirected, err := v.inward.File(pending)
	if redirected != nil {
		err = os.WriteFile(pending, redirected, 0o600)
	}
	if err := errors.Join(err, os.Chmod(pending, c.Mode.Perm())); err != nil {
		return err
	}
	return move(pending, target)
}

// inScratch calls act with a directory that is removed afterwards.
func (r *Repo) inScratch(act func(scratch string) error) error {
	scratch, err := r.newScratch()
	if err != nil {
		return fmt.Errorf("make a scratch directory: %w", err)
	}
	defer os.RemoveAll(scratch)
	return act(scratch)
}
