package furnish

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

// Excess returns those of paths that must be left out if no more than limit bytes are to be copied.
// The largest go first, and each goes whole. Where the file system can clone, nothing is copied, and nothing left out.
func (m Mirror) Excess(paths []string, limit int64) []string {
	sizes := map[string]int64{}
	probed := false
	clones := false
	for _, name := range paths {
		eachFile(filepath.Join(m.From, name), func(file string, info fs.FileInfo) bool {
			if !probed && info.Mode().IsRegular() && info.Size() > 0 {
				probed = true
				clones = m.canClone(file)
			}
			sizes[name] += info.Size()
			return !clones && sizes[name] <= limit
		})
		if clones {
			return nil
		}
	}

	var excess []string
	bySize := func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(slices.Values(paths), bySize) {
		if limit -= sizes[name]; limit < 0 {
			excess = append(excess, name)
		}
	}
	slices.Sort(excess)
	return excess
}

func (m Mirror) canClone(file string) bool {
	// It lies beside the copy, where a crash cannot make it part of anyone's work.
	probe := m.To + ".probe-" + rand.Text()
	defer os.Remove(probe)
	return disk.Clone(file, probe) == nil
}

// Fingerprint returns a value that changes when a file does, or any file under a directory.
// Git's own files do not count, since merely looking at a repository rewrites them.
func Fingerprint(path string) string {
	sum := sha256.New()
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			fmt.Fprintln(sum, file)
		default:
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano(), info.Mode())
			}
		}
		return nil //nolint:nilerr // What cannot be read does not count.
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// eachFile visits what can be read at or under path, but for directories, until visit reports false.
func eachFile(path string, visit func(file string, info fs.FileInfo) bool) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil && !visit(file, info) {
				return fs.SkipAll
			}
		}
		return nil
	})
}
