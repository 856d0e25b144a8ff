package furnish

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"leopold/internal/disk"
)

// Excess returns those of paths that must be left out if no more than limit bytes are to be copied.
// The largest go first, and each goes whole. Where the file system can clone, nothing is copied, and nothing left out.
func (m Mirror) Excess(paths []string, limit int64) []string {
	sizes := map[string]int64{}
	probed := false
	clones := false
	for _, name := range paths {
		walk(filepath.Join(m.From, name), func(file string, info fs.FileInfo) bool {
			if !probed && info.Mode().IsRegular() && info.Size() > 0 {
				probed = true
				clones = m.canClone(file)
			}
			if !info.IsDir() {
				sizes[name] += info.Size()
			}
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
	// The parts are added up, so their order does not matter.
	var sum uint64
	walk(path, func(file string, info fs.FileInfo) bool {
		if info.IsDir() && info.Name() == ".git" {
			return false
		}

		part := fnv.New64a()
		fmt.Fprint(part, file)
		if !info.IsDir() {
			fmt.Fprint(part, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
		}
		sum += part.Sum64()
		return true
	})
	return strconv.FormatUint(sum, 16)
}

// walk visits what can be read at or under path, and enters a directory if visit reports true.
func walk(path string, visit func(file string, info fs.FileInfo) bool) {
	var descend func(file string, info fs.FileInfo)
	descend = func(file string, info fs.FileInfo) {
		if !visit(file, info) || !info.IsDir() {
			return
		}
		entries, _ := disk.List(file)
		for _, entry := range entries {
			descend(file+"/"+entry.Name(), entry)
		}
	}

	if info, err := os.Lstat(path); err == nil {
		descend(path, info)
	}
}
