package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// probeTimeout bounds a question that an agent answers in a fraction of a second.
const probeTimeout = 20 * time.Second

// A Program is an installed agent, and the environment to run it in.
type Program struct {
	Path    string
	Version string
	Env     []string
}

// A Release says which versions of an agent will do, and how a person gets one.
type Release struct {
	MinVersion string
	// Install and Update are commands.
	Install, Update string
}

// Find returns the program that the profile's variable names, or else the one on PATH that has the agent's name,
// if it is new enough. A nil env is this process's.
func Find(ctx context.Context, profile agent.Profile, release Release, env []string) (Program, error) {
	if env == nil {
		env = os.Environ()
	}
	remedy := fmt.Sprintf("install it with `%s`, or set %s to its path", release.Install, profile.ProgramVariable)

	name := cmp.Or(Lookup(env, profile.ProgramVariable), string(profile.Name))
	path, err := proc.LookPath(name)
	if err != nil {
		return Program{}, fmt.Errorf("cannot find %s (%s); %s", profile.Title, name, remedy)
	}

	out, err := proc.Output(ctx, proc.Command{Name: path, Args: []string{"--version"}, Env: env})
	if err != nil {
		return Program{}, fmt.Errorf("ask %s (%s) for its version: %w; %s", profile.Title, path, err, remedy)
	}

	// A wrapper, such as a version manager's, may print words of its own first.
	words := strings.Fields(string(out))
	i := slices.IndexFunc(words, func(word string) bool { return parseVersion(word) != nil })
	if i < 0 {
		return Program{}, fmt.Errorf("%s is not %s %s or newer: it gives its version as %q; %s",
			path, profile.Title, release.MinVersion, text.Line(string(out), 80), remedy)
	}

	version := words[i]
	if slices.Compare(parseVersion(version), parseVersion(release.MinVersion)) < 0 {
		return Program{}, fmt.Errorf("%s is %s %s, which is too old: Leopold needs version %s or newer; run `%s`",
			path, profile.Title, version, release.MinVersion, release.Update)
	}
	return Program{Path: path, Version: version, Env: env}, nil
}

// parseVersion returns the three numbers of a version, or nil if word is none.
func parseVersion(word string) []int {
	v := make([]int, 3)
	if _, err := fmt.Sscanf(word, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return nil
	}
	return v
}

// WithProbeTimeout bounds the questions that are put to a program before any session starts.
func WithProbeTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, probeTimeout, noAnswer(probeTimeout))
}

func noAnswer(waited time.Duration) error { return errors.New("no answer in " + text.Duration(waited)) }

// Lookup returns the value of a variable. As in a process's environment, the last entry counts.
func Lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Without returns an environment that lacks a variable.
func Without(env []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// BeforePersonsPath returns the PATH for commands whose agent's settings give them a PATH of the person's.
// Theirs stays, behind the directories that the lock put before the inherited one.
func BeforePersonsPath(locked, inherited, theirs string) string {
	return strings.TrimSuffix(locked, ":"+inherited) + ":" + theirs
}
