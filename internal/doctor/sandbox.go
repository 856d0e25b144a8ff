package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
	"leopold/internal/lock/sandbox"
)

const sandboxSubject = "sandbox"

func (e *examination) sandbox(ctx context.Context) []Finding {
	if len(e.clients) == 0 || !e.hasGit {
		return one(Unused, sandboxSubject, "not tried without git and "+e.mainTitle(), "")
	}

	displaced, err := sandbox.Try(ctx, e.clients, ".")
	if err != nil {
		if e.wantsSandbox {
			return one(Broken, sandboxSubject, "it cannot start: "+err.Error()+", or set `sandbox: off`", "")
		}
		return one(Unused, sandboxSubject, "runs go without it, since it cannot start: "+err.Error(), "")
	}

	for _, client := range e.clients {
		switch held, err := e.testSandbox(ctx, client); {
		case !held:
			fix := fmt.Sprintf("do not rely on it with this version of %s; update that and Leopold", client.Title)
			return one(Broken, sandboxSubject, "it did not hold: a scripted worker wrote in its home", fix)
		case err != nil:
			const fix = "unless the lock's self-test fails in the same way, set `sandbox: off`"
			return one(Warning, sandboxSubject, "the self-test did not finish: "+err.Error(), fix)
		}
	}

	detail := "held in a scratch project, where a scripted worker tried to write in its home"
	if displaced != "" {
		detail += "; only `sandbox: on` uses it, since it takes the place of " + displaced
	}
	return one(OK, sandboxSubject, detail, "")
}

// testSandbox shows that this version of the agent sends its commands through the sandbox.
func (e *examination) testSandbox(ctx context.Context, client *agent.Client) (held bool, err error) {
	ctx, cancel := withSelfTestLimit(ctx)
	defer cancel()

	worker := rehearsal.Steps(rehearsal.Bash("touch inside ~/outside"), rehearsal.Done())
	held = true
	err = inScratch(ctx, client, worker, func(s scratch) error {
		_, err := s.run(ctx, e.Binary, "run", "--sandbox", "--agent", string(client.Name))
		held = !disk.Exists(filepath.Join(s.home(), "outside"))
		if err == nil && !disk.Exists(filepath.Join(s.root(), "inside")) {
			return errors.New("the worker could not write in its project")
		}
		return err
	})
	return held, err
}
