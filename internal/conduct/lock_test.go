package conduct_test

import (
	"context"
	"strconv"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/lock"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/workspace"
)

type fakeLock struct{ *world }

func (l fakeLock) Secure(spec agent.Spec, site lock.Site) agent.Spec {
	l.noteSession(spec)
	spec.Env = []string{"LOCKED"}
	if site.ReadOnly {
		spec.Env = append(spec.Env, "READ_ONLY")
	}
	for _, command := range site.Granted {
		spec.Env = append(spec.Env, "GRANTED="+command)
	}
	return spec
}

// Shell knows `check`, `install`, `need FILE`, `make FILE`, `break`, `exit N`, and `drop`, which is only
// for the person.
func (l fakeLock) Shell(ctx context.Context, site lock.Site, command string, _ proc.Mark) (exit lock.Exit, err error) {
	var s *space
	l.look(func() { s = l.spaceAt(site.Dir) })

	if l.failsInSandbox(site, command) {
		const refusal = "Read-only file system"
		return lock.Exit{Code: 1, Output: refusal, Failures: []string{refusal}}, nil
	}

	switch verb, argument, _ := strings.Cut(command, " "); verb {
	case "check":
		return l.check(ctx, s)
	case "install":
		return s.install()
	case "need":
		l.look(func() {
			if s.files[argument] == "" {
				exit = lock.Exit{Code: 1, Output: "Missing " + argument}
			}
		})
	case "make":
		err = l.step(func() { s.files[argument] = "good" })
	case "drop":
		if site.Author != guard.Person {
			exit = lock.Exit{Code: 126, Denial: &agent.Denial{Rule: "destroy"}}
		}
	case "break":
		err = l.step(func() { s.files["tooled"] = "broken" })
	default:
		exit.Code, _ = strconv.Atoi(argument)
	}
	return exit, err
}

func (l fakeLock) check(ctx context.Context, s *space) (exit lock.Exit, err error) {
	var tree workspace.Tree
	l.look(func() {
		l.checking++
		l.checkRuns++
		tree = l.store(s.files)
		if exit.Failures = s.failures(); len(exit.Failures) > 0 || l.flake() {
			exit.Code, exit.Output = 1, "Broken: "+strings.Join(exit.Failures, " ")
		}
		l.duringCheck(s)
	})
	defer l.look(func() { l.checking-- })

	if err := sleep(ctx, l.checkTakes); err != nil {
		return exit, err
	}
	l.look(func() { l.passed[tree] = l.passed[tree] || exit.Code == 0 })
	return exit, nil
}

func (fakeLock) ScriptDenials() []gitlock.Denial { return nil }
func (fakeLock) RemoveStrayTokens() guard.Tokens { return nil }
func (l fakeLock) Sweep(mark proc.Mark) {
	l.look(func() {
		if !l.forgetful {
			l.swept[mark] = true
		}
	})
}
func (l fakeLock) Release() error { return l.step(func() { l.token = false }) }

const secret = "tangerine-otter"

// inspector doubts a change to a file whose name begins with "tests", and knows one secret.
type inspector struct{ *world }

func (inspector) Head(context.Context) (workspace.Tree, error) { return "head", nil }

func (i inspector) Doubts(_ context.Context, _, from, to workspace.Tree) (doubts []evidence.Doubt, err error) {
	i.look(func() {
		for _, path := range differing(i.trees[from], i.trees[to]) {
			if strings.HasPrefix(path, "tests") {
				doubts = []evidence.Doubt{{Kind: evidence.WeakerChecks, Evidence: path + " lost lines"}}
			}
		}
	})
	return doubts, nil
}

func (inspector) IgnoredSource(_ context.Context, _ string, made []string) ([]evidence.Doubt, error) {
	if len(made) == 0 {
		return nil, nil
	}
	return []evidence.Doubt{{Kind: evidence.IgnoredSource, Evidence: strings.Join(made, " ")}}, nil
}

func (i inspector) Leaks(_ context.Context, _ string, from, to workspace.Tree) (places []string, err error) {
	i.look(func() {
		for _, path := range differing(i.trees[from], i.trees[to]) {
			if i.trees[to][path] == secret {
				places = append(places, path+":1")
			}
		}
	})
	return places, nil
}

func (i inspector) IgnoredDigest(_ context.Context, top string) (digest string, err error) {
	i.look(func() { digest = i.spaceAt(top).huge })
	return digest, nil
}

func (inspector) Reread(context.Context) error { return nil }

func (inspector) Redact(s string) string { return strings.ReplaceAll(s, secret, "[masked]") }
