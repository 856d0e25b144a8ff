package agent

import (
	"context"
	"path/filepath"
	"slices"
)

// An Adapter is Leopold's support for one make of agent. Package adapters lists them.
type Adapter interface {
	// Profile starts no process and reads no file, so a hook can afford it.
	Profile() Profile
	// Find makes sure that the agent is installed, new enough and logged in.
	// It calls no model, and its errors carry the remedy.
	Find(context.Context, FindOptions) (*Client, error)
	// Typed returns the last limit messages that the person typed to the agent in the project at root,
	// oldest first and with secrets masked.
	Typed(root string, limit int) ([]string, error)
}

// A Name identifies an adapter in settings and in stored state.
type Name string

// A Profile is all that is known of an agent without running it.
type Profile struct {
	Name Name
	// Title is what people call the agent.
	Title string
	// ProgramVariable is the environment variable with which the person names the agent's program.
	ProgramVariable string
	// ShellVariable, if there is one, is that with which they name a shell for its commands, in place of $SHELL.
	ShellVariable string
	// LoginRemedy tells the person how to log in, as a clause: "log in with `...`".
	LoginRemedy string
	// ReportsDollars says that Usage.USD is filled in.
	ReportsDollars bool

	Settings  Settings
	LaneFiles LaneFiles
}

// Settings are where an agent keeps its configuration, which the lock lets no worker change.
type Settings struct {
	// Paths are the absolute paths of the person's and the machine's files and directories.
	Paths []string
	// InProject are the files that configure the agent for a directory, relative to that directory.
	InProject []string
	// Commands are the uses of the agent's program that change its settings.
	// Each is a program and its first arguments, in which | separates alternatives and a word may be a glob.
	Commands []string
}

// ProjectDirs returns the directories that hold the files of InProject.
func (s Settings) ProjectDirs() []string {
	var dirs []string
	for _, file := range s.InProject {
		if dir := filepath.Dir(file); dir != "." && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// LaneFiles are what the agent reads in or above the person's checkout, and git does not bring to a lane.
type LaneFiles struct {
	// Personal are the ignored files to copy into a lane, relative to the project and to its top level.
	Personal []string
	// Inherited are the instructions that the agent reads in each directory above the checkout, in its order.
	Inherited []string
	// GatherIn is the file, in the directory above the lanes, in which the inherited instructions are put together.
	GatherIn string
}

// FindOptions say where to look for an agent, and who pays.
type FindOptions struct {
	// Env is the environment of every session. If nil it is this process's.
	Env []string
	// UseAPIKey lets an API key in the environment pay even where there is a login.
	UseAPIKey bool
	// SkipLogin finds only the program, for a caller that brings a scripted model. Client.Billing is then empty.
	SkipLogin bool
}

// A Client is an agent that is installed on this machine, and ready to start sessions.
type Client struct {
	Agent
	Profile

	Path    string
	Version string
	Billing Billing
	// CheckModel says why the agent cannot have a model, with the remedy. It is nil if only a call can tell.
	CheckModel func(name string) error
	// TrySandbox says why a session in dir could not have a sandbox. It calls no model. If the person has put something
	// of their own around the agent's commands, which the sandbox would displace, it names that.
	TrySandbox func(ctx context.Context, dir string, sandbox Sandbox) (displaced string, err error)
}

// Billing says who pays for model calls.
type Billing struct {
	// Description completes the sentence "This run uses ...".
	Description string
	// Subscription means that dollars are an estimate and not a bill.
	Subscription bool
}

// DemoKey stands in for an API key where the model is scripted, so that nobody is told that their own key pays.
const DemoKey = "leopold-demo"

// KeyBilling describes an API key, and the environment variable that holds it.
func KeyBilling(variable, key string) Billing {
	if key == DemoKey {
		return Billing{Description: "a scripted model, with no login and no cost"}
	}
	return Billing{Description: "the API key in " + variable}
}
