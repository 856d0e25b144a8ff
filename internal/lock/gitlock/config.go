package gitlock

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/git"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
)

// A gitConfig is what the lock needs of the project's own configuration.
type gitConfig struct {
	hooks   string
	remotes []remoteURL
	// commonDir is the git directory as git spells it, which on macOS need not be how the person typed it.
	commonDir string
}

type remoteURL struct {
	remote, url string
	// pushOnly marks a pushurl.
	pushOnly bool
}

func (l *Lock) readConfig(ctx context.Context) (gitConfig, error) {
	const keys = `^(core\.hookspath|remote\..*\.(push)?url)$`
	unlocked := git.Runner{Dir: l.Project.Top, Env: l.envWithout(refsConfig, pushConfig)}
	entries, err := unlocked.Records(ctx, "config", "-z", "--type=path", "--get-regexp", keys)
	if err != nil && !git.SaidNo(err) { // It says no when nothing matches.
		return gitConfig{}, err
	}

	config := gitConfig{hooks: filepath.Join(l.Project.CommonDir, "hooks")} // That is git's default.

	config.commonDir, err = unlocked.Text(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return gitConfig{}, err
	}

	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		name, isRemote := strings.CutPrefix(key, "remote.")
		switch {
		case key == "core.hookspath":
			config.hooks = value
		case isRemote && value != "":
			field := filepath.Ext(name)
			url := remoteURL{remote: strings.TrimSuffix(name, field), url: value, pushOnly: field == ".pushurl"}
			config.remotes = append(config.remotes, url)
		}
	}
	return config, nil
}

// configEnv returns the variables that include the lock's settings, after any that the person has set this way.
func (l *Lock) configEnv() []string {
	count := configCount()
	env := traceEnv()
	include := func(file string, suffixes ...string) {
		for _, dir := range l.GitDirs {
			for _, suffix := range suffixes {
				// On macOS a script may reach the project by a path in any letter case.
				env = append(env,
					fmt.Sprintf("GIT_CONFIG_KEY_%d=includeIf.gitdir/i:%s%s.path", count, guard.EscapeGlob(dir), suffix),
					fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, l.path(file)))
				count++
			}
		}
	}

	// A submodule's refs stay free, or `git submodule update` would fail. Its pushes do not.
	include(refsConfig, "", "/worktrees/*")
	include(pushConfig, "", "/**")
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

func configCount() int {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // Git itself refuses one that is no number.
	return count
}

// inEnvironment reports whether this process's environment includes the lock's settings.
func (l *Lock) inEnvironment() bool {
	for i := range min(configCount(), len(os.Environ())) {
		if os.Getenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i)) == l.path(refsConfig) {
			return true
		}
	}
	return false
}

// envWithout returns this process's environment with some of the lock's settings switched off.
func (l *Lock) envWithout(files ...string) []string {
	env := os.Environ()
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		isIncluded := func(file string) bool { return value == l.path(file) }
		if strings.HasPrefix(name, "GIT_CONFIG_VALUE_") && slices.ContainsFunc(files, isIncluded) {
			env[i] = name + "=" + os.DevNull
		}
	}
	return env
}

func (l *Lock) refsSettings(config gitConfig) []byte {
	var s settings
	s.add("core", "", "hooksPath", l.path(hooksDir))
	// Housekeeping that starts by itself could outlive the run.
	s.add("gc", "", "auto", "0")
	s.add("maintenance", "", "auto", "false")

	for _, r := range config.remotes {
		if !l.Tokens.Has(guard.AllowGit) {
			s.add("remote", r.remote, "tagOpt", "--no-tags") // Tags come only when they are asked for.
		}
		if !r.pushOnly && strings.HasPrefix(r.url, "../") { // From a lane it would lead nowhere.
			s.add("url", shell.Join(l.Project.Top, r.url), "insteadOf", r.url)
		}
	}
	return s.Bytes()
}

// pushSettings send every push through Lock.push, which unlike a hook cannot be skipped with --no-verify.
func (l *Lock) pushSettings(config gitConfig) []byte {
	if l.Tokens.Has(guard.AllowPush) && l.Tokens.Has(guard.AllowForcePush) {
		return nil
	}

	var s settings
	s.add("protocol", transport, "allow", "always")
	s.add("url", transport+"::", "pushInsteadOf", "")

	for _, r := range config.remotes {
		fetched := slices.ContainsFunc(config.remotes, func(other remoteURL) bool {
			return !other.pushOnly && strings.HasPrefix(other.url, r.url)
		})
		switch {
		case !r.pushOnly: // The longest match wins, and the person may have a pushInsteadOf of their own.
			s.add("url", transport+"::"+r.url, "pushInsteadOf", r.url)
		case !fetched: // Git applies only insteadOf to a pushurl.
			s.add("url", transport+"::"+r.url, "insteadOf", r.url)
		default:
			l.guardSharedURL(&s, config, r)
		}
	}
	return s.Bytes()
}

// guardSharedURL backs up the pre-push hook for a pushurl that cannot be rewritten, because fetches use it too.
func (l *Lock) guardSharedURL(s *settings, config gitConfig, r remoteURL) {
	overNetwork := func(other remoteURL) bool {
		hasHost := strings.Contains(strings.TrimPrefix(other.url, "file://"), ":")
		return other.remote == r.remote && other.pushOnly && hasHost
	}

	switch locked := !l.Tokens.Has(guard.AllowPush); {
	case locked && strings.HasPrefix(r.url, "http"):
		// No receivepack is run there, but this value stops `git push` as it starts.
		s.add("push", "", "gpgSign", "Leopold has locked pushing")
	case locked:
		s.add("remote", r.remote, "receivepack", "false")
	case !slices.ContainsFunc(config.remotes, overNetwork): // A forge runs no command but its own.
		const withoutForce = "git -c receive.denyNonFastForwards=true -c receive.denyDeletes=true receive-pack"
		s.add("remote", r.remote, "receivepack", withoutForce)
	}
}

// settings is a file in the syntax of git-config(1).
type settings struct{ bytes.Buffer }

func (s *settings) add(section, subsection, key, value string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	if subsection != "" {
		section += ` "` + escape(subsection) + `"`
	}
	fmt.Fprintf(s, "[%s]\n\t%s = \"%s\"\n", section, key, escape(value))
}
