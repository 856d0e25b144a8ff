package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/project"
)

func TestAProgramBesideItsSourceIsBuildOutput(t *testing.T) {
	const code = "\x7fELF..."
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod": "// The shop.\nmodule example.test/acme/shop/v2 // two\n", "shop": code,
		"cmd/serve/main.go": "", "cmd/serve/serve": code,
		"hello.c": "", "hello": code,
		"deploy.go": "", "deploy": "#!/bin/sh",
		"bought": code,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}

	for name, want := range map[string]bool{
		"shop": true, "cmd/serve/serve": true, "hello": true, "serve": true,
		"deploy": false, "bought": false, "cmd/serve": false, "hello.c": false, "absent": false,
	} {
		assert.Equal(t, want, project.IsBuiltProgram(filepath.Join(dir, name)), name)
	}
}
