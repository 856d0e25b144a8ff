// Package demo makes a whole run on a sample project: the real Leopold and the real agent, with a scripted model.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/debug"
	"leopold/internal/git"
	"leopold/internal/proc"
	"leopold/internal/project"
)

var (
	//go:embed sample/project sample/brief
	sample embed.FS
	//go:embed sample/model.txt
	modelScript string
)

// A Demo is the sample project in a temporary directory, and all that a run of it needs.
type Demo struct {
	Project project.Project

	home  string
	env   []string
	model *rehearsal.Server
}

// New sets up a demo. The model takes pace over each reply, to give a person time to read.
func New(ctx context.Context, adapter agent.Adapter, pace time.Duration) (*Demo, error) {
	script, err := rehearsal.Parse(modelScript)
	if err != nil {
		return nil, fmt.Errorf("read the demo's script: %w", err)
	}
	model, err := rehearsal.Serve(script.WithLatency(pace))
	if err != nil {
		return nil, fmt.Errorf("start the demo's model: %w", err)
	}

	box, err := os.MkdirTemp("", "leopold-demo-")
	if err != nil {
		model.Close()
		return nil, fmt.Errorf("make a directory for the demo: %w", err)
	}

	d := &Demo{home: filepath.Join(box, "home"), model: model}
	err = d.makeHome(ctx, adapter)
	if err == nil {
		err = d.makeProject(ctx, filepath.Join(box, "tally"))
	}
	if err != nil {
		model.Close()
		os.RemoveAll(box)
		return nil, err
	}
	return d, nil
}

// makeHome gives the agent a scratch home, and an environment that points it at the scripted model.
func (d *Demo) makeHome(ctx context.Context, adapter agent.Adapter) error {
	profile := adapter.Profile()
	program := profile.ProgramVariable
	d.env = d.model.DemoEnv(d.home, os.Getenv("PATH"))
	d.env = append(d.env, "LEOPOLD_AGENT="+string(profile.Name), program+"="+os.Getenv(program))
	// Of the person's environment only these come along. Their login, settings and webhook do not.
	for _, name := range []string{"TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "TZ", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			d.env = append(d.env, name+"="+value)
		}
	}

	if err := os.Mkdir(d.home, 0o700); err != nil {
		return fmt.Errorf("make the demo's home: %w", err)
	}
	if err := d.model.SetUpHome(d.home); err != nil {
		return fmt.Errorf("point the agent at the demo's model: %w", err)
	}
	client, err := adapter.Find(ctx, agent.FindOptions{Env: d.env, SkipLogin: true})
	if err != nil {
		return err // It tells the person how to install the agent.
	}
	d.env = append(d.env, program+"="+client.Path)
	d.env = append(d.env, debug.Env()...)
	return nil
}

// makeProject writes the sample project at root, as a git repository with a brief.
func (d *Demo) makeProject(ctx context.Context, root string) error {
	if err := unpack("sample/project", root); err != nil {
		return err
	}

	asDemo := git.Runner{Dir: root, Env: d.env}.WithSettings("user.name=Demo", "user.email=demo@example.invalid")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "List expenses"}} {
		if err := asDemo.Run(ctx, args...); err != nil {
			return fmt.Errorf("make the sample's git repository: %w", err)
		}
	}

	if err := unpack("sample/brief", filepath.Join(root, project.DirName)); err != nil {
		return err
	}
	found, err := project.Find(root)
	if err != nil {
		return fmt.Errorf("open the sample project: %w", err)
	}
	d.Project = found
	return nil
}

func unpack(dir, target string) error {
	files, err := fs.Sub(sample, dir)
	if err != nil {
		return fmt.Errorf("find %s: %w", dir, err)
	}
	if err := os.CopyFS(target, files); err != nil {
		return fmt.Errorf("unpack %s: %w", dir, err)
	}
	return nil
}

// Run runs this program's own `run` in the sample project.
func (d *Demo) Run(ctx context.Context, stdout, stderr io.Writer, flags ...string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find leopold itself: %w", err)
	}

	return proc.Run(ctx, proc.Command{
		Name:   self,
		Args:   append([]string{"run"}, flags...),
		Dir:    d.Project.Root,
		Env:    d.env,
		Mark:   proc.NewMark(), // It ends the run if this process, which serves the model, dies.
		Stdout: stdout,
		Stderr: stderr,
	})
}

// Close stops the model and removes the agent's scratch home. The project stays, for the person to look at.
func (d *Demo) Close() {
	d.model.Close()
	os.RemoveAll(d.home)
}
