package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"leopold/internal/agent"
	"leopold/internal/git"
	"leopold/internal/project"
)

// A Repo is a project's git repository. It is safe for concurrent use, also by several processes.
type Repo struct {
	project  project.Project
	git      git.Runner
	checkout *Workspace
	// objectFormat is the name of the hash function.
	objectFormat string
	protected    protectedTrees
	private      privateCache
	// sweptScratch has run once old scratch directories are removed.
	sweptScratch sync.Once

	agents   []agent.Profile
	lanesDir string
	// lanesMu also keeps apart two `git worktree add`, which trip over each other's half-made entries.
	lanesMu sync.Mutex
	lanes   map[int]*Workspace
	// copyLimit is CopyLimit, but in tests.
	copyLimit int64
	// installing is held to write while the checkout's dependencies change, and to read while they are copied.
	installing sync.RWMutex
}

// Open checks that git can work in p's checkout. It writes nothing.
// New lanes get the files that the agents need there.
func Open(ctx context.Context, p project.Project, agents ...agent.Profile) (*Repo, error) {
	// Git finds the repository by itself this once, so that it applies its own checks of ownership.
	found := newGit(p.Top)
	format, err := found.Text(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, fmt.Errorf("open the repository at %s: %w", p.Top, err)
	}

	r := &Repo{
		project:      p,
		git:          inWorkTree(found, p.Top, p.GitDir),
		objectFormat: format,
		protected:    protectedTrees{trees: map[Tree]bool{}},
		agents:       agents,
		lanesDir:     findLanesDir(p),
		copyLimit:    CopyLimit,
		lanes:        map[int]*Workspace{},
	}
	r.checkout = &Workspace{repo: r, git: r.git, top: p.Top, gitDir: p.GitDir, savedIndex: p.Private("index")}
	return r, nil
}

// noObject returns the id of all zeros.
func (r *Repo) noObject() string {
	if r.objectFormat == "sha256" {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

// Checkout returns the person's own working tree.
func (r *Repo) Checkout() *Workspace { return r.checkout }

// inBrief reports whether file, which starts at the top level, is or lies in the project's .leopold.
func (r *Repo) inBrief(file string) bool {
	if !strings.Contains(file, project.DirName) {
		return false
	}
	rest, ok := strings.CutPrefix(file, path.Join(r.project.Prefix(), project.DirName))
	return ok && (rest == "" || rest[0] == '/')
}

// A Workspace is a working tree: the person's checkout, or a lane.
type Workspace struct {
	repo        *Repo
	git         git.Runner
	top, gitDir string
	// lane is 0 for the checkout.
	lane int
	// savedIndex is the file that holds the private index between checkpoints.
	savedIndex string

	// mu lets one checkpoint be taken at a time, and guards the rest.
	mu    sync.Mutex
	cache indexCache
	// latest is what the latest checkpoint passed over. It is nil if Leopold has written ignored files since.
	latest *matches
}

// Top returns the top level of the working tree.
func (w *Workspace) Top() string { return w.top }

// Dir returns the project's root within the working tree.
func (w *Workspace) Dir() string { return filepath.Join(w.top, w.repo.project.Prefix()) }

func (w *Workspace) abs(file string) string { return filepath.Join(w.top, file) }
