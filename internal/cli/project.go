package cli

import (
	"errors"

	"leopold/internal/project"
)

// findProject returns the project around the working directory.
func findProject() (project.Project, error) {
	p, err := project.Find(".")
	if err != nil {
		return p, refuse(err)
	}
	return p, nil
}

// findOwnProject is findProject for commands that act in the person's name,
// which a script started by one of the project's workers must not do.
func findOwnProject() (project.Project, error) {
	p, err := findProject()
	if root, isWorker := project.WorkerRoot(); err == nil && isWorker && root == p.Root {
		return p, refuse(errors.New("this command is for the person who started the run, not for its workers"))
	}
	return p, err
}
