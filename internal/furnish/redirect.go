// Package furnish copies what git ignores into another working tree, so that the copy stands on its own:
// nothing in it is shared with the original, and nothing in it leads back there.
package furnish

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// A Redirect turns the paths of one working tree into those of another. The zero value changes nothing.
type Redirect struct {
	from, to string
	// spellings are the ways in which from may be written, the longest first.
	spellings []spelling
}

// A spelling is one way to write a directory, and what takes its place.
type spelling struct{ old, new string }

// NewRedirect returns the redirect between two top levels, which are absolute and free of symlinks.
func NewRedirect(from, to string) Redirect {
	r := Redirect{from: from, to: to}
	for _, name := range namesOf(from) {
		r.spellings = append(r.spellings, spelling{name, to})
		if escaped := inURL(name); escaped != name {
			r.spellings = append(r.spellings, spelling{escaped, inURL(to)})
		}
	}

	slices.SortFunc(r.spellings, func(a, b spelling) int { return cmp.Compare(len(b.old), len(a.old)) })
	return r
}

func inURL(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// namesOf returns dir, and the paths through symlinks by which the environment knows it.
// Tools write down the path that the person's shell had, such as /tmp for /private/tmp on a Mac.
func namesOf(dir string) []string {
	names := []string{dir}
	tried := map[string]bool{dir: true}
	for _, entry := range os.Environ() {
		_, value, _ := strings.Cut(entry, "=")
		for _, path := range filepath.SplitList(value) {
			for path = filepath.Clean(path); filepath.IsAbs(path) && !tried[path]; path = filepath.Dir(path) {
				tried[path] = true
				if disk.SameFile(path, dir) {
					names = append(names, path)
				}
			}
		}
	}
	return names
}

// Text redirects the paths in a text. Data that is not text is returned as it is.
func (r Redirect) Text(data []byte) []byte {
	if !IsText(data) {
		return data
	}

	var out []byte
	copied := 0
	for at := 0; ; {
		slash := bytes.IndexByte(data[at:], '/')
		if slash < 0 {
			break
		}
		at += slash

		found, ok := r.spelledAt(data, at)
		if !ok {
			at++
			continue
		}
		out = append(append(out, data[copied:at]...), found.new...)
		at += len(found.old)
		copied = at
	}

	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// spelledAt returns the spelling with which a path to redirect begins at a position.
func (r Redirect) spelledAt(data []byte, at int) (spelling, bool) {
	for _, s := range r.spellings {
		rest, found := bytes.CutPrefix(data[at:], []byte(s.old))
		if found && beginsPath(data[:at]) && leadingName(rest) == "" && !isShared(rest) {
			return s, true
		}
	}
	return spelling{}, false
}

// beginsPath reports whether a slash after before begins a path. One in the middle of a path follows
// a name, but so does one that is joined to a flag, as in -I/usr/include.
func beginsPath(before []byte) bool {
	name := before[len(bytes.TrimRightFunc(before, isInName)):]
	return len(name) == 0 || name[0] == '-'
}

// isShared reports whether the rest of a path leads into git's directory or the brief, of which there is no copy.
func isShared(rest []byte) bool {
	name := leadingName(bytes.TrimPrefix(rest, []byte("/")))
	return name == ".git" || name == project.DirName
}

func leadingName(data []byte) string {
	return string(data[:len(data)-len(bytes.TrimLeftFunc(data, isInName))])
}

func isInName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.+~%", r)
}

// Link returns where the copy of a symlink must lead. File is the link's path from the top level.
func (r Redirect) Link(file, target string) string {
	if r.from == "" {
		return target
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(filepath.Dir(file), target)) {
			return target
		}
		// What lies beside the original does not lie beside the copy.
		target = filepath.Join(r.from, filepath.Dir(file), target)
	}
	return string(r.Text([]byte(target)))
}

// Env returns the variables of env that the redirect changes, with their new values.
// Those whose names begin with one of kept stay, as do those that say where the person's own things are.
func (r Redirect) Env(env []string, kept ...string) []string {
	kept = append([]string{"HOME=", "PWD=", "OLDPWD=", "TMPDIR=", "_=", "XDG_", "GIT_", "LEOPOLD_"}, kept...)

	var changed []string
	seen := map[string]bool{}
	for _, entry := range slices.Backward(env) { // The last entry for a name is the one that counts.
		name, _, _ := strings.Cut(entry, "=")
		stays := slices.ContainsFunc(kept, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
		if redirected := string(r.Text([]byte(entry))); !seen[name] && !stays && redirected != entry {
			changed = append(changed, redirected)
		}
		seen[name] = true
	}
	return changed
}
