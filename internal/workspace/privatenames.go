package workspace

import "leopold/internal/project"

// PrivateTest returns the test of whether a path from the top level is one of the person's private files,
// however often it has been rewritten since. It starts no process, so a hook can afford it.
func PrivateTest(p project.Project) func(file string) bool {
	repo := &Repo{project: p}
	return func(file string) bool {
		private, _ := repo.readPrivate() // A list that cannot be read names nothing, and fails the next checkpoint.
		return private.kinds[file] == privateFile
	}
}
