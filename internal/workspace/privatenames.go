package workspace

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// unsavedList is the file, beside privateList, that has the paths given to AddUnsaved. Each ends in a NUL.
const unsavedList = "unsaved-files"

// PrivateTest returns the test of whether a path from the top level is one of the person's private files,
// however often it has been rewritten since. It starts no process, so a hook can afford it.
func PrivateTest(p project.Project) func(file string) bool {
	repo := &Repo{project: p}
	return func(file string) bool {
		private, _ := repo.readPrivate() // A list that cannot be read names nothing, and fails the next checkpoint.
		return private.kinds[file] == privateFile
	}
}

// AddUnsaved notes files that are the person's, and huge or in another repository. MarkPrivate forgets them.
func AddUnsaved(p project.Project, files []string) error {
	if len(files) == 0 {
		return nil
	}
	list := strings.Join(slices.Concat(UnsavedFiles(p), files), "\x00") + "\x00"
	if err := disk.Replace(p.Private(unsavedList), []byte(list), 0o600); err != nil {
		return fmt.Errorf("note the files that no checkpoint holds: %w", err)
	}
	return nil
}

// UnsavedFiles returns those that AddUnsaved has noted.
func UnsavedFiles(p project.Project) []string {
	list, _ := disk.Read(p.Private(unsavedList)) // Without the list they are still copied and put back.
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
}
