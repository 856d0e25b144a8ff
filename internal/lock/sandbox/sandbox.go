// Package sandbox is the part of the lock that the system enforces: what commands may write, and the means to hold
// them to that, which are bubblewrap on Linux and Seatbelt on macOS. It is the same for a worker and for a check.
//
// It confines writing and nothing else. Commands share the machine's network, sockets and process ids, so a server
// outlives the command that started it, and the id in a pid file means the same to the next command, the guard and
// the sweep at the end of a run.
package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"leopold/internal/agent"
	"leopold/internal/disk"
	"leopold/internal/lock/caches"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
)

// Instructions tell a worker what its commands can write.
//
//go:embed worker.md
var Instructions string

// A Sandbox confines the commands of one run. It is safe for concurrent use.
type Sandbox struct {
	// checkout is the site of the person's own checkout.
	checkout guard.Site
	// shared are the caches and the paths that the brief names, which are open at every site.
	shared []string
	env    []string
}

// tryLimit bounds what takes an agent a fraction of a second.
const tryLimit = 30 * time.Second

// Try says why the workers of these agents could not be confined in dir, with the remedy. It calls no model.
// If the sandbox would displace something that the person has put around an agent's commands, it names that.
func Try(ctx context.Context, clients []*agent.Client, dir string) (displaced string, err error) {
	ctx, cancel := context.WithTimeout(ctx, tryLimit)
	defer cancel()

	if err := Check(ctx); err != nil {
		return "", err
	}
	for _, client := range clients {
		theirs, err := client.TrySandbox(ctx, dir, Only())
		if err != nil {
			return "", fmt.Errorf("%w; mend that", err)
		}
		displaced = cmp.Or(displaced, theirs)
	}
	return displaced, nil
}

// Check reports whether commands can be confined on this machine, by confining one. Its error carries the remedy.
func Check(ctx context.Context) error {
	remedy := "install bubblewrap and allow user namespaces"
	if runtime.GOOS == "darwin" { // Seatbelt comes with the system, and cannot start inside another sandbox.
		remedy = "start Leopold from a terminal that is not itself in a sandbox"
	}

	trial := Only().Confine(proc.Command{Name: "/bin/sh", Args: []string{"-c", ":"}, Dir: "/"})
	if _, err := proc.LookPath(trial.Name); err != nil {
		return fmt.Errorf("%s is missing; %s", trial.Name, remedy)
	}
	if err := proc.Run(ctx, trial); err != nil {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	return nil
}

// Only returns a sandbox in which nothing can be written but these directories.
func Only(dirs ...string) agent.Sandbox {
	r := rules{}
	r.set(writable, resolved(dirs)...)
	return confinement(r)
}

// New makes the caches that are missing, and returns the sandbox of a run in a checkout.
// The named paths are from Resolve, and are made too.
func New(checkout guard.Site, named []string) (*Sandbox, error) {
	for _, path := range named {
		if disk.Exists(path) {
			continue
		}
		if err := os.MkdirAll(path, 0o755); err != nil {
			return nil, fmt.Errorf("make a directory that `writable` names: %w", err)
		}
	}

	caches.Make(checkout.Project.Root)
	all := slices.Concat(caches.All(), caches.VirtualEnvs(), []string{caches.PnpmStore(checkout.Project)})

	// Symlinks are followed only now, since a command could later put one in a place that it may write.
	own := ownPaths(checkout)
	shared := slices.DeleteFunc(resolved(all), func(cache string) bool {
		return slices.ContainsFunc(own, func(o ownPath) bool { return disk.Within(o.path, cache) })
	})
	return &Sandbox{checkout: checkout, shared: append(shared, named...), env: caches.SandboxEnv(checkout.Project)}, nil
}

// At returns the sandbox of a command at a site, which may also write the given paths of Leopold's own.
func (s *Sandbox) At(site guard.Site, alsoWritable ...string) agent.Sandbox {
	return confinement(rulesAt(site, slices.Concat(s.shared, alsoWritable)))
}

// Env returns what a confined command needs in its environment.
func (s *Sandbox) Env() []string { return s.env }

// Tidy removes the empty directories that stood in for the agents' settings in the checkout.
func (s *Sandbox) Tidy() {
	for _, dir := range settingsDirs(s.checkout) {
		_ = syscall.Rmdir(dir) // It fails for all but an empty directory.
	}
}

func confinement(r rules) agent.Sandbox {
	if runtime.GOOS == "darwin" {
		return agent.Sandbox{Wrapper: seatbelt(r)}
	}
	return agent.Sandbox{Wrapper: bubblewrap(r)}
}
