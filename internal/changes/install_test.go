package changes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// undoneLockFile returns a run in which a change to web's lock file is undone. Its pnpm is a script.
func undoneLockFile(t *testing.T, pnpm string) *run {
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "pnpm"), []byte("#!/bin/sh\n"+pnpm), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))

	r := newRun(t, "mkdir web; echo {} > web/package.json; echo 1 > web/pnpm-lock.yaml; commit")
	done, err := Undo(t.Context(), r.play("item: echo 2 > web/pnpm-lock.yaml").p, 1)
	require.NoError(t, err)
	require.Len(t, done.Installs, 1)
	return r
}

func (r *run) install() (commands []string, err error) {
	err = Install(r.T.Context(), r.p, func(command string) { commands = append(commands, command) })
	return commands, err
}

func TestAnInstallAfterAnUndoIsOwedUntilItSucceeds(t *testing.T) {
	r := undoneLockFile(t, "test -e online || { echo no network; exit 3; }; cp pnpm-lock.yaml installed")

	_, err := r.install()
	require.ErrorContains(t, err, "exited with status 3:\nno network")

	r.Sh("touch web/online")
	for _, want := range []int{1, 0} {
		commands, err := r.install()
		require.NoError(t, err)
		assert.Len(t, commands, want)
	}
	assert.Equal(t, "1", r.Sh("cat web/installed"))
}

func TestAnInstallAfterAnUndoGoesByTheBrief(t *testing.T) {
	r := undoneLockFile(t, "exit 1")

	r.Sh("printf -- '- install: touch mine\\n- sandbox: on\\n' > .leopold/GUARDRAILS.md")
	commands, err := r.install()
	require.ErrorContains(t, err, "sandbox: on")
	assert.Empty(t, commands)

	r.Sh("echo '- install: touch mine' > .leopold/GUARDRAILS.md")
	_, err = r.install()
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(r.Path, "mine"))
}
