package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"leopold/internal/furnish"
)

// overlayTracked gives files their exact bytes and modes, if they are still as tree has them.
func (v view) overlayTracked(ctx context.Context, m manifest, tree Tree, scratch string) error {
	versions, err := v.repo.versions(ctx, tree, m.paths(trackedExtra))
	if err != nil {
		return err
	}
	files, err := v.stillAt(ctx, versions)
	if err != nil {
		return err
	}

	for _, file := range files {
		if err := v.restoreForm(ctx, file, versions[file], m[file], scratch); err != nil {
			return fmt.Errorf("write %s: %w", file, err)
		}
	}
	return v.rereadInIndex(ctx, files)
}

// stillAt returns the files that have these versions on the disk, in order.
func (w *Workspace) stillAt(ctx context.Context, versions map[string]version) ([]string, error) {
	var expected []delta
	for file, v := range versions {
		expected = append(expected, delta{path: file, before: v})
	}
	current, err := w.onDisk(ctx, expected)

	files := slices.Sorted(maps.Keys(versions))
	return slices.DeleteFunc(files, func(file string) bool { return current[file] != versions[file] }), err
}

func (v view) restoreForm(ctx context.Context, file string, inTree version, e extra, scratch string) error {
	now, err := v.describe(file)
	if err != nil || e.After.Sum == "" || now == unknown || !now.Mode.IsRegular() {
		return err
	}

	wanted := content{Mode: now.Mode, Sum: e.After.Sum}
	if e.After.Mode != e.Before.Mode {
		wanted.Mode = withExecutableBit(e.After.Mode, now.Mode)
	}
	if e.After.Object != inTree.object {
		// The file has been merged with other changes.
		if wanted.Sum, err = v.withLineEndsOf(ctx, e.After.Sum, file, inTree); err != nil {
			return err
		}
	}

	if wanted == now {
		return nil
	}
	return v.write(v.abs(file), wanted, scratch)
}

// withLineEndsOf stores a file with the line ends of a stored sample, if each has one kind throughout.
func (v view) withLineEndsOf(ctx context.Context, sum, file string, inTree version) (string, error) {
	sample, err := v.store.read(sum)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(v.abs(file))
	if err != nil {
		return "", err
	}

	text := string(data)
	if has, wants := lineEnd(text), lineEnd(sample); has != "" && wants != "" && furnish.IsText(data) {
		converted := strings.ReplaceAll(text, has, wants)
		// Where git sees line ends, the merge has decided them.
		object, err := v.git.WithInput(converted).Text(ctx, "hash-object", "--stdin", "--path="+file)
		if err != nil {
			return "", err
		}
		if object == inTree.object {
			text = converted
		}
	}
	return v.store.put(strings.NewReader(text))
}

// lineEnd returns how all the lines of a text end, or "".
func lineEnd(text string) string {
	switch lines, withReturn := strings.Count(text, "\n"), strings.Count(text, "\r\n"); {
	case lines > 0 && withReturn == lines:
		return "\r\n"
	case lines > 0 && withReturn == 0:
		return "\n"
	default:
		return ""
	}
}

// rereadInIndex makes a lane's git look at the content of files again.
// It takes one whose size has changed for modified, although converted it may be the same.
func (w *Workspace) rereadInIndex(ctx context.Context, files []string) error {
	if w == w.repo.checkout {
		return nil
	}

	tracked, err := w.tracked(ctx, files)
	if err != nil {
		return err
	}
	entries := map[string]version{}
	for file, e := range tracked {
		entries[file] = e.version
	}
	return w.repo.putEntries(ctx, w.git, entries)
}
