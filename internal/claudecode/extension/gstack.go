package extension

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/claudecode/install/settings"
	"leopold/internal/disk"
	"leopold/internal/text"
)

// gstack is github.com/garrytan/gstack.
type gstack struct {
	host
	dir    string
	source *Option
}

func newGstack(h host) gstack {
	return gstack{
		host:   h,
		dir:    filepath.Join(h.claudeDir, "skills", "gstack"),
		source: option("gstack", "source", "https://github.com/garrytan/gstack.git", "git URL or directory to clone"),
	}
}

func (gstack) Name() string         { return "gstack" }
func (gstack) About() string        { return "a pack of skills for planning, review and QA" }
func (g gstack) Options() []*Option { return []*Option{g.source} }

// kit has one part, since gstack's uninstaller takes the clone and the skills together.
func (g gstack) kit(add ...Step) kit {
	skills := part{
		name:      "the skills",
		present:   func() bool { return g.cloned() && (g.linked() || disk.Exists(g.setupMarker())) },
		leftovers: func() bool { return disk.Exists(g.dir) || slices.ContainsFunc(g.hooks(), g.owns) },
		add:       add,
		drop:      []Step{g.uninstall(), edit("Clear away what is left of its clone and its hooks", g.clear)},
	}
	if g.cloned() {
		skills.undo = []Step{} // A failed setup is no reason to delete a clone that was there before it.
	}
	return kit{host: g.host, name: g.Name(), version: g.version, parts: []part{skills}}
}

func (g gstack) Status() Status { return g.kit().status() }

func (g gstack) version() string {
	version, _ := os.ReadFile(filepath.Join(g.dir, "VERSION")) // The status is whole without one.
	return text.Line(string(version), 20)
}

func (g gstack) Install() (Change, error) {
	var steps []Step
	if !g.cloned() {
		if disk.Exists(g.dir) {
			return Change{}, fmt.Errorf("%s is there but is not a clone of gstack; move it aside and install again",
				g.dir)
		}
		source, err := resolveSource(g.source)
		if err != nil {
			return Change{}, err
		}
		clone := []string{"clone", "--progress", "--single-branch", "--depth", "1", source, g.dir}
		steps = append(steps, gitStep("Clone gstack", "", clone...))
	}

	// Without the prefix, setup writes over a person's own skill called review, qa, ship and so on.
	return g.kit(append(steps, g.setup("--prefix"))...).install(Change{
		Notes: []string{
			"Its setup fetches Playwright's Chromium and packages from npm, and adds a hook to Claude Code's settings.",
		},
		Outcome: "gstack is installed. Its skills are /gstack-review, /gstack-qa and so on.",
	})
}

// Update follows gstack's own upgrade skill, short of its hard reset when a fast-forward is refused.
func (g gstack) Update() (Change, error) {
	return g.kit().update(Change{Steps: []Step{
		gitStep("Put back the files that its setup generates", g.dir, "checkout", "--", ":(glob)**/SKILL.md"),
		gitStep("Fetch the latest gstack", g.dir, "pull", "--ff-only", "--autostash"),
		g.setup(),
	}})
}

func (g gstack) Remove() (Change, error) {
	note := "Keeps your gstack settings, plans and learnings in " + g.stateDir() + "."
	return g.kit().remove(Change{Notes: []string{note}})
}

func (g gstack) Doctor(context.Context) []Finding {
	// Whatever CLAUDE_CONFIG_DIR says, the skills call their scripts by this path.
	usual := filepath.Join(g.home, ".claude", "skills", "gstack")
	var unreachable error
	if !disk.Exists(filepath.Join(usual, "bin")) {
		unreachable = errors.New("the skills look for them in " + usual)
	}

	remedy := "mkdir -p " + quote(filepath.Dir(usual)) + " && ln -s " + quote(g.dir) + " " + quote(usual)
	if usual == g.dir {
		remedy = "leopold gstack install"
	}
	return append(g.kit().findings(), finding("scripts", unreachable, remedy), bun.finding())
}

func (g gstack) stateDir() string { return g.path("GSTACK_STATE_DIR", ".gstack") }

func (g gstack) cloned() bool { return disk.Exists(filepath.Join(g.dir, "setup")) }

// linked reports whether Claude Code has a skill that leads into the clone, by a link to its file or to its directory.
func (g gstack) linked() bool {
	clone, err := filepath.EvalSymlinks(g.dir)
	if err != nil {
		return false
	}

	skills := filepath.Dir(g.dir)
	entries, _ := os.ReadDir(skills) // Claude Code finds no skill in a directory that cannot be read.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		target, err := filepath.EvalSymlinks(filepath.Join(skills, entry.Name(), "SKILL.md"))
		return err == nil && entry.Name() != filepath.Base(g.dir) && disk.Within(clone, target)
	})
}

// setupMarker is a file that records a setup which succeeded and made no links.
// With it, gstack still counts as installed if its makers change how it places its skills.
func (g gstack) setupMarker() string { return filepath.Join(g.dir, ".leopold-setup") }

func (g gstack) setup(args ...string) Step {
	c := command{
		name: filepath.Join(g.dir, "setup"),
		args: append(args, "--no-plan-tune-hooks"),
		// Otherwise it installs system packages, with sudo or Homebrew.
		env: []string{"GSTACK_SKIP_FONTS=1", "GSTACK_SKIP_COREUTILS=1"},
		dir: g.dir,
	}

	step := c.step("Run its setup", bun)
	step.run = func(ctx context.Context, output io.Writer) error {
		if err := c.run(ctx, output); err != nil || g.linked() {
			return err
		}
		return disk.Replace(g.setupMarker(), nil, 0o644)
	}
	return step
}

// uninstall runs the uninstaller in a home directory that holds only a link to Claude Code's.
// It ignores CLAUDE_CONFIG_DIR, and would also clear out other agents' skills and the repository that it is run in.
func (g gstack) uninstall() Step {
	c := command{name: filepath.Join(g.dir, "bin", "gstack-uninstall"), args: []string{"--force", "--keep-state"}}
	step := c.step("Run its uninstaller, for Claude Code alone")
	step.run = func(ctx context.Context, output io.Writer) error {
		if !disk.Exists(c.name) {
			return nil
		}

		home, err := os.MkdirTemp("", "leopold-home-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(home)
		if err := os.Symlink(g.claudeDir, filepath.Join(home, ".claude")); err != nil {
			return err
		}

		c.dir = home
		c.env = []string{
			"HOME=" + home, "CLAUDE_CONFIG_DIR=" + g.claudeDir,
			"GSTACK_STATE_DIR=" + g.stateDir(), "GIT_CEILING_DIRECTORIES=" + filepath.Dir(home),
		}
		return c.run(ctx, output)
	}
	return step
}

func (g gstack) owns(hook settings.Hook) bool { return strings.Contains(hook.Command, g.dir+"/") }

// clear is needed when the clone is damaged, or Bun is gone and the uninstaller could not edit the settings.
func (g gstack) clear() error { return errors.Join(g.setHooks(g.owns), os.RemoveAll(g.dir)) }
