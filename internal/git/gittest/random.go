package gittest

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// Mutate returns files, described as Dir.Files does, after a few random changes under prefix.
// There are so few names that files often turn into directories, symlinks and back.
func Mutate(random *rand.Rand, files map[string]string, prefix string) map[string]string {
	names := []string{"a", "b c", "-d", ":e*", "ü\n\""}
	contents := []string{"", "1\n", "2\n", "3", "x:1\n", "\x00\xff", "1\r\n", "->a", "->nowhere", "gone", "gone"}
	changed := map[string]string{}
	maps.Copy(changed, files)
	for range 1 + random.IntN(5) {
		path := prefix + names[random.IntN(len(names))]
		for random.IntN(3) == 0 {
			path = filepath.Join(path, names[random.IntN(len(names))])
		}
		maps.DeleteFunc(changed, func(other, _ string) bool {
			return strings.HasPrefix(other+"/", path+"/") || strings.HasPrefix(path, other+"/")
		})
		if content := contents[random.IntN(len(contents))]; content != "gone" {
			changed[path] = content
		}
	}
	return changed
}
