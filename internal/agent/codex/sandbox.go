package codex

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/proc"
)

// ownName is what Codex calls the permissions and the environment that Leopold describes to it.
const ownName = "leopold"

// readOnlyConfig turns on Codex's own sandbox for a session that is not for work. It can write nothing, and has
// no network.
func readOnlyConfig(access agent.Access) config {
	files := map[string]string{":root": "read"}

	// A command that one of the person's rules allows would leave the sandbox. Codex lets no rule do that in a sandbox
	// that hides a path, so this one hides a path that does not exist. That costs some twenty processes at the start,
	// which a session with no shell is spared.
	if access == agent.ReadOnly {
		files["/leopold-keeps-commands-confined"] = "deny"
	}

	return config{
		"default_permissions":    ownName,
		"permissions." + ownName: config{"filesystem": files, "network": config{"enabled": false}},
	}
}

// An executor is a second Codex process, which runs in Leopold's sandbox and carries out a session's commands and
// patches. No rule or approval leads out of it. The session, with its login, hooks and MCP servers, stays outside.
type executor struct {
	process *proc.Process
	// output has the executor's address as its first line.
	output *os.File
	// token keeps out the machine's other users, since the address is on loopback.
	token string
}

func (p *program) startExecutor(spec agent.Spec) (*executor, error) {
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer theirOutput.Close()

	e := &executor{output: output, token: rand.Text()}
	e.process, err = proc.Start(spec.Sandbox.Confine(proc.Command{
		Name: p.Path,
		Args: []string{
			"exec-server", "--listen", "ws://127.0.0.1:0",
			"--ws-auth", "capability-token", "--ws-token-sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(e.token))),
		},
		Dir:    spec.Dir,
		Env:    slices.Concat(p.Env, spec.Env),
		Mark:   spec.Mark,
		Stdout: theirOutput,
	}))
	if err != nil {
		output.Close()
		return nil, fmt.Errorf("start its commands' sandbox: %w", err)
	}
	return e, nil
}

// join makes the executor known to a session, and waits until they have spoken.
func (e *executor) join(ctx context.Context, l link) error {
	defer context.AfterFunc(ctx, e.process.Stop)()

	address, err := bufio.NewReader(e.output).ReadString('\n')
	if err != nil {
		e.process.Stop()
		return fmt.Errorf("start its commands' sandbox: %w", errors.Join(e.process.Wait(), context.Cause(ctx), err))
	}

	added := environmentParams{ID: ownName, Address: strings.TrimSpace(address), Token: e.token}
	if _, err = call[none](ctx, l, "environment/add", added); err == nil {
		_, err = call[none](ctx, l, "environment/info", environment{ID: ownName})
	}
	if err != nil {
		return fmt.Errorf("send its commands to the sandbox: %w", err)
	}
	return nil
}

func (e *executor) stop() {
	e.process.Stop()
	e.output.Close()
}

// environments returns where a session's commands run. None means in its own process.
// A thread that is resumed has forgotten this, so every turn says it.
func environments(spec agent.Spec) []environment {
	if spec.Sandbox == nil {
		return nil
	}
	return []environment{{ID: ownName, Dir: spec.Dir}}
}

// trySandbox implements Client.TrySandbox. It displaces nothing: a worker never has Codex's own sandbox.
func (p *program) trySandbox(ctx context.Context, dir string, sandbox agent.Sandbox) (displaced string, err error) {
	s, err := p.newSession(agent.Spec{Dir: dir, Sandbox: &sandbox})
	if err != nil {
		return "", child.StartFailure(title, err.Error())
	}
	defer s.Close()

	s.ShakeHands(func(ctx context.Context) error { return s.greet(ctx, p) })
	return "", s.Ready(ctx)
}
