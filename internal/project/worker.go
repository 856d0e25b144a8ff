package project

import "os"

const (
	workerVariable = "LEOPOLD_SDK_WORKER"
	rootVariable   = "LEOPOLD_PROJECT"
)

// WorkerEnv returns the variables that tell a command that a run of this project started it.
// They also blank the webhook's address: it is a secret, and a command that prints its environment would journal it.
func (p Project) WorkerEnv() []string {
	return []string{workerVariable + "=1", rootVariable + "=" + p.Root, "LEOPOLD_WEBHOOK="}
}

// WorkerRoot returns the root of the project whose run started this process, if one did.
// In a lane that is the only way back to the brief.
func WorkerRoot() (root string, ok bool) {
	return os.Getenv(rootVariable), os.Getenv(workerVariable) == "1"
}
