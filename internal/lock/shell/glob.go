package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"leopold/internal/disk"

	"mvdan.cc/sh/v3/pattern"
)

// IsGlob reports whether a word has a wildcard in it.
func IsGlob(word string) bool { return strings.ContainsAny(word, "*?[") }

// Glob returns the existing files that an absolute pattern names, or the pattern itself if there are none.
// Quotes are gone by now, so a name that exists as written, such as [id].tsx, means itself.
// ** is any number of directories, as it always is in zsh, and in Bash if the person's profile says so.
func Glob(pattern string) []string {
	if IsGlob(pattern) && Known(pattern) && !strings.Contains(pattern, anyDirs) {
		if paths := (globber{}).expand(pattern); len(paths) > 0 {
			return paths
		}
	}
	return []string{pattern}
}

// A globber finds the files that fit a pattern, which may hold the operators of operator.go.
type globber struct {
	// dots says that a wildcard fits hidden names too.
	dots bool
}

func (g globber) expand(pattern string) []string {
	names := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	if names[len(names)-1] == "**" {
		names = append(names, "*")
	}

	paths := []string{""}
	for _, name := range names {
		if name == "**" || name == "***" {
			paths = g.descend(paths, name == "***")
		} else {
			paths = g.children(paths, name)
		}
	}
	return paths
}

// children returns what fits a pattern in each of the directories.
func (g globber) children(dirs []string, pattern string) []string {
	var paths []string
	var fits func(string) bool
	for _, dir := range dirs {
		if disk.Exists(dir + "/" + pattern) {
			paths = append(paths, dir+"/"+pattern)
			continue
		}
		if !IsGlob(pattern) && !hasOperator(pattern) {
			continue
		}

		if fits == nil {
			fits = nameMatcher(pattern)
		}
		showsHidden := g.dots || strings.HasPrefix(pattern, ".") || hasDottedAlternative(pattern)
		for _, entry := range entries(dir) {
			if name := entry.Name(); (name[0] != '.' || showsHidden) && fits(name) {
				paths = append(paths, dir+"/"+name)
			}
		}
	}
	return paths
}

// descend returns the directories with all those under them, each once.
func (g globber) descend(dirs []string, followsLinks bool) []string {
	var all []string
	seen := map[string]bool{}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		identity := dir
		if followsLinks {
			identity = disk.Resolve(dir)
		}
		if seen[identity] {
			continue
		}
		seen[identity] = true
		all = append(all, dir)

		for _, entry := range entries(dir) {
			enters := entry.IsDir() || followsLinks && entry.Type() == fs.ModeSymlink
			if enters && (g.dots || entry.Name()[0] != '.') {
				queue = append(queue, dir+"/"+entry.Name())
			}
		}
	}
	return all
}

func entries(dir string) []fs.DirEntry {
	found, _ := os.ReadDir(dir + "/") // The shell, too, finds nothing where it cannot read.
	return found
}

// nameMatcher returns the test of a name against one part of a pattern.
// What it cannot read fits every name, so that no file is overlooked.
func nameMatcher(glob string) func(string) bool {
	if wanted, unwanted, ok := cutNegation(glob); ok {
		isWanted := nameMatcher(wanted)
		isUnwanted, err := compileGlob(unwanted)
		return func(name string) bool { return isWanted(name) && (err != nil || !isUnwanted.MatchString(name)) }
	}

	expression, err := compileGlob(glob)
	return func(name string) bool { return err != nil || expression.MatchString(name) }
}

func compileGlob(glob string) (*regexp.Regexp, error) {
	expression, err := pattern.Regexp(spellOperators(glob), pattern.EntireString|pattern.ExtendedOperators)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expression)
}

// Match reports whether a name fits a shell pattern. A malformed pattern fits nothing.
func Match(pattern, name string) bool {
	matched, _ := filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matched
}
