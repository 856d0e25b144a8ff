package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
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

// openRecords reads the records of the project around the working directory.
func openRecords(cmd *cobra.Command) (*changes.Records, error) {
	p, err := findProjectOrRun()
	if err != nil {
		return nil, err
	}
	return changes.Open(cmd.Context(), p, ".")
}

// findProjectOrRun is findProject, but gives a worker the project of its run, since a lane has no brief.
// A worker that has moved to another repository with a brief gets that one.
func findProjectOrRun() (project.Project, error) {
	here, err := findProject()
	root, isWorker := project.WorkerRoot()
	if !isWorker || root == "" {
		return here, err
	}

	foundHere := err == nil
	if ofRun, err := project.Find(root); err == nil && (!foundHere || ofRun.CommonDir == here.CommonDir) {
		return ofRun, nil
	}
	return here, err
}
