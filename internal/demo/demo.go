// Package demo stages a whole run on a sample project: the real Leopold and the real Claude Code, with a scripted model.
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
	"leopold/internal/agent/adapters"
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

// New sets up a demo. The model takes so long over each reply, to give a person time to read.
func New(ctx context.Context, pace time.Duration) (*Demo, error) {
	script, err := rehearsal.Parse(modelScript)
	if err != nil {
		return nil, fmt.Errorf("read the demo's script: %w", err)
	}
	model, err := rehearsal.Serve(script.WithLatency(pace))
	if err != nil {
		return nil, err
	}
	box, err := os.MkdirTemp("", "leopold-demo-")
	if err != nil {
		model.Close()
		return nil, fmt.Errorf("make a directory for the demo: %w", err)
	}
	s := &Demo{home: filepath.Join(box, "home"), model: model}
	if err := s.furnish(ctx, filepath.Join(box, "tally")); err != nil {
		model.Close()
		os.RemoveAll(box)
		return nil, err
	}
	return s, nil
}

func (s *Demo) furnish(ctx context.Context, root string) error {
	adapter := adapters.Default()
	program := adapter.Profile().ProgramVariable
	s.env = s.model.DemoEnv(s.home, os.Getenv("PATH"))
	// What says how to draw comes along. The person's login, settings and webhook do not.
	for _, name := range []string{"TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "TZ", "TMPDIR", program} {
		if value, ok := os.LookupEnv(name); ok {
			s.env = append(s.env, name+"="+value)
		}
	}
	if err := os.Mkdir(s.home, 0o700); err != nil {
		return err
	}
	client, err := adapter.Find(ctx, agent.FindOptions{Env: s.env, SkipLogin: true})
	if err != nil {
		return err
	}
	s.env = append(s.env, program+"="+client.Path)
	s.env = append(s.env, debug.Env()...)
	if err := unpack("sample/project", root); err != nil {
		return err
	}
	asDemo := git.Runner{Dir: root, Env: s.env}.WithSettings("user.name=Demo", "user.email=demo@example.invalid")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "List expenses"}} {
		if err := asDemo.Run(ctx, args...); err != nil {
			return fmt.Errorf("make the sample's git repository: %w", err)
		}
	}
	if err := unpack("sample/brief", filepath.Join(root, project.DirName)); err != nil {
		return err
	}
	s.Project, err = project.Find(root)
	return err
}

func unpack(dir, target string) error {
	files, err := fs.Sub(sample, dir)
	if err != nil {
		return err
	}
	return os.CopyFS(target, files)
}

// Run runs this program's own `run` in the sample project.
func (s *Demo) Run(ctx context.Context, stdout, stderr io.Writer, flags ...string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find leopold itself: %w", err)
	}
	// The mark ends the run if this process dies, and with it the model.
	return proc.Run(ctx, proc.Command{
		Name: self, Args: append([]string{"run"}, flags...), Dir: s.Project.Root, Env: s.env, Mark: proc.NewMark(),
		Stdout: stdout, Stderr: stderr,
	})
}

// Close stops the model and removes Claude Code's scratch home. The project stays, for the person to look at.
func (s *Demo) Close() {
	s.model.Close()
	os.RemoveAll(s.home)
}
